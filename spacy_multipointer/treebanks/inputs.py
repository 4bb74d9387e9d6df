"""The files of an input, each with its format, its lines and its sentences."""

import os
import warnings
from collections.abc import Callable, Iterator
from itertools import chain
from pathlib import PurePath

from ..errors import InputError, MultipointerWarning
from ..formats import FORMATS, format_for_suffix, get_format
from ..formats.detection import detect_format
from ..trees import Sentence
from .docbin import is_docbin, read_docbin
from .encodings import check_encoding, decode_lines
from .streams import STANDARD_INPUT, Source, Stream, find_streams

__all__ = ["ErrorHandler", "InputFile", "open_inputs"]

ErrorHandler = Callable[[InputError], None]

_HEAD_SIZE = 1 << 14
# NEGRA and TIGER-XML files can start with long tables.
_LONGEST_HEAD = 1 << 18


class InputFile:
    """One file. Read it once, by `lines` or `sentences`, before asking for the next."""

    name: str
    """Its path, followed by its path in the archive if it is in one."""
    format: str
    """The format that was asked for, or else the one that it shows, or else `text`."""
    shown_format: str | None
    """The treebank format that its content shows, or failing that its suffix."""
    is_member: bool
    """Whether it was found in a folder or an archive, rather than named."""
    is_blank: bool

    def __init__(
        self,
        stream: Stream,
        format: str | None,
        encoding: str | None,
        report: ErrorHandler,
        on_guess: Callable[[str], None],
    ) -> None:
        self.name, self.is_member = stream.name, stream.is_member
        self._blocks, self._report = stream.blocks, report
        self._head: list[str] = []
        self._fault: InputError | None = None
        self._lines = decode_lines(
            stream.head, stream.blocks, encoding, lambda: on_guess(self.name)
        )
        if format == "spacy" or is_docbin(stream.head):
            self.shown_format = "spacy" if is_docbin(stream.head) else None
            self.is_blank = False
        else:
            self.shown_format = (
                None if format in ("text", "tokens") and not self.is_member else self._detect()
            )
            self.is_blank = not stream.head or (
                bool(self._head) and self._fault is None and not any(map(str.strip, self._head))
            )
        self.format = get_format(format).module if format else self.shown_format or "text"

    def _detect(self) -> str | None:
        found = None
        for size in (_HEAD_SIZE, _LONGEST_HEAD):
            self._read_head(size)
            text = "".join(self._head)
            found = detect_format(text[: 2 * size])
            if found or text.lstrip()[:1] not in ("", "<", "#", "%", "*"):
                break
        by_suffix = format_for_suffix(self.name)
        if found is None and by_suffix not in (None, "text", "tokens"):
            # Other XML is common beside treebanks, so that suffix alone shows nothing.
            is_other_xml = self.name.lower().endswith(".xml") and self._fault is None
            return None if is_other_xml else get_format(str(by_suffix)).module
        return found

    def _read_head(self, size: int) -> None:
        try:
            length = sum(map(len, self._head))
            while length < size and (line := next(self._lines, None)) is not None:
                self._head.append(line)
                length += len(line)
        except InputError as error:
            self._fault = error

    @property
    def fault(self) -> InputError | None:
        """What went wrong in decoding the file's start, if anything."""
        return None if self._fault is None else self._placed(self._fault)

    def _all_lines(self) -> Iterator[str]:
        if self._fault is None:
            return chain(self._head, self._lines)
        return chain(self._head, _raise(self._fault))

    def lines(self) -> Iterator[str]:
        """The decoded lines, each with `\\n` for whatever line end it has."""
        try:
            yield from self._all_lines()
        except InputError as error:
            self._report(self._placed(error))

    def sentences(self) -> Iterator[Sentence]:
        for result in self._results():
            if isinstance(result, InputError):
                self._report(self._placed(result))
            else:
                yield result

    def _results(self) -> Iterator[Sentence | InputError]:
        is_empty = True
        try:
            if self.format == "spacy":
                yield from read_docbin(b"".join(self._blocks))
                return
            arguments = [self._stem()] if self.format == "alpino" else []
            for result in FORMATS[self.format].read(self._all_lines(), *arguments):
                is_empty = False
                yield result
        except InputError as error:
            yield error
            return
        if is_empty and not self.is_blank and self.format not in ("text", "tokens"):
            shown = detect_format("".join(self._head))
            if shown != self.format:
                hint = f": it looks like {shown}" if shown else ""
                yield InputError(f"there is no {self.format} sentence in the file{hint}", line=1)

    def _stem(self) -> str | None:
        if self.name == STANDARD_INPUT:
            return None
        path = PurePath(self.name)
        return PurePath(path.stem).stem if path.suffix in (".gz", ".xz", ".bz2") else path.stem

    def _placed(self, error: InputError) -> InputError:
        return InputError(error.cause, self.name, error.line)


def _raise(error: InputError) -> Iterator[str]:
    yield from ()
    raise error


def open_inputs(
    source: Source,
    *,
    format: str | None = None,
    encoding: str | None = None,
    on_error: ErrorHandler | None = None,
) -> Iterator[InputFile]:
    """Every file in the source, whether it holds a treebank or plain text.

    The arguments are those of `read_treebank`.
    """
    if format is not None:
        get_format(format)
    encoding = encoding and check_encoding(encoding)
    guessed: list[str] = []

    def report(error: InputError) -> None:
        if on_error is None:
            raise error from None
        on_error(error)

    def on_guess(name: str) -> None:
        if not guessed:
            guessed.append(name)
            message = f"{name} is not UTF-8 and is read as Latin-1; if it is not, use --encoding"
            warnings.warn(message, MultipointerWarning, stacklevel=2)

    for path in [source] if isinstance(source, str | os.PathLike) else source:
        for stream in find_streams(path, report):
            yield InputFile(stream, format, encoding, report, on_guess)
