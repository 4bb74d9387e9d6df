# cython: boundscheck=True
"""How a batch's words form sentences, of which the over-long ones are parsed in parts."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

import cython
import numpy as np

from ..trees import NO_HEAD
from .arrays import Flags, Ints


class Layout(NamedTuple):
    """Each word's text and kind, and the index of the first word of its sentence and its part."""

    texts: Sequence[str]
    is_punctuation: Flags
    sentence_firsts: Ints
    part_firsts: Ints
    is_cut: bool
    """Whether any sentence has several parts."""
    fixed_spans: Collection[tuple[int, int]] = ()
    """The starts and ends of given phrases, into and out of which nothing may move."""
    tags: Ints | None = None
    """Each word's tag, as the model's conventions number it."""

    @property
    def parts(self) -> list[tuple[int, int]]:
        """Each part's first word, and the word after its last."""
        firsts: cython.longlong[::1] = self.part_firsts
        return [
            (int(firsts[word]), word + 1)
            for word in range(firsts.shape[0])
            if word + 1 == firsts.shape[0] or firsts[word + 1] != firsts[word]
        ]

    def in_batch(self, heads: Ints) -> Ints:
        """Convert heads that count within each part to heads that count over the batch."""
        return _shifted(heads, self.part_firsts, 1)

    def in_part(self, heads: Ints) -> Ints:
        """Convert heads that count over the batch to heads that count within each part."""
        return _shifted(heads, self.part_firsts, -1)

    def in_sentence(self, heads: Ints) -> Ints:
        """Convert heads that count within each part to heads that count within the sentence.

        The roots of a sentence's later parts are attached to the root of its first part.
        """
        if not self.is_cut:
            return heads
        is_root = heads == NO_HEAD
        roots = np.flatnonzero(is_root)
        first_roots = roots[np.searchsorted(roots, self.sentence_firsts)]
        joined = np.where(is_root, first_roots, self.part_firsts + heads)
        return np.where(joined == np.arange(len(heads)), NO_HEAD, joined - self.sentence_firsts)


@cython.cfunc
def _shifted(heads: cython.longlong[:], firsts: cython.longlong[:], sign: cython.longlong) -> Ints:
    found = np.empty(heads.shape[0], np.int64)
    shifted: cython.longlong[::1] = found
    for word in range(heads.shape[0]):
        shifted[word] = heads[word] + sign * firsts[word] if heads[word] >= 0 else heads[word]
    return found
