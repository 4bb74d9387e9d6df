"""How a batch's words form sentences, of which the over-long ones are parsed in parts."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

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
    def part_bounds(self) -> Ints:
        """Each part's first word, and the number of words."""
        is_bound = np.ones(len(self.part_firsts) + 1, bool)
        is_bound[1:-1] = self.part_firsts[1:] != self.part_firsts[:-1]
        return is_bound.nonzero()[0]

    def in_batch(self, heads: Ints) -> Ints:
        """Convert heads that count within each part to heads that count over the batch."""
        return np.where(heads == NO_HEAD, NO_HEAD, self.part_firsts + heads)

    def in_part(self, heads: Ints) -> Ints:
        """Convert heads that count over the batch to heads that count within each part."""
        return np.where(heads == NO_HEAD, NO_HEAD, heads - self.part_firsts)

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
