"""Keep a command from writing over a file that it reads."""

import os
import sys
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import IO, Any

from ..errors import MultipointerError
from ..treebanks.inputs import PLAIN_FORMATS, open_inputs
from ..treebanks.output import is_standard_output
from ..treebanks.streams import walk

Name = str | os.PathLike[str]
# A device and an inode, which are the same for every path and link to a file.
_Identity = tuple[int, int]


def refuse_overwriting(
    output: str | None, inputs: Iterable[Name | None], format: str | None = None
) -> None:
    """Raise an error if writing `output` would change a file that is read from `inputs`.

    A file in an input folder is read if it holds a treebank, or if `format` is one of plain text.
    """
    if not (written := _written_files(output)):
        return
    for name in (os.fspath(each) for each in inputs if each):
        if _identify_input(name) in written:
            raise _refusal(output, "standard input" if name == "-" else name)
        for path in _contents(name):
            if _identify(path) in written and (format in PLAIN_FORMATS or _is_treebank(path)):
                raise _refusal(output, str(path))


def refuse_folder_in_input(output: Path, inputs: Sequence[str]) -> None:
    """Raise an error if files that are written to the folder `output` would be read as input."""
    resolved = output.resolve()
    enclosing = set(map(_identify, [resolved, *resolved.parents])) - {None}
    for name in inputs:
        if any(_identify(path) in enclosing for path in _contents(name)):
            raise _refusal(str(output), name)


def is_in_place(output: str | None, inputs: Sequence[str]) -> bool:
    """Return whether `output` is the only input."""
    if len(inputs) != 1 or is_standard_output(output):
        return False
    identity = _identify_input(inputs[0])
    return identity is not None and identity == _identify(Path(output or "").resolve())


def _refusal(output: str | None, read: str) -> MultipointerError:
    written = "standard output" if is_standard_output(output) else output
    also = "" if read == written else f" ({read})"
    return MultipointerError(f"{written} is part of the input{also}: write somewhere else")


def _written_files(output: str | None) -> set[_Identity | None]:
    """Return the existing files that writing may change. Pipes and devices lose nothing."""
    target: Path | int | None
    target = _descriptor(sys.stdout) if is_standard_output(output) else Path(output or "").resolve()
    if isinstance(target, Path) and target.is_dir():
        # Alpino XML is written to a folder, as a file for each sentence.
        return set(map(_identify, target.glob("*.xml"))) - {None}
    return {_identify(target)} - {None} if target is not None and os.path.isfile(target) else set()


def _identify_input(name: str) -> _Identity | None:
    return _identify(_descriptor(sys.stdin) if name == "-" else name)


def _identify(file: Name | int | None) -> _Identity | None:
    if file is not None:
        with suppress(OSError):
            status = os.stat(file)
            return status.st_dev, status.st_ino
    return None


def _descriptor(stream: IO[Any] | None) -> int | None:
    with suppress(OSError):
        return stream.fileno() if stream else None
    return None


def _contents(name: str) -> Iterable[Path]:
    return walk(Path(name)) if os.path.isdir(name) else ()


def _is_treebank(path: Path) -> bool:
    return any(file.shown_format for file in open_inputs(path, on_error=lambda _: None))
