"""The files of an input, each with its format, its lines and its sentences."""

import os
import re
import warnings
from collections.abc import Callable, Iterator

from ..errors import InputError, MultipointerWarning, raise_error
from ..trees import Sentence
from .docbin import is_docbin, read_docbin
from .encodings import Decoder, check_text
from .formats import FORMATS, format_for_suffix, get_format, uncompressed_name
from .formats.common import Repair
from .formats.detection import detect_format
from .formats.documents import follow_newdocs, restore_document
from .streams import STANDARD_INPUT, Source, Stream, find_streams

ErrorHandler = Callable[[InputError], None]

PLAIN_FORMATS = ("text", "tokens")

_HEAD_SIZE = 1 << 14
# NEGRA and TIGER-XML files can start with long tables.
_LONGEST_HEAD = 1 << 18
_NOTES = re.compile(
    r"(?<![a-z])(?:read_?me|liesmich|leesmij)(?![a-z])|^(?:licen[cs]e|copying|changelog)(?:\.\w+)?$"
    r"|\.(?:log|md|rst)$",
    re.IGNORECASE,
)


def is_about_corpus(name: str) -> bool:
    """Return whether a file's name shows notes that come with a corpus, such as a README."""
    has_trees = format_for_suffix(name) not in (None, *PLAIN_FORMATS, "tiger")
    return not has_trees and _NOTES.search(uncompressed_name(name).name) is not None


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
    """Whether it holds nothing but white space."""
    head: list[str]
    """The first lines, which `lines` also gives."""

    def __init__(
        self, stream: Stream, decoder: Decoder, format: str | None, report: ErrorHandler
    ) -> None:
        self.name, self.is_member = stream.name, stream.is_member
        self._stream, self._lines, self._report = stream, decoder.lines(stream), report
        self.head = []
        self._fault: InputError | None = None
        if is_docbin(stream.head):
            self.shown_format, self.is_blank = "spacy", False
        else:
            self.shown_format = self._detect_by_content() or self._detect_by_suffix()
            self.is_blank = self._fault is None and not any(map(str.strip, self.head))
        self.format = get_format(format).module if format else self.shown_format or "text"

    def _detect_by_content(self) -> str | None:
        # One line of JSON shows enough, and a slow pipe should not be waited for.
        is_json = self._stream.head.startswith(b'{"')
        for size in (1,) if is_json else (_HEAD_SIZE, _LONGEST_HEAD):
            self._read_head(size)
            # A treebank in unmarked UTF-16 must get an error, and not be passed over.
            text = "".join(self.head)[: 2 * max(size, _HEAD_SIZE)].replace("\0", "")
            found = detect_format(text)
            if found or text.lstrip()[:1] not in ("", "<", "#", "%", "*"):
                break
        return found

    def _detect_by_suffix(self) -> str | None:
        name = format_for_suffix(self.name)
        # Other XML is common beside treebanks, so that suffix shows nothing.
        if name is None or name in PLAIN_FORMATS or uncompressed_name(self.name).suffix == ".xml":
            return None
        return FORMATS[name].module

    def _read_head(self, size: int) -> None:
        try:
            length = sum(map(len, self.head))
            while length < size and (line := next(self._lines, None)) is not None:
                self.head.append(line)
                length += len(line)
        except InputError as error:
            self._fault = error

    @property
    def fault(self) -> InputError | None:
        """Why the file's start cannot be read as text, if that is so."""
        try:
            list(check_text(self.head, self.name))
        except InputError as error:
            return error
        return self._fault

    def _all_lines(self) -> Iterator[str]:
        yield from self.head
        if self._fault is not None:
            raise self._fault
        yield from self._lines

    def lines(self, *, checked: bool = True) -> Iterator[str]:
        """Yield the lines. Unless they are `checked`, an undecodable byte is a surrogate."""
        try:
            yield from check_text(self._all_lines(), self.name) if checked else self._all_lines()
        except InputError as error:
            self._report(error)

    def sentences(self, *, partial: bool = False) -> Iterator[Sentence]:
        """Yield the sentences, and report each fault in its place.

        With `partial`, the sentences of a CoNLL file have `partial_arcs`, which may lack heads.
        """
        has_warned = False
        for result in follow_newdocs(self._results(partial)):
            if not isinstance(result, InputError):
                yield result
            elif not isinstance(result, Repair):
                self._report(self._placed(result))
            elif not has_warned:
                has_warned = True
                message = f"{self._placed(result)} (as in any later case in this file)"
                warnings.warn(message, MultipointerWarning, stacklevel=2)

    def data(self) -> bytes:
        """Return the whole of a `.spacy` file."""
        if not is_docbin(self._stream.head):
            raise InputError("this is no .spacy file")
        return b"".join(self._stream.blocks)

    def _results(self, partial: bool) -> Iterator[Sentence | InputError]:
        is_empty = True
        try:
            if self.format == "spacy":
                yield from read_docbin(self.data())
                return
            lines = check_text(self._all_lines(), self.name)
            for result in FORMATS[self.format].read(lines, *self._hints(partial)):
                is_empty = False
                if isinstance(result, Sentence) and self.format != "conllu":
                    result = restore_document(result)
                yield result
        except InputError as error:
            yield error
            return
        if is_empty and not self.is_blank and self.format not in PLAIN_FORMATS:
            shown = detect_format("".join(self.head))
            if shown != self.format:
                hint = f": it looks like {shown}" if shown else ""
                yield InputError(f"there is no {self.format} sentence in the file{hint}", line=1)

    def _hints(self, partial: bool) -> tuple[object, ...]:
        """Return what the format's reader takes beside the lines."""
        name = uncompressed_name(self.name)
        if self.format == "conllu":
            return (partial,)
        if self.format == "alpino":
            return (None if self.name == STANDARD_INPUT else name.stem,)
        return (self.head, name.suffix.lower() == ".psd") if self.format == "bracket" else ()

    def _placed(self, error: InputError) -> InputError:
        return InputError(error.cause, self.name, error.line)


def open_inputs(
    source: Source,
    *,
    format: str | None = None,
    encoding: str | None = None,
    on_error: ErrorHandler | None = None,
) -> Iterator[InputFile]:
    """Yield every file in the source, whether it holds a treebank or plain text.

    The arguments are those of `read_treebank`.
    """
    if format is not None:
        get_format(format)
    decoder, report = Decoder(encoding), on_error or raise_error
    for path in [source] if isinstance(source, str | os.PathLike) else source:
        for stream in find_streams(path, report):
            yield InputFile(stream, decoder, format, report)
