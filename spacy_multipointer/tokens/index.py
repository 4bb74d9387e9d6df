"""Which record holds which tokens of a Doc, and its trees, decoded once.

The index of a Doc is cached beside it, with no reference back to it. spaCy announces no change to
a Doc, so each use compares the part of the index that it needs with the tokens and the records.
Threads may build an index twice, but none changes one that another can see.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, pairwise
from weakref import WeakKeyDictionary

import numpy as np
from spacy.attrs import IDX, ORTH, SENT_START
from spacy.tokens import Doc, Token

from ..errors import MultipointerError
from ..trees import Sentence
from ..trees.transforms.retokenize import without_space
from .keys import Key, find_records, record_key, user_data
from .layers import Record, from_record, is_retokenized, repair_layers
from .records import DAMAGE, FORMAT_VERSION, checksum

# How far to either side a look-up by token checks a sentence, so that it takes constant time.
# Beyond that, the Doc's length shows a change, and `Entry.token` checks all that is handed out.
_WINDOW = 256

_indices: "WeakKeyDictionary[Doc, Index]" = WeakKeyDictionary()


@dataclass(frozen=True, eq=False)
class Entry:
    """A record, and the tokens that it is about. Words are numbered within the sentence."""

    key: Key
    record: Record
    rows: Sequence[int]
    """Each word's token."""
    offsets: Sequence[int]
    texts: Sequence[str]

    @cached_property
    def sentence(self) -> Sentence:
        try:
            return from_record(self.record, self.texts)
        except DAMAGE as error:
            raise _damaged(self.key, error) from error

    @cached_property
    def is_retokenized(self) -> bool:
        return is_retokenized(self.record, self.texts)

    @cached_property
    def positions(self) -> Sequence[int]:
        """Each word's place in the canonical order."""
        layers = repair_layers(self.record, self.texts) if self.is_retokenized else self.record
        return list(layers["order"]["positions"])

    def word(self, token: Token) -> int:
        return bisect_left(self.rows, token.i)

    def token(self, doc: Doc, word: int) -> Token:
        if (row := self.rows[word]) < len(doc):
            token = doc[row]
            if token.idx == self.offsets[word] and len(token) == len(self.texts[word]):
                return token
        _indices.pop(doc, None)
        raise MultipointerError(
            "tokens were merged or split after this constituent was read: "
            "read it from the Doc again to get the repaired tree"
        )


class Index:
    """The Doc's words, and its sentences with a record, in order. These never overlap."""

    def __init__(self, doc: Doc, records: dict[Key, Record]) -> None:
        self.records = records
        self.table = doc.to_array([ORTH, IDX]).reshape(-1, 2)
        strings = doc.vocab.strings
        tokens = [strings[orth] for orth in self.table[:, 0].tolist()]
        # Not `is_space`, which a bare `Vocab()` never sets.
        self.rows = [row for row, text in enumerate(tokens) if not text.isspace()]
        self.texts = [tokens[row] for row in self.rows]
        self.token_offsets: list[int] = self.table[:, 1].tolist()
        self.offsets = [self.token_offsets[row] for row in self.rows]
        self.entries = sorted(self._place(doc), key=lambda entry: entry.rows[0])
        self._first_rows = [entry.rows[0] for entry in self.entries]

    def entry_at(self, row: int) -> Entry | None:
        number = bisect_right(self._first_rows, row) - 1
        is_inside = number >= 0 and row <= self.entries[number].rows[-1]
        return self.entries[number] if is_inside else None

    def first_loose_row(self) -> int | None:
        """The first word that no record is about."""
        if sum(len(entry.rows) for entry in self.entries) == len(self.rows):
            return None
        return next(row for row in self.rows if self.entry_at(row) is None)

    def sentence_bounds(self, doc: Doc) -> list[int]:
        """The first word of each of spaCy's sentences, and the number of words."""
        starts = np.flatnonzero(doc.to_array([SENT_START]) == 1)
        return sorted({0, *np.searchsorted(self.rows, starts).tolist(), len(self.rows)})

    def _place(self, doc: Doc) -> Iterator[Entry]:
        """`Span.as_doc` also copies the records of other sentences, and `Doc.from_docs` shifts
        those onto other words, and even over other records. So a record counts only where its
        checksum fits, and a sentence without one takes any that was made for the same words.
        """
        if not self.records:
            return
        bounds = self.sentence_bounds(doc)
        sentences = set(pairwise(bounds))
        ends = [start + len(text) for start, text in zip(self.offsets, self.texts, strict=True)]
        sizes = list(accumulate((len(without_space(text)) for text in self.texts), initial=0))
        fitting, by_content = [], {}
        for key, record in self.records.items():
            size, expected = _content(key, record)
            by_content[size, expected] = key
            start, end = bisect_right(ends, key[2]), bisect_left(self.offsets, key[3])
            fits = start < end and sizes[end] - sizes[start] == size
            if fits and checksum(self.texts[start:end]) == expected:
                is_exact = key[2:] == (self.offsets[start], ends[end - 1])
                fitting.append((not is_exact, (start, end) not in sentences, start, end, key))

        taken = bytearray(len(self.rows))

        def claim(key: Key, start: int, end: int) -> Entry:
            taken[start:end] = b"\1" * (end - start)
            columns = self.rows[start:end], self.offsets[start:end], self.texts[start:end]
            return Entry(key, self.records[key], *columns)

        for _, _, start, end, key in sorted(fitting):
            if not any(taken[start:end]):
                yield claim(key, start, end)
        for start, end in pairwise(bounds):
            if not any(taken[start:end]):
                content = sizes[end] - sizes[start], checksum(self.texts[start:end])
                if content in by_content:
                    yield claim(by_content[content], start, end)


def get_index(doc: Doc) -> Index:
    """The Doc's index, checked in full."""
    index, records = _indices.get(doc), find_records(doc)
    if (
        index is None
        or len(records) != len(index.records)
        or any(index.records.get(key) is not record for key, record in records.items())
        or not np.array_equal(index.table, doc.to_array([ORTH, IDX]).reshape(-1, 2))
    ):
        index = _indices[doc] = Index(doc, records)
    return index


def find_entry(token: Token, *, check_all: bool = False) -> Entry | None:
    """A word's entry, at a cost that does not depend on the size of the Doc."""
    doc, row = token.doc, token.i
    index = _indices.get(doc)
    if index is not None and len(index.table) == len(doc):
        entry = index.entry_at(row)
        if entry is not None and user_data(doc).get(entry.key) is entry.record:
            reach = len(doc) if check_all else _WINDOW
            # A Doc's text is fixed, so the offsets up to the next token's show any change.
            start, end = max(entry.rows[0], row - reach), min(entry.rows[-1], row + reach) + 2
            if [near.idx for near in doc[start:end]] == index.token_offsets[start:end]:
                return entry
    return get_index(doc).entry_at(row) if doc.user_data else None


def tidy_records(doc: Doc) -> None:
    """Drop the stored trees of words that the Doc does not have, which `Span.as_doc` leaves.

    The others are put on Spans of whole tokens.
    """
    index = get_index(doc)
    wanted = {
        record_key(entry.offsets[0], entry.offsets[-1] + len(entry.texts[-1])): entry.record
        for entry in index.entries
    }
    # Add before removing, so that a reader in another thread always finds a record.
    user_data(doc).update(wanted)
    for key in index.records.keys() - wanted.keys():
        user_data(doc).pop(key, None)


def _content(key: Key, record: Record) -> tuple[int, int]:
    """The number of characters that a record is about, and their checksum."""
    try:
        if (version := record["version"]) == FORMAT_VERSION:
            return sum(record["lengths"]), int(record["checksum"])
    except DAMAGE as error:
        raise _damaged(key, error) from error
    raise MultipointerError(
        f"this Doc's trees are stored in format version {version}, and this release reads "
        f"version {FORMAT_VERSION}: upgrade with `pip install -U spacy-multipointer`"
    )


def _damaged(key: Key, error: Exception) -> MultipointerError:
    return MultipointerError(
        f"the trees stored for characters {key[2]} to {key[3]} of this Doc are damaged "
        f"({type(error).__name__}: {error}): parse the Doc again"
    )
