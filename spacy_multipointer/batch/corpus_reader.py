"""Text, JSON Lines, tables and treebanks, in files and folders, as one stream of passages."""

import os
import re
import warnings
from collections.abc import Collection, Iterable, Iterator, Sequence
from mimetypes import MimeTypes
from pathlib import Path

from ..errors import InputError, MultipointerWarning
from ..treebanks import InputFile
from ..treebanks.encodings import Decoder
from ..treebanks.formats import format_for_suffix, get_format, uncompressed_name
from ..treebanks.inputs import is_about_corpus
from ..treebanks.reader import list_names
from ..treebanks.streams import STANDARD_INPUT, Stream, find_streams
from ..trees import Document
from .given import GivenReader
from .ids import with_distinct_ids
from .paragraphs import Lines, read_text
from .passages import Item, Passage, Rejection, bare_passage
from .records import Fields, looks_like_records, read_records
from .refusals import refuse_document
from .tables import (
    TABLE_FORMATS,
    TABLE_SUFFIXES,
    find_header,
    is_plainly_table,
    may_be_table,
    read_table,
)
from .text_hints import looks_like_markdown, looks_like_sentence_lines


class CorpusReader:
    """Yields the inputs' passages once, with a `Rejection` in place of what cannot be read."""

    def __init__(
        self,
        inputs: Sequence[str],
        *,
        format: str | None = None,
        encoding: str | None = None,
        lines: Lines | None = None,
        fields: Fields | None = None,
        names_lone_file: bool = True,
        given: Collection[str] = (),
    ) -> None:
        self.n_bytes = 0
        """How much was read so far, after decompression."""
        self.blank_files: list[str] = []
        """The text files so far that have held nothing to parse."""
        for path in inputs:
            if path != "-" and not os.path.exists(path):
                raise InputError("No such file or directory", path)
        self._inputs = inputs
        self._format = "table" if format in TABLE_FORMATS else format and get_format(format).module
        self._decoder = Decoder(encoding)
        self._lines, self._fields = lines, fields or Fields()
        self._names_lone_file = names_lone_file
        self._given = GivenReader(given) if given else None
        self._faults: list[InputError] = []
        self._passed: list[str] = []
        self._hints: set[str] = set()
        self._file_types = MimeTypes().types_map[True]
        named = [os.path.abspath(path) for path in inputs if path != "-"]
        self._common_path = os.path.commonpath(named) if named else ""

    def __iter__(self) -> Iterator[Item]:
        unseen = set(self._fields.keep)
        for item in with_distinct_ids(self._items()):
            if unseen and isinstance(item, Passage) and item.document:
                unseen -= {name for name, value in item.document.metadata if value}
            yield item
        for name in sorted(unseen):
            message = f'no record or row has a value for --keep-field "{name}"'
            warnings.warn(message, MultipointerWarning, stacklevel=2)
        if self._given and (names := " or ".join(self._given.unseen)):
            message = f"the input has no {names} for --given to keep"
            warnings.warn(message, MultipointerWarning, stacklevel=2)

    def _items(self) -> Iterator[Item]:
        is_empty = True
        for path in self._inputs:
            for stream in find_streams(path, self._faults.append):
                for item in self._read(stream._replace(blocks=self._counted(stream.blocks))):
                    is_empty = False
                    yield from self._rejections()
                    yield item
                yield from self._rejections()
        yield from self._rejections()
        if names := list_names(self._passed):
            if is_empty:
                raise InputError(f"found nothing to parse, only {names}: name a format with --from")
            warnings.warn(f"passed over {names}", MultipointerWarning, stacklevel=2)

    def _read(self, stream: Stream) -> Iterator[Item]:
        name, prefix = stream.name, self._id_prefix(stream.name)
        if stream.is_member and self._is_no_corpus(name):
            self._passed.append(name)
            return
        format = self._format or ("tokens" if format_for_suffix(name) == "tokens" else None)
        file = InputFile(
            stream, self._decoder, None if format == "table" else format, self._faults.append
        )
        refusal = None if self._format else refuse_document(stream, file.head)
        if self._format in (None, "jsonl") and looks_like_records(file):
            shown = "jsonl"
        else:
            shown = "table" if self._is_table(file) else file.shown_format or "text"

        if stream.is_member and (refusal or not self._is_wanted(name, shown)):
            self._passed.append(name)
        elif refusal:
            self._faults.append(refusal)
        elif file.format == "jsonl" or shown == "table" or (shown == "jsonl" and not self._format):
            # A damaged byte spoils only its own record.
            lines = file.lines(checked=shown == "table")
            to_passage = self._given.of_sentence if self._given else bare_passage
            try:
                if shown == "table":
                    yield from read_table(lines, self._fields, name, prefix)
                else:
                    yield from read_records(lines, self._fields, name, prefix, to_passage)
            except InputError as error:
                self._faults.append(InputError(error.cause, name, error.line))
        elif file.format == "text":
            if file.is_blank:
                self.blank_files.append(name)
            self._warn_if_no_prose(file)
            items = read_text(file.lines(), self._lines or "wrapped", name, prefix)
            yield from _in_document(items, self._document(name, is_text=True))
        elif self._given:
            yield from _in_document(self._given.read(file, prefix), self._document(name))
        else:
            numbered = enumerate(file.sentences(), start=1)
            passages = (bare_passage(each, f"{prefix}{n}", name) for n, each in numbered)
            yield from _in_document((each for each in passages if each.words), self._document(name))

    def _warn_if_no_prose(self, file: InputFile) -> None:
        """Give each hint once, and none about what the user has stated."""
        if self._format is None and may_be_table(file.head, self._fields):
            hint = "is read as prose: if it is a table, add --from csv, and if not, --from text"
        elif self._format is None and looks_like_markdown(file.name, file.head):
            hint = (
                "looks like Markdown, whose markup is parsed as words: extract its text, for "
                "example with pandoc -t plain, or keep the markup with --from text"
            )
        elif self._lines is None and looks_like_sentence_lines(file.head):
            hint = (
                "has lines without final punctuation, which are run together: if each is a "
                "sentence, add --lines sentences, and if not, --lines wrapped"
            )
        else:
            return
        if hint not in self._hints:
            self._hints.add(hint)
            warnings.warn(f"{file.name} {hint}", MultipointerWarning, stacklevel=2)

    def _is_no_corpus(self, name: str) -> bool:
        """Return whether its name alone rules out a file in a folder or an archive."""
        kind = self._file_type(name)
        can_be_corpus = kind.startswith("text/") or kind.endswith("xml") or self._format is not None
        return not can_be_corpus or is_about_corpus(name)

    def _is_table(self, file: InputFile) -> bool:
        if self._format not in (None, "table"):
            return False
        has_suffix = uncompressed_name(file.name).suffix.lower() in TABLE_SUFFIXES
        header = find_header(file.head, self._fields.text)
        # A treebank's row can have the word "text", but no header has its numbers.
        is_row = header and file.shown_format and any(map(str.isdecimal, header.names))
        if is_row and self._format is None:
            return False
        if has_suffix and header:
            return True
        # A table that lacks the column is an error if it was named, and else is passed over.
        is_meant = self._format == "table" or (has_suffix and file.shown_format is None)
        return (is_meant and not file.is_member) or is_plainly_table(file.head, self._fields)

    def _is_wanted(self, name: str, shown: str) -> bool:
        """Return whether to read a file that was found in a folder and shows this format."""
        if self._format is not None:
            return shown == ("text" if self._format == "tokens" else self._format)
        return shown != "text" or self._file_type(name) == "text/plain"

    def _file_type(self, name: str) -> str:
        return self._file_types.get(uncompressed_name(name).suffix.lower(), "text/plain")

    def _id_prefix(self, name: str) -> str:
        """Return the start of the file's generated ids, which is its name if there are several."""
        if name == STANDARD_INPUT:
            return "stdin:" if len(self._inputs) > 1 else ""
        relative = Path(os.path.relpath(name, self._common_path)).as_posix()
        # CoNLL-U allows no white space in an id, and gives a slash a meaning.
        safe = re.sub(r"[\s\ud800-\udfff]", "_", relative).replace("/", ":")
        return "" if relative == "." else f"{safe}:"

    def _document(self, name: str, *, is_text: bool = False) -> Document | None:
        """Name a file's document by its path below the inputs' common folder."""
        if name == STANDARD_INPUT:
            return Document("stdin") if len(self._inputs) > 1 else None
        relative = Path(os.path.relpath(name, self._common_path)).as_posix()
        if relative == "." and not (is_text and self._names_lone_file and os.path.isfile(name)):
            return None
        return Document(
            re.sub(r"[\ud800-\udfff]", "_", Path(name).name if relative == "." else relative)
        )

    def _counted(self, blocks: Iterable[bytes]) -> Iterator[bytes]:
        for block in blocks:
            self.n_bytes += len(block)
            yield block

    def _rejections(self) -> Iterator[Rejection]:
        while self._faults:
            yield Rejection.of(self._faults.pop(0))


def _in_document(items: Iterable[Item], document: Document | None) -> Iterator[Item]:
    for item in items:
        if isinstance(item, Passage) and item.document is None:
            item = item._replace(document=document)
        yield item
