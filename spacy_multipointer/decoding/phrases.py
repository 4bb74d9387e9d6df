# cython: boundscheck=False, wraparound=False
"""The phrases that either constituent decoder finds in a batch."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import cython
import numpy as np

from ..trees import Tree
from ..trees.transforms.augmented import AugmentedTree, decode
from .arrays import Floats, Ints
from .confidence import confidence


class Phrases(NamedTuple):
    """Augmented arcs over a batch's words, with the evidence for each phrase's confidence."""

    arcs: AugmentedTree
    """Its columns of confidences hold row numbers of `evidence`, or `None` for no phrase."""
    evidence: Floats
    losses: Floats
    """For each word, its share of minus the logarithm of the probability of its sentence's tree."""

    def with_confidences(self, weights: Sequence[float] | None) -> AugmentedTree:
        """Return the arcs with confidences, calibrated by `weights`, in place of row numbers."""
        values, columns = confidence(self.evidence, weights), self.arcs._asdict()
        for name in ("confidences", "unary_confidences"):
            rows = columns[name]
            columns[name] = rows and [1.0 if row is None else values[row] for row in rows]
        return AugmentedTree(**columns)

    def tree_losses(self, bounds: Ints) -> Floats:
        """Return minus the logarithm of the probability of each sentence's tree."""
        return np.maximum(np.add.reduceat(self.losses, bounds[: len(bounds) - 1]), 0)

    def replacing(self, words: Ints, others: "Phrases") -> "Phrases":
        """Put the phrases of some sentences, which have these words, in the place of their own.

        The columns are changed in place.
        """
        places: cython.longlong[::1] = words
        shift = len(self.evidence)
        columns: Any = self.arcs
        for name, column, values in zip(columns._fields, columns, others.arcs, strict=True):
            if column is not None:
                old: list[Any] = column
                new: list[Any] = values  # type: ignore[assignment]
                if name.endswith("confidences"):
                    new = [None if row is None else row + shift for row in new]
                with cython.boundscheck(True):
                    for number in range(places.shape[0]):
                        old[places[number]] = new[number]
        self.losses[words] = others.losses
        return self._replace(evidence=np.concatenate([self.evidence, others.evidence]))

    def trees(self, bounds: Ints) -> list[Tree]:
        """Return the tree of each sentence between consecutive `bounds`."""
        return [decode(self.arcs.part(*own)) for own in pairwise(bounds.tolist())]
