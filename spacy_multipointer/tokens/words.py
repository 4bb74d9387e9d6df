"""The words of a batch of Docs as flat arrays, so that no component loops over tokens."""

import copy
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cached_property, lru_cache
from itertools import accumulate, pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray
from spacy.attrs import (
    IDX,
    IS_PUNCT,
    IS_SPACE,
    LOWER,
    ORTH,
    PREFIX,
    SENT_START,
    SHAPE,
    SPACY,
    SUFFIX,
)
from spacy.tokens import Doc
from spacy.vocab import Vocab

from ..decoding.arrays import Flags, Ints
from ..decoding.guesses import look_up
from ..decoding.layout import Layout
from ..settings import check_least

# A call to a Doc costs more than a column does, so the sentence finder's features come along.
_ATTRIBUTES = [ORTH, IS_SPACE, SENT_START, IDX, IS_PUNCT, LOWER, PREFIX, SUFFIX, SHAPE, SPACY]
# How good a place it is to cut an over-long sentence after this word.
_PAUSES = dict.fromkeys(",，、–—", 1) | dict.fromkeys(".!?;:。！？；", 2)
_BY_SENTENCE = ("sentence_firsts", "part_bounds", "part_firsts")


class SharedDocs(list[Doc]):
    """Docs that only this package's components will see for now, which so share their `Words`."""

    @cached_property
    def words(self) -> "Words":
        return Words(self)


class Words:
    """The tokens that are not white space, Doc after Doc, and the sentences that they form.

    A *row* numbers a token in the whole batch, white space included. A sentence starts wherever
    `is_sent_start` is true; one without words is left out.
    """

    token_starts: Ints
    """For each row, 1 if it starts a sentence, -1 if it does not, and 0 if that is unset."""
    bounds: Ints
    """Each sentence's first word, and the number of words."""
    identities: list[Any] | None
    """Kept here by `records`, which would work them out for each layer."""
    unwritten: dict[str, Any] | None = None
    """The layers that `records.one_write` holds back."""
    records_of: Callable[[Doc], Mapping[Any, Any]] | None = None
    """Where `read_layer` finds the records of a Doc, if not in its user data."""
    vectors: Any = None
    """`(words, width)`: what the shared encoder gave for `SharedDocs`, in place of a tensor."""
    own_tags: tuple[Sequence[str], Ints] | None = None
    """The parts of speech that the tagger gave for `SharedDocs`, as labels and their indices."""

    def __init__(self, docs: Sequence[Doc], *, max_length: int | None = None) -> None:
        self.docs = docs
        self.max_length = max_length
        table = token_table(docs, _ATTRIBUTES).view(np.int64)
        self.doc_rows: Ints = np.array([0, *accumulate(map(len, docs))])
        """Each Doc's first row, and the number of rows."""
        self.rows: Ints = (table[:, 1] == 0).nonzero()[0]
        """Each word's row."""
        own = table[self.rows]
        orths, _, _, offsets, is_punctuation = own.T[:5]
        self.spellings: NDArray[np.uint64] = own[:, 5:].view(np.uint64)
        """`(words, 5)`: the lower case, prefix, suffix and shape, and whether a space follows."""
        self.orths: NDArray[np.uint64] = orths.view(np.uint64)
        self.offsets: Ints = offsets
        """Each word's first character in its Doc."""
        self.is_punctuation: Flags = is_punctuation != 0
        # An empty Doc's first row is the next Doc's, or else one beyond the last.
        table[self.doc_rows[self.doc_rows < len(table)], 2] = 1
        self.set_starts(table[:, 2])

    @classmethod
    def of(
        cls, docs: Iterable[Doc], *, max_length: int | None = None, is_train: bool = False
    ) -> "Words":
        """The same, but found only once for `SharedDocs`, and for a step of training."""
        if isinstance(docs, SharedDocs):
            words = docs.words
        elif is_train:
            docs = tuple(docs)
            words = _last_words(docs, token_table(docs, _ATTRIBUTES).tobytes())
        else:
            return cls(list(docs), max_length=max_length)
        if max_length is None or len(words) <= max_length:
            return words
        if np.diff(words.bounds).max() > max_length:
            words = copy.copy(words)
            words.max_length = max_length
            words.set_starts(words.token_starts)
        return words

    def __len__(self) -> int:
        return len(self.rows)

    def set_starts(self, token_starts: Ints) -> None:
        """Take note of new sentence boundaries. The Docs are left as they are."""
        self.token_starts = token_starts
        numbers = (token_starts == 1).cumsum()[self.rows]
        is_bound = np.ones(len(numbers) + 1, bool)
        is_bound[1:-1] = numbers[1:] != numbers[:-1]
        self.bounds = is_bound.nonzero()[0]
        self.identities = None
        for name in _BY_SENTENCE:
            self.__dict__.pop(name, None)

    @cached_property
    def vocabs(self) -> list[Vocab]:
        """The distinct vocabularies of the Docs."""
        return list({id(doc.vocab): doc.vocab for doc in self.docs}.values())

    @cached_property
    def doc_numbers(self) -> Ints:
        """Each word's Doc."""
        return self.doc_rows.searchsorted(self.rows, side="right") - 1

    @cached_property
    def sentence_firsts(self) -> Ints:
        """For each word, the first word of its sentence."""
        return _firsts(self.bounds)

    @cached_property
    def part_bounds(self) -> Ints:
        """Like `bounds`, with sentences over `max_length` cut, after punctuation if possible."""
        limit = self.max_length
        if limit is None:
            return self.bounds
        cuts = []
        for sentence in np.flatnonzero(np.diff(self.bounds) > limit).tolist():
            check_least(1, max_length=limit)
            start, end = self.bounds[sentence : sentence + 2].tolist()
            while end - start > limit:
                places = range(start + limit, start + limit // 2, -1)
                start = max(places, key=lambda place: _PAUSES.get(self.texts[place - 1], 0))
                cuts.append(start)
        return np.union1d(self.bounds, cuts) if cuts else self.bounds

    @cached_property
    def part_firsts(self) -> Ints:
        """For each word, the first word of its part of the sentence."""
        return _firsts(self.part_bounds) if self.is_cut else self.sentence_firsts

    @property
    def is_cut(self) -> bool:
        """Whether any sentence has several parts."""
        return len(self.part_bounds) > len(self.bounds)

    @property
    def spaces(self) -> Flags:
        """Whether a space follows each word."""
        return self.spellings[:, -1] != 0

    @property
    def layout(self) -> Layout:
        firsts = self.sentence_firsts, self.part_firsts
        return Layout(self.texts, self.is_punctuation, *firsts, self.is_cut)

    @cached_property
    def types(self) -> tuple[list[str], Ints]:
        """The distinct texts, and for each word the index of its own."""
        return self._distinct(self.orths)

    @cached_property
    def texts(self) -> list[str]:
        return look_up(*self.types)

    def sentences(self) -> Iterator[tuple[Doc, int, int]]:
        """Each sentence's Doc, first word, and the word after its last."""
        numbers = self.doc_numbers[self.bounds[:-1]].tolist()
        for number, (start, end) in zip(numbers, pairwise(self.bounds.tolist()), strict=True):
            yield self.docs[number], start, end

    def doc_slices(self) -> Iterator[tuple[Doc, slice]]:
        """Each Doc with its rows."""
        for doc, (start, end) in zip(self.docs, pairwise(self.doc_rows.tolist()), strict=True):
            yield doc, slice(start, end)

    def attributes(self, attributes: Sequence[int]) -> NDArray[np.uint64]:
        """`(words, attributes)`: the values that the tokens have now."""
        return token_table(self.docs, attributes)[self.rows]

    def attribute(self, attribute: int) -> NDArray[np.uint64]:
        return self.attributes([attribute])[:, 0]

    def strings(self, attribute: int) -> list[str]:
        """The same for an attribute that holds a string; empty where it is unset."""
        return look_up(*self._distinct(self.attribute(attribute)))

    def _distinct(self, ids: NDArray[np.uint64]) -> tuple[list[str], Ints]:
        values, firsts, indices = np.unique(ids, return_index=True, return_inverse=True)
        strings: list[Any] = [doc.vocab.strings for doc in self.docs]
        pairs = zip(self.doc_numbers[firsts].tolist(), values.tolist(), strict=True)
        return [strings[number][value] for number, value in pairs], indices


@lru_cache(maxsize=1)
def _last_words(docs: tuple[Doc, ...], tokens: bytes) -> Words:
    """`nlp.update` gives each component the same Docs. `tokens` shows if they have changed."""
    return Words(list(docs))


def token_table(docs: Sequence[Doc], attributes: Sequence[int]) -> NDArray[np.uint64]:
    arrays: list[Any] = [doc.to_array(list(attributes)) for doc in docs]
    return np.concatenate(arrays or [np.empty(0, np.uint64)]).reshape(-1, len(attributes))


def _firsts(bounds: Ints) -> Ints:
    return bounds[:-1].repeat(bounds[1:] - bounds[:-1])
