"""What a corpus is read as: passages to parse, and records that cannot be parsed."""

import re
from typing import NamedTuple

from ..errors import InputError
from ..trees import Document, ExtraRow, Sentence, Word
from ..trees.constraints import Constraints

# Any other comment may hold annotation.
_NEUTRAL_COMMENT = re.compile(r"(?:newdoc|newpar)(?: id\s*=|\s*$)|text\s*=")
_NO_SPACE = "SpaceAfter=No"


class GivenSentence(NamedTuple):
    words: tuple[Word, ...]
    """The words, with their tags if those are given."""
    constraints: Constraints


class Passage(NamedTuple):
    """What becomes one Doc: raw text, or one sentence in words that are given."""

    text: str
    id: str
    source: str
    line: int | None = None
    is_sentence: bool = False
    """Whether it stays one sentence, rather than being split."""
    part: int = 1
    """A very long paragraph or record comes in parts that share its id."""
    comments: tuple[str, ...] = ()
    """The comments that its first sentence gets."""
    words: tuple[str, ...] = ()
    spaces: tuple[bool, ...] = ()
    tags: tuple[str, ...] = ()
    """Gold tags, for a model that reads them. They are never written."""
    ranges: tuple[ExtraRow, ...] = ()
    """CoNLL-U's multiword tokens."""
    is_record: bool = False
    repeat: int = 1
    """Above 1 if an earlier passage has its id."""
    document: Document | None = None
    given: "GivenSentence | bytes | None" = None
    """The annotation that the parse must keep: a sentence's, or a DocBin with a whole Doc."""

    @property
    def distinct_id(self) -> str:
        return self.id if self.repeat == 1 else f"{self.id}~{self.repeat}"

    def sentence_id(self, number: int) -> str:
        id = self.distinct_id
        if self.is_sentence:
            return id
        return f"{id}-{number}" if self.part == 1 else f"{id}-{self.part}.{number}"

    def sentence_comments(self, number: int) -> tuple[str, ...]:
        if number > 1:
            return ()
        if self.is_record and self.part == 1:
            return (f"newdoc id = {self.distinct_id}",)
        return self.comments

    def rejected(self, reason: str) -> "Rejection":
        return Rejection(reason, self.source, self.line, self.id, self.text, self.is_record)


class Rejection(NamedTuple):
    """A piece of the input that is set aside."""

    reason: str
    source: str | None = None
    line: int | None = None
    id: str | None = None
    content: str | None = None
    """The record or the text, where that could be read."""
    is_record: bool = False
    """Whether it is a record or a row, whose loss leaves its neighbours whole."""

    @classmethod
    def of(cls, error: InputError) -> "Rejection":
        return cls(error.cause, error.source, error.line)

    @property
    def error(self) -> InputError:
        cause = self.reason if self.id is None else f"{self.reason} (id {self.id})"
        return InputError(cause, self.source, self.line)


Item = Passage | Rejection


def count_words(item: Item) -> int:
    """Estimate the item's words cheaply, also in scripts without spaces. It is at least 1."""
    text = item.text if isinstance(item, Passage) else item.content or ""
    n_words = len(item.words) if isinstance(item, Passage) else 0
    return n_words or max(text.count(" ") + text.count("\n") + 1, len(text) // 10)


def bare_passage(sentence: Sentence, default_id: str, source: str) -> Passage:
    """Return a treebank's sentence without its trees, its empty elements and other annotation."""
    words = list(filter(is_spoken, sentence.words))
    rows = sentence.extra_rows if len(words) == len(sentence.words) else ()
    return Passage(
        sentence.text,
        sentence.id or default_id,
        source,
        is_sentence=True,
        comments=tuple(filter(_NEUTRAL_COMMENT.match, sentence.comments)),
        words=tuple(word.text for word in words),
        spaces=tuple(word.space_after for word in words),
        tags=tuple(word.tag or "" for word in words),
        ranges=tuple(_bare_range(row) for row in rows if "-" in row.columns[0]),
        document=sentence.document,
    )


def is_spoken(word: Word) -> bool:
    """Return whether the parser gets this word, which it does unless that is empty or blank."""
    return not word.is_empty and bool(word.text.strip())


def _bare_range(row: ExtraRow) -> ExtraRow:
    misc = _NO_SPACE if _NO_SPACE in row.columns[9].split("|") else "_"
    return ExtraRow(row.position, (*row.columns[:2], *"_" * 7, misc))
