"""Gold annotation as numbers, cached for as long as its reference Doc lives."""

from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
from spacy.attrs import DEP, HEAD, LEMMA, MORPH, ORTH, POS, SENT_START, SPACY, TAG
from spacy.tokens import Doc
from spacy.training import Example

from ..decoding.arrays import Ints
from ..tokens.storage.keys import find_records
from ..tokens.words import Words
from .gold import Gold

_ATTRIBUTES = [ORTH, SPACY, SENT_START, TAG, POS, LEMMA, MORPH, HEAD, DEP]


class Targets(NamedTuple):
    """A batch's gold annotation as numbers, in which -1 stands for an unknown value."""

    words: dict[str, Ints]
    """Columns with a value for each word, none of which depends on its place in the batch."""
    spans: Ints = np.empty((0, 2), np.int64)
    """A row for each span, in order: its start and end in the batch, and then its labels."""


class _Encoded(NamedTuple):
    """One example's targets, in few and narrow arrays, since a corpus has millions of words."""

    state: int
    columns: tuple[str, ...]
    words: Ints
    spans: Ints


_KEPT: WeakKeyDictionary[Doc, dict[int, _Encoded]] = WeakKeyDictionary()


def encode_once(
    words: Words, examples: Sequence[Example], encode: Callable[[Gold], Targets], key: int
) -> Targets:
    """Return the batch's targets, and call `encode` only for new or changed examples.

    Each `key` has its own cache.
    """
    bounds = _doc_bounds(words)
    states = [
        _state(example.reference, words, *ends)
        for example, ends in zip(examples, pairwise(bounds), strict=True)
    ]
    found = {
        n: kept
        for n, example in enumerate(examples)
        if (kept := _KEPT.get(example.reference, {}).get(key)) and kept.state == states[n]
    }
    if numbers := [n for n in range(len(examples)) if n not in found]:
        new = [examples[n] for n in numbers]
        own = Words([eg.predicted for eg in new], max_length=words.max_length) if found else words
        columns, spans = encode(gold := Gold(own, new))
        names, table = tuple(columns), np.column_stack(list(columns.values()))
        for n, (start, end) in zip(numbers, pairwise(_doc_bounds(own)), strict=True):
            own_spans = _shift(spans[(start <= spans[:, 0]) & (spans[:, 0] < end)], -start)
            found[n] = _Encoded(states[n], names, _narrow(table[start:end]), _narrow(own_spans))
            if not gold.lacks_labels:
                _KEPT.setdefault(examples[n].reference, {})[key] = found[n]
    parts = [found[n] for n in range(len(examples))]
    table = np.concatenate([part.words for part in parts]).T.astype(np.int64, order="C")
    spans = np.concatenate([_shift(part.spans, bounds[n]) for n, part in enumerate(parts)])
    return Targets(dict(zip(parts[0].columns, table, strict=True)), spans)


def _state(reference: Doc, words: Words, start: int, end: int) -> int:
    """Return a hash of all that an example's targets depend on, since a Doc can change unseen."""
    tokens = reference.to_array(_ATTRIBUTES), words.orths[start:end]
    arrays = (*tokens, words.part_firsts[start:end] - start)
    return hash((repr(find_records(reference)), *(array.tobytes() for array in arrays)))


def _doc_bounds(words: Words) -> list[int]:
    return words.rows.searchsorted(words.doc_rows).tolist()


def _shift(spans: Ints, distance: int) -> Ints:
    return spans + np.where(np.arange(spans.shape[1]) < 2, distance, 0)


def _narrow(array: Ints) -> Ints:
    return array.astype(np.int16 if array.max(initial=0) < 2**15 else np.int32)
