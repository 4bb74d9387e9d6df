# cython: boundscheck=False, wraparound=False
"""The phrases that either constituent decoder finds in a batch."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any, NamedTuple

from ..trees import Tree
from ..trees.transforms.augmented import AugmentedTree, decode
from .arrays import Floats, Ints
from .confidence import confidence


class Phrases(NamedTuple):
    """Augmented arcs over a batch's words, with the evidence for each phrase's confidence."""

    arcs: AugmentedTree
    """Its columns of confidences hold row numbers of `evidence`, or `None` for no phrase."""
    evidence: Floats

    def with_confidences(self, weights: Sequence[float] | None) -> AugmentedTree:
        """Return the arcs with confidences, calibrated by `weights`, in place of row numbers."""
        values = confidence(self.evidence, weights)

        def values_of(rows: Any) -> Any:
            return rows and [1.0 if row is None else values[row] for row in rows]

        return self.arcs._replace(
            confidences=values_of(self.arcs.confidences),
            unary_confidences=values_of(self.arcs.unary_confidences),
        )

    def trees(self, bounds: Ints) -> list[Tree]:
        """Return the tree of each sentence between consecutive `bounds`."""
        columns: Any = self.arcs
        return [
            decode(AugmentedTree(*(column and column[start:end] for column in columns)))
            for start, end in pairwise(bounds.tolist())
        ]
