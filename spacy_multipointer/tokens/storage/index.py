# cython: boundscheck=True
"""The records of a Doc by its tokens, and their trees, decoded once.

The index of a Doc is cached beside it, with no reference back to it. spaCy announces no change to
a Doc, so each use compares the part of the index that it needs with the tokens and the records.
Threads may build an index twice, but none changes one that another can see.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Sequence
from typing import Any
from weakref import WeakKeyDictionary

import cython
from spacy.tokens import Doc, Token

from ...errors import MultipointerError
from ...trees import NodeTable, SentenceTable
from ...trees.alternatives import tree_identity
from ...trees.nodes import find_children, find_extents, find_head_words, find_yields
from .keys import Key, find_records, record_key, user_data
from .layers import (
    Record,
    check_layers,
    from_record,
    is_retokenized,
    next_best_records,
    repair_layers,
    tree_from_record,
)
from .placement import ATTRIBUTES, Placement
from .records import DAMAGE, damage_error

# How far to either side a look-up by token checks a sentence, so that it takes constant time.
# Beyond that, the Doc's length shows a change, and `Entry.token` checks all that is handed out.
_WINDOW = 256

_indices: "WeakKeyDictionary[Doc, RecordIndex]" = WeakKeyDictionary()


class Entry:
    """A record, and the tokens that it is about. Words are numbered within the sentence."""

    __slots__ = ("__weakref__", "_decoded", "key", "offsets", "record", "rows", "texts")

    def __init__(
        self, key: Key, record: Record, rows: list[int], offsets: list[int], texts: list[str]
    ) -> None:
        self.key, self.record, self.offsets, self.texts = key, record, offsets, texts
        self.rows = rows
        """Each word's token."""
        self._decoded: dict[Callable[..., Any], Any] = {}

    @property
    def table(self) -> SentenceTable:
        return self._decode(from_record)

    @property
    def tree(self) -> "IndexedTree":
        return self._decode(IndexedTree)

    @property
    def positions(self) -> Sequence[int]:
        """Each word's place in the canonical order."""
        return self._decode(_positions)

    @property
    def next_best(self) -> list["Entry"]:
        """An entry for each tree after the parse. Trees that a merge has made equal count once."""
        if Entry not in self._decoded:
            distinct = {tree_identity(self.tree.nodes): self}
            for record in self._decode(_next_best):
                entry = Entry(self.key, record, self.rows, self.offsets, self.texts)
                distinct.setdefault(tree_identity(entry.tree.nodes), entry)
            self._decoded[Entry] = list(distinct.values())[1:]
        return self._decoded[Entry]

    def word(self, token: Token) -> int:
        return bisect_left(self.rows, token.i)

    def token(self, doc: Doc, word: int) -> Token:
        return self.tokens(doc, (word,))[0]

    def tokens(self, doc: Doc, words: Sequence[int]) -> list[Token]:
        """Return the tokens of ascending words, or raise an error if the tokens have changed."""
        rows: list[int] = self.rows
        first: cython.Py_ssize_t = words[0]
        last: cython.Py_ssize_t = words[-1]
        size: cython.Py_ssize_t = len(words)
        if rows[last] < len(doc):
            # A Doc's text is fixed, so a change between the ends of a stretch moves one of them.
            is_stretch: cython.bint = last - first + 1 == size
            own = rows[first : last + 1] if is_stretch else [rows[word] for word in words]
            tokens = [doc[row] for row in own]
            place: cython.Py_ssize_t = 0
            while place < size:
                token, word = tokens[place], first + place if is_stretch else words[place]
                if token.idx != self.offsets[word] or len(token) != len(self.texts[word]):
                    break
                place = size - 1 if is_stretch and place < size - 1 else place + 1
            else:
                return tokens
        _indices.pop(doc, None)
        raise MultipointerError(
            "tokens were merged or split after this constituent was read: "
            "read it from the Doc again to get the repaired tree"
        )

    def _decode(self, decode: Callable[[Record, list[str]], Any]) -> Any:
        if decode not in self._decoded:
            try:
                if not self._decoded:
                    check_layers(self.record)
                self._decoded[decode] = decode(self.record, self.texts)
            except DAMAGE as error:
                raise damage_error(self.key, error) from error
        return self._decoded[decode]


class IndexedTree:
    """A record's constituents, with each node's words, children and head word.

    It keeps no list for each node, since those would keep the garbage collector busy.
    """

    __slots__ = ("_links", "_yields", "firsts", "lasts", "nodes", "sizes")

    def __init__(self, record: Record, texts: list[str]) -> None:
        self.nodes: NodeTable = tree_from_record(record, texts)
        self.firsts, self.lasts, self.sizes = find_extents(self.nodes.parents, len(texts))
        self._yields: tuple[tuple[int, ...], ...] | None = None
        self._links: tuple[list[list[int]], list[int]] | None = None

    def has_gap(self, node: int) -> bool:
        return self.lasts[node] - self.firsts[node] >= self.sizes[node]

    def words(self, node: int) -> Sequence[int]:
        first, last = self.firsts[node], self.lasts[node]
        if last - first < self.sizes[node]:
            return range(first, last + 1)
        if self._yields is None:
            self._yields = tuple(map(tuple, find_yields(self.nodes.parents, self.nodes.n_words)))
        return self._yields[node]

    def links(self) -> tuple[list[list[int]], list[int]]:
        """Return each node's children, and each node's head word."""
        if self._links is None:
            nodes = self.nodes
            children = find_children(nodes.parents, nodes.n_words)
            self._links = children, find_head_words(children, nodes.is_head, nodes.n_words)
        return self._links


class RecordIndex:
    """The Doc's words, and its sentences with a record, in order. These never overlap."""

    def __init__(self, doc: Doc, records: dict[Key, Record]) -> None:
        self.records = records
        table = doc.to_array(ATTRIBUTES)
        self.fingerprint = table.tobytes()
        self.words = words = Placement(doc, table, records)
        self.entries = [
            Entry(key, record, words.rows[a:b], words.offsets[a:b], words.texts[a:b])
            for a, b, key, record in words.places
        ]
        self._first_rows = [entry.rows[0] for entry in self.entries]

    def entry_at(self, row: int) -> Entry | None:
        number = bisect_right(self._first_rows, row) - 1
        is_inside = number >= 0 and row <= self.entries[number].rows[-1]
        return self.entries[number] if is_inside else None

    def first_loose_row(self) -> int | None:
        """Return the token of the first word that no record is about."""
        if sum(len(entry.rows) for entry in self.entries) == len(self.words.rows):
            return None
        return next(row for row in self.words.rows if self.entry_at(row) is None)


def get_index(doc: Doc) -> RecordIndex:
    """Return the Doc's index, which is built anew if any token or record has changed."""
    index, records = _indices.get(doc), find_records(doc)
    if (
        index is None
        or len(records) != len(index.records)
        or any(index.records.get(key) is not record for key, record in records.items())
        or index.fingerprint != doc.to_array(ATTRIBUTES).tobytes()
    ):
        index = _indices[doc] = RecordIndex(doc, records)
    return index


def find_entry(token: Token, *, check_all: bool = False) -> Entry | None:
    """Return a word's entry, at a cost that does not depend on the size of the Doc."""
    doc, row = token.doc, token.i
    index = _indices.get(doc)
    if index is not None and len(index.words.token_offsets) == len(doc):
        entry = index.entry_at(row)
        if entry is not None and user_data(doc).get(entry.key) is entry.record:
            reach = len(doc) if check_all else _WINDOW
            # A Doc's text is fixed, so the offsets up to the next token's show any change.
            start, end = max(entry.rows[0], row - reach), min(entry.rows[-1], row + reach) + 2
            if [near.idx for near in doc[start:end]] == index.words.token_offsets[start:end]:
                return entry
    return get_index(doc).entry_at(row) if doc.user_data else None


def tidy_records(doc: Doc) -> None:
    """Drop from a Doc the stored trees of words that it does not have. It is changed in place.

    `Span.as_doc` leaves such trees behind. The other trees are put on Spans of whole tokens.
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


def _next_best(record: Record, texts: list[str]) -> list[Record]:
    return next_best_records(record)


def _positions(record: Record, texts: list[str]) -> list[int]:
    layers = repair_layers(record, texts) if is_retokenized(record, texts) else record
    return list(layers["order"]["positions"])
