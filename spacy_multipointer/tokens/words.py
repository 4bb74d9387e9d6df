"""The words of a batch of Docs as flat arrays, so that no component loops over tokens."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray
from spacy.attrs import IDX, IS_SPACE, ORTH, SENT_START
from spacy.tokens import Doc

__all__ = ["Words"]

Ints = NDArray[np.int64]

# How good a place it is to cut an over-long sentence after this word.
_PAUSES = dict.fromkeys(",，、–—", 1) | dict.fromkeys(".!?;:。！？；", 2)


class Words:
    """The tokens that are not white space, Doc after Doc, and the sentences that they form.

    A *row* numbers a token in the whole batch, white space included. A sentence starts wherever
    `is_sent_start` is true; one without words is left out.
    """

    def __init__(self, docs: Sequence[Doc], *, max_length: int | None = None) -> None:
        self.docs = docs
        self.max_length = max_length
        arrays = [doc.to_array([ORTH, IS_SPACE, SENT_START, IDX]) for doc in docs]
        table = np.concatenate([np.empty((0, 4), np.uint64), *arrays])
        self.doc_rows: Ints = np.cumsum([0, *map(len, arrays)])
        """Each Doc's first row, and the number of rows."""
        self.token_starts: Ints = table[:, 2].astype(np.int64)
        """For each row, 1 if it starts a sentence, -1 if it does not, and 0 if that is unset."""
        self.token_starts[self.doc_rows[:-1][np.diff(self.doc_rows) > 0]] = 1
        self.rows: Ints = np.flatnonzero(table[:, 1] == 0)
        """Each word's row."""
        self.orths: NDArray[np.uint64] = table[self.rows, 0]
        self.offsets: Ints = table[self.rows, 3].astype(np.int64)
        """Each word's first character in its Doc."""
        sentence_numbers = np.cumsum(self.token_starts == 1)[self.rows]
        firsts = np.flatnonzero(np.diff(sentence_numbers, prepend=0))
        self.bounds: Ints = np.append(firsts, len(self.rows))
        """Each sentence's first word, and the number of words."""

    def __len__(self) -> int:
        return len(self.rows)

    @cached_property
    def doc_numbers(self) -> Ints:
        """Each word's Doc."""
        return np.searchsorted(self.doc_rows, self.rows, side="right") - 1

    @cached_property
    def sentence_firsts(self) -> Ints:
        """For each word, the first word of its sentence."""
        return np.repeat(self.bounds[:-1], np.diff(self.bounds))

    @cached_property
    def part_bounds(self) -> Ints:
        """Like `bounds`, with sentences over `max_length` cut, after punctuation if possible."""
        limit = self.max_length
        cuts = []
        for sentence in np.flatnonzero(np.diff(self.bounds) > (limit or len(self))).tolist():
            start, end = self.bounds[sentence : sentence + 2].tolist()
            while limit and end - start > limit:
                places = range(start + limit, start + limit // 2, -1)
                start = max(places, key=lambda place: _PAUSES.get(self.texts[place - 1], 0))
                cuts.append(start)
        return np.union1d(self.bounds, cuts) if cuts else self.bounds

    @cached_property
    def part_firsts(self) -> Ints:
        """For each word, the first word of its part of the sentence."""
        return np.repeat(self.part_bounds[:-1], np.diff(self.part_bounds))

    @cached_property
    def types(self) -> tuple[list[str], Ints]:
        """The distinct texts, and for each word the index of its own."""
        orths, firsts, indices = np.unique(self.orths, return_index=True, return_inverse=True)
        strings = [doc.vocab.strings for doc in self.docs]
        pairs = zip(self.doc_numbers[firsts].tolist(), orths.tolist(), strict=True)
        return [strings[doc][orth] for doc, orth in pairs], indices

    @cached_property
    def texts(self) -> list[str]:
        types, indices = self.types
        return [types[index] for index in indices.tolist()]

    def sentences(self) -> Iterator[tuple[Doc, int, int]]:
        """Each sentence's Doc, first word, and the word after its last."""
        numbers = self.doc_numbers[self.bounds[:-1]].tolist()
        for number, (start, end) in zip(numbers, pairwise(self.bounds.tolist()), strict=True):
            yield self.docs[number], start, end

    def doc_slices(self) -> Iterator[tuple[Doc, slice]]:
        """Each Doc with its rows."""
        for doc, (start, end) in zip(self.docs, pairwise(self.doc_rows.tolist()), strict=True):
            yield doc, slice(start, end)

    def attribute(self, attribute: int | str) -> NDArray[np.uint64]:
        """Each word's value of a token attribute."""
        arrays = [doc.to_array([attribute]).reshape(-1) for doc in self.docs]
        return np.concatenate([np.empty(0, np.uint64), *arrays])[self.rows]

    def strings(self, attribute: int) -> list[str]:
        """The same for an attribute that holds a string; empty where it is unset."""
        pairs = zip(self.doc_numbers.tolist(), self.attribute(attribute).tolist(), strict=True)
        return [self.docs[number].vocab.strings[value] for number, value in pairs]
