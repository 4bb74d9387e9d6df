"""The heads that a word may take when the words to its left have theirs.

Positions count from 1, and 0 is the root. Refusing cycles, crossings and a second root is enough
to keep clear of dead ends. A word under an arc can take the head of the innermost one, which lies
to its right and has no head yet. Any other word can take the next word, and the last word can take
the root's dependent, which no arc may cover, or else the root.
"""

import numpy as np

from .arrays import Flags, Ints


class PartialTrees:
    """A constraint for `beam_search`. Every array has a row for each hypothesis."""

    def __init__(self, batch: int, n: int, *, projective: bool) -> None:
        self.projective = projective
        self.positions = np.arange(n + 1, dtype=np.int32)
        self.has_root = np.zeros(batch, dtype=bool)
        # Each position's highest ancestor so far, and the ends of the innermost arc over it.
        self.tops = np.tile(self.positions, (batch, 1))
        self.starts = np.zeros_like(self.tops)
        self.ends = np.full_like(self.tops, n)

    def forbidden(self, word: int) -> Flags:
        dependent = word + 1
        forbidden = self.tops == dependent
        forbidden[:, 0] = self.has_root
        if self.projective:
            forbidden |= self.positions < self.starts[:, dependent, None]
            forbidden |= self.positions > self.ends[:, dependent, None]
            forbidden |= self.ends < dependent
        return forbidden

    def advance(self, word: int, survivors: Ints, choices: Ints) -> None:
        dependent = word + 1
        self.has_root = self.has_root[survivors] | (choices == 0)
        tops = self.tops[survivors]
        self.tops = np.where(tops == dependent, self.tops[survivors, choices][:, None], tops)
        if self.projective:
            start = np.minimum(choices, dependent)[:, None]
            end = np.maximum(choices, dependent)[:, None]
            self.starts, self.ends = self.starts[survivors], self.ends[survivors]
            under = (start < self.positions) & (self.positions < end)
            np.maximum(self.starts, start, out=self.starts, where=under)
            np.minimum(self.ends, end, out=self.ends, where=under)
