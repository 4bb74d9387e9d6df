"""The searches for dependency trees in a pointer's scores."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np

from ...trees import NO_HEAD
from ..arrays import Flags, Floats, Ints, Lengths, bounded, checked_lengths, crossing_arcs
from .arborescence import best_arborescences
from .beam import beam_search, check_beam_size
from .eisner import best_projective_trees


class TreeDecoder(Protocol):
    """A search for each sentence's tree, which has one root and does not depend on the batch."""

    @property
    def projective(self) -> bool:
        """Whether arcs never cross."""
        ...

    def __call__(self, scores: Floats, lengths: Lengths) -> Ints:
        """Find trees, whatever the scores are, and leave the scores as they are.

        scores: `(batch, n, n + 1)` log-probabilities `[sentence, dependent, head]`. Column 0 is
            the root and column `j + 1` is word `j`. Padding and self-arcs are ignored.
        lengths: `(batch,)`, each at least 1.
        RETURNS: `(batch, n)` heads from 0, with -1 for a root and for padding.
        """
        ...


@dataclass(frozen=True)
class BeamDecoder:
    """Searches from left to right with `beam_size` partial trees. A beam of 1 is greedy."""

    beam_size: int = 10
    projective: bool = False

    def __post_init__(self) -> None:
        check_beam_size(self.beam_size)

    def __call__(self, scores: Floats, lengths: Lengths) -> Ints:
        arcs, sizes = _allowed_arcs(scores, lengths)
        batch, n, _ = arcs.shape
        trees = _PartialTrees(batch, n, projective=self.projective)
        return np.maximum(beam_search(arcs, sizes, trees, self.beam_size) - 1, NO_HEAD)


@dataclass(frozen=True)
class ExactDecoder:
    """Finds the tree with the highest sum of scores."""

    projective: bool = False

    def __call__(self, scores: Floats, lengths: Lengths) -> Ints:
        sizes = checked_lengths(scores, lengths, 0, 1)
        heads = best_arborescences(bounded(scores), sizes)
        # With a trained model the best tree of all is mostly projective already.
        if self.projective and (crossed := crossing_arcs(heads).any(axis=1)).any():
            arcs, sizes = _allowed_arcs(scores, lengths)
            heads[crossed] = best_projective_trees(arcs[crossed], sizes[crossed]) - 1
        return heads


class _PartialTrees:
    """A constraint for `beam_search`: the heads that a word may take, given those to its left.

    Every array has a row for each hypothesis. Positions count from 1, and 0 is the root. Refusing
    cycles, crossings and a second root is enough to keep clear of dead ends. A word under an arc
    can take the head of the innermost one, which lies to its right and has no head yet. Any other
    word can take the next word, and the last word can take the root's dependent, which no arc may
    cover, or else the root.
    """

    def __init__(self, batch: int, n: int, *, projective: bool) -> None:
        self.projective = projective
        self.positions = np.arange(n + 1, dtype=np.int32)
        self.has_root = np.zeros(batch, dtype=bool)
        # Each position has its highest ancestor so far, and the ends of the innermost arc over it.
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


def _allowed_arcs(scores: Floats, lengths: Lengths) -> tuple[Floats, Ints]:
    """Return the scores, which are -inf only for self-arcs and padding, and the checked lengths."""
    sizes = checked_lengths(scores, lengths, 0, 1)
    batch, n, _ = scores.shape
    is_padded = batch != 1 or sizes.item() != n
    arcs = bounded(scores, sizes + 1 if is_padded else None)
    arcs.reshape(batch, n * (n + 1))[:, 1 :: n + 2] = -np.inf
    return arcs, sizes
