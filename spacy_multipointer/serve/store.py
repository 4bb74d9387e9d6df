"""The file of corrections: a treebank in JSON Lines, with one further field in each line."""

import json
import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from ..errors import InputError, MultipointerError
from ..treebanks.output import open_binary_output
from ..trees.constraints import Bracket
from .corpus import sentence_key
from .edits import FIELDS, Correction
from .views import read_source, write_source

_SECONDS_TO_WAIT = 10


class SaveError(MultipointerError):
    """A correction could not be written, and the file is as it was."""


def format_correction(correction: Correction) -> bytes:
    """Return a correction's line, without its end."""
    notes = {
        "done": correction.is_done,
        "fixed": {field: nodes for field in FIELDS if (nodes := correction.marked(field))},
        "absent": [[bracket.words, bracket.label] for bracket in sorted(correction.absent)],
    }
    sentence = write_source(correction.sentence).rstrip().removesuffix("}")
    return f'{sentence}, "correction": {json.dumps(notes)}}}'.encode()


class Store:
    """The file is the only state, so that several servers can share it.

    It is replaced as a whole, and so is never seen or left half written. Its last line is the one
    that was changed last.
    """

    def __init__(self, path: Path) -> None:
        self.path = path
        self._data = b""
        self._lines: dict[bytes, tuple[str, Correction]] = {}
        self._corrections: dict[str, Correction] = {}
        self.read()

    def read(self) -> Mapping[str, Correction]:
        """Return the corrections by their keys, as the file has them now."""
        try:
            data = self.path.read_bytes()
        except (FileNotFoundError, NotADirectoryError):
            data = b""
        except OSError as error:
            raise InputError(error.strerror or str(error), str(self.path)) from None
        if data != self._data:
            self._lines = {
                line: self._lines.get(line) or self._parse(line, number)
                for number, line in enumerate(data.splitlines(), start=1)
                if line.strip()
            }
            self._data, self._corrections = data, dict(self._lines.values())
        return self._corrections

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Keep other servers from writing, and turn a failure to write into a `SaveError`."""
        target = self.path.resolve()
        try:
            with FileLock(target.with_name(f".{target.name}.lock"), timeout=_SECONDS_TO_WAIT):
                yield
        except Timeout:
            raise SaveError(f"another program has locked {self.path}") from None
        except OSError as error:
            raise SaveError(f"{self.path} cannot be written: {error.strerror or error}") from None

    def write(self, key: str, correction: Correction | None) -> None:
        """Replace or remove one sentence's correction. Call this while the file is `locked`."""
        self.read()
        lines = [line for line, (own, _) in self._lines.items() if own != key]
        lines += [format_correction(correction)] if correction else []
        with open_binary_output(self.path) as file:
            file.write(b"\n".join([*lines, b""]))
            file.flush()
            os.fsync(file.fileno())

    def _parse(self, line: bytes, number: int) -> tuple[str, Correction]:
        try:
            text = line.decode("utf-8-sig")
            sentence, notes = read_source(text), json.loads(text)["correction"]
            fixed = frozenset((f, n) for f, nodes in notes["fixed"].items() for n in nodes)
            absent = frozenset(Bracket(tuple(words), label) for words, label in notes["absent"])
            n_nodes = len(sentence.tree.nodes if sentence.tree else sentence.words)
            if not all(0 <= node < n_nodes for _, node in fixed):
                raise ValueError
            return sentence_key(sentence), Correction(sentence, fixed, absent, notes["done"])
        except (ValueError, KeyError, TypeError, AttributeError) as error:
            detail = f" ({error.cause})" if isinstance(error, InputError) else ""
            raise InputError(
                f"this is no correction that the page has saved{detail}. Mend or delete the line, "
                "or name another file with --corrections",
                str(self.path),
                number,
            ) from None
