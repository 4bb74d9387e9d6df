"""How a batch's words form sentences, of which the over-long ones are parsed in parts."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..trees import NO_HEAD
from .arrays import Flags, Ints


class Layout(NamedTuple):
    """A value for each word: its own, and the first word of its sentence and of its part."""

    texts: Sequence[str]
    is_punctuation: Flags
    sentence_firsts: Ints
    part_firsts: Ints
    is_cut: bool
    """Whether any sentence has several parts."""

    def in_batch(self, heads: Ints) -> Ints:
        """Heads that count from 0 in each part, counted over the batch."""
        return np.where(heads == NO_HEAD, NO_HEAD, self.part_firsts + heads)

    def in_part(self, heads: Ints) -> Ints:
        """Undo `in_batch`."""
        return np.where(heads == NO_HEAD, NO_HEAD, heads - self.part_firsts)

    def in_sentence(self, heads: Ints) -> Ints:
        """Those of each part counted in its sentence, whose later roots attach to its first."""
        if not self.is_cut:
            return heads
        is_root = heads == NO_HEAD
        roots = np.flatnonzero(is_root)
        first_roots = roots[np.searchsorted(roots, self.sentence_firsts)]
        joined = np.where(is_root, first_roots, self.part_firsts + heads)
        return np.where(joined == np.arange(len(heads)), NO_HEAD, joined - self.sentence_firsts)
