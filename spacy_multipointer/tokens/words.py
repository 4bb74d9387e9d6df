# cython: boundscheck=True
"""The words of a batch of Docs as flat arrays, so that no component loops over tokens."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from functools import cached_property, lru_cache
from itertools import accumulate, pairwise
from typing import Any, Self

import cython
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
from spacy.tokens import Doc, Token
from spacy.vocab import Vocab

from ..decoding.arrays import Flags, Ints
from ..decoding.layout import Layout
from ..decoding.numbering import look_up, number_ids
from ..settings import check_least

# A call to a Doc costs more than a column does, so the sentence finder's features come along.
_ATTRIBUTES = [ORTH, IS_SPACE, SENT_START, IDX, IS_PUNCT, LOWER, PREFIX, SUFFIX, SHAPE, SPACY]
_SPACE_COLUMN = cython.declare(cython.int, _ATTRIBUTES.index(IS_SPACE))
_START_COLUMN = cython.declare(cython.int, _ATTRIBUTES.index(SENT_START))
# How good a place it is to cut an over-long sentence after this word.
_PAUSES = dict.fromkeys(",，、–—", 1) | dict.fromkeys(".!?;:。！？；", 2)


class Words:
    """The tokens that are not white space, Doc after Doc, and the sentences that they form.

    A *row* numbers a token in the whole batch, white space included. A sentence starts wherever
    `is_sent_start` is true; one without words is left out. A sentence over `max_length` has several
    *parts*. `records_of` gives a Doc's records, if they are not to be read from its user data.
    `tags_are_given` says that the tags which the tokens have may steer the parse.

    Nothing here changes once it is made, so components can share one instance.
    """

    def __init__(
        self,
        docs: Sequence[Doc],
        *,
        max_length: int | None = None,
        records_of: Callable[[Doc], Mapping[Any, Any]] | None = None,
        tags_are_given: bool = False,
    ) -> None:
        self.docs = docs
        self.tags_are_given = tags_are_given
        self.max_length = max_length
        self._whole: Collection[int] = ()
        self.records_of = records_of
        self.vocabs: list[Vocab] = list({id(doc.vocab): doc.vocab for doc in docs}.values())
        """The distinct vocabularies of the Docs."""
        table = token_table(docs, _ATTRIBUTES)
        signed = table.view(np.int64)
        self.doc_rows: Ints = np.array([0, *accumulate(map(len, docs))])
        """Each Doc's first row, and the number of rows."""
        rows, doc_numbers = _find_words(signed, self.doc_rows)
        self.rows: Ints = rows
        """Each word's row."""
        self.doc_numbers: Ints = doc_numbers
        """Each word's Doc."""
        own = table if len(rows) == len(table) else table[rows]
        orths, offsets, is_punctuation = own[:, 0], own[:, 3], own[:, 4]
        self.spellings: NDArray[np.uint64] = own[:, 5:]
        """`(words, 5)`: the lower case, prefix, suffix and shape, and whether a space follows."""
        self.orths: NDArray[np.uint64] = orths
        self.offsets: Ints = offsets.view(np.int64)
        """Each word's first character in its Doc."""
        self.is_punctuation: Flags = is_punctuation.astype(bool)
        self._divide(signed[:, _START_COLUMN])

    @classmethod
    def of(
        cls, docs: Iterable[Doc], *, max_length: int | None = None, is_train: bool = False
    ) -> "Words":
        """Return the words of the Docs. In a step of training, they are read only once."""
        if not is_train:
            return cls(list(docs), max_length=max_length)
        docs = tuple(docs)
        return _last_words(docs, token_table(docs, _ATTRIBUTES).tobytes()).cut(max_length)

    def __len__(self) -> int:
        return len(self.rows)

    def cut(self, max_length: int | None, *, whole: Collection[int] = ()) -> Self:
        """Return these words with each sentence over `max_length` in parts, but for the `whole`."""
        if (
            max_length is None
            or len(self) <= max_length
            or np.diff(self.bounds).max() <= max_length
        ):
            return self
        words = self._copy()
        words.max_length, words._whole = max_length, whole
        words._divide(self.token_starts)
        return words

    def with_starts(self, token_starts: Ints) -> Self:
        """Return these words with other sentence boundaries. The Docs are left as they are."""
        words = self._copy()
        words._divide(token_starts)
        return words

    def _copy(self) -> Self:
        words = object.__new__(type(self))
        vars(words).update(vars(self))
        return words

    def _divide(self, token_starts: Ints) -> None:
        self.token_starts: Ints = token_starts
        """For each row, 1 if it starts a sentence, -1 if it does not, and 0 if that is unset."""
        bounds, firsts = _find_sentences(token_starts, self.rows)
        self.bounds: Ints = bounds
        """Each sentence's first word, and the number of words."""
        self.sentence_firsts: Ints = firsts
        """For each word, the first word of its sentence."""
        if cuts := self._find_cuts():
            bounds = np.union1d(bounds, cuts)
            firsts = bounds[:-1].repeat(np.diff(bounds))
        self.part_bounds: Ints = bounds
        """Like `bounds`, with sentences over `max_length` cut, after punctuation if possible."""
        self.part_firsts: Ints = firsts
        """For each word, the first word of its part of the sentence."""

    def _find_cuts(self) -> list[int]:
        limit, cuts = self.max_length, []
        if limit is None or len(self) <= limit:
            return []
        for sentence in np.flatnonzero(np.diff(self.bounds) > limit).tolist():
            check_least(1, max_length=limit)
            start, end = self.bounds[sentence : sentence + 2].tolist()
            while end - start > limit and sentence not in self._whole:
                places = range(start + limit, start + limit // 2, -1)
                start = max(places, key=lambda place: _PAUSES.get(self.texts[place - 1], 0))
                cuts.append(start)
        return cuts

    @property
    def is_cut(self) -> bool:
        """Whether any sentence has several parts."""
        return len(self.part_bounds) > len(self.bounds)

    @property
    def spaces(self) -> Flags:
        """Whether a space follows each word."""
        return self.spellings[:, -1].astype(bool)

    @property
    def layout(self) -> Layout:
        """What the decoders need to know of the words, without the Docs."""
        firsts = self.sentence_firsts, self.part_firsts
        return Layout(self.texts, self.is_punctuation, *firsts, self.is_cut)

    @cached_property
    def types(self) -> tuple[list[str], Ints]:
        """The distinct texts, and for each word the index of its own."""
        return self._distinct(self.orths)

    @cached_property
    def texts(self) -> list[str]:
        """Each word's text."""
        return look_up(*self.types)

    def token(self, word: int) -> Token:
        """Return a word's token."""
        number = self.doc_numbers.item(word)
        return self.docs[number][self.rows.item(word) - self.doc_rows.item(number)]

    def sentences(self) -> Iterator[tuple[Doc, int, int]]:
        """Yield each sentence's Doc, its first word, and the word after its last."""
        numbers = self.doc_numbers[self.bounds[:-1]].tolist()
        for number, (start, end) in zip(numbers, pairwise(self.bounds.tolist()), strict=True):
            yield self.docs[number], start, end

    def doc_slices(self) -> Iterator[tuple[Doc, slice]]:
        """Yield each Doc with its rows."""
        for doc, (start, end) in zip(self.docs, pairwise(self.doc_rows.tolist()), strict=True):
            yield doc, slice(start, end)

    def attributes(self, attributes: Sequence[int]) -> NDArray[np.uint64]:
        """Return the values that the tokens have now, as an array `(words, attributes)`."""
        return token_table(self.docs, attributes)[self.rows]

    def attribute(self, attribute: int) -> NDArray[np.uint64]:
        """Return the value that each word's token has now."""
        return self.attributes([attribute])[:, 0]

    def strings(self, attribute: int) -> list[str]:
        """Return each word's string for this attribute, which is empty where it is unset."""
        return look_up(*self._distinct(self.attribute(attribute)))

    def _distinct(self, ids: NDArray[np.uint64]) -> tuple[list[str], Ints]:
        numbers, indices = number_ids(ids)
        if len(self.vocabs) == 1:
            return list(map(self.vocabs[0].strings.__getitem__, numbers)), indices
        docs = dict(zip(ids.tolist(), self.doc_numbers.tolist(), strict=True))
        return [self.docs[docs[value]].vocab.strings[value] for value in numbers], indices


class EncodedWords(Words):
    """Words with the shared encoder's `vectors`, a row for each, which its listeners read."""

    def __init__(self, words: Words, vectors: Any) -> None:
        vars(self).update(vars(words))
        self.vectors = vectors


@lru_cache(maxsize=1)
def _last_words(docs: tuple[Doc, ...], tokens: bytes) -> Words:
    """`nlp.update` gives each component the same Docs. `tokens` shows if they have changed."""
    return Words(list(docs))


def token_table(docs: Sequence[Doc], attributes: Sequence[int]) -> NDArray[np.uint64]:
    """Return the attributes of all tokens, white space included, as `(rows, attributes)`."""
    wanted: Any = list(attributes)
    arrays: list[Any] = [doc.to_array(wanted) for doc in docs] or [np.empty(0, np.uint64)]
    return (arrays[0] if len(arrays) == 1 else np.concatenate(arrays)).reshape(-1, len(attributes))


@cython.cfunc
def _find_words(table: cython.longlong[:, ::1], doc_rows: cython.longlong[::1]) -> Any:
    """Return each word's row and Doc, and let the first row of each Doc start a sentence."""
    found = np.empty((2, table.shape[0]), np.int64)
    words: cython.longlong[:, ::1] = found
    n_words: cython.Py_ssize_t = 0
    for doc in range(doc_rows.shape[0] - 1):
        for row in range(doc_rows[doc], doc_rows[doc + 1]):
            if row == doc_rows[doc]:
                table[row, _START_COLUMN] = 1
            if not table[row, _SPACE_COLUMN]:
                words[0, n_words], words[1, n_words] = row, doc
                n_words += 1
    return found[0, :n_words], found[1, :n_words]


@cython.cfunc
def _find_sentences(token_starts: cython.longlong[:], rows: cython.longlong[::1]) -> Any:
    """Return the bounds of the sentences, and for each word the first word of its own."""
    n_words = rows.shape[0]
    found = np.empty((2, n_words + 1), np.int64)
    table: cython.longlong[:, ::1] = found
    n_sentences: cython.Py_ssize_t = 0
    for word in range(n_words):
        # White space before a word can start its sentence.
        row = rows[word]
        while word and token_starts[row] != 1 and row > rows[word - 1] + 1:
            row -= 1
        if not word or token_starts[row] == 1:
            table[0, n_sentences] = word
            n_sentences += 1
        table[1, word] = table[0, n_sentences - 1]
    table[0, n_sentences] = n_words
    return found[0, : n_sentences + 1], found[1, :n_words]
