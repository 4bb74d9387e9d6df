"""Decoding constituents from a pointer: a search for the arcs, followed by their adjustments."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ...trees.transforms.augmented import AugmentedTree
from ..arcs import Arcs
from ..guesses import look_up
from ..layout import Layout
from ..phrases import Phrases
from ..search.trees import TreeDecoder
from .adjustments import Adjustment
from .phrases import N_FEATURES, label_orders, phrase_evidence


@dataclass(frozen=True)
class PointerDecoder:
    """Finds each word's augmented arc with `search`, and applies the `adjustments` in order."""

    search: TreeDecoder
    labels: Mapping[str, Sequence[str]]
    adjustments: Sequence[Adjustment]

    def __call__(self, scores: Mapping[str, Any], layout: Layout) -> Phrases:
        """Return a batch's phrases, given the network's scores for each task."""
        arcs = Arcs(scores["constituents"], layout, self.search, only_roots_are_root=False)
        for adjust in self.adjustments:
            adjust(arcs)
        orders = label_orders(tuple(self.labels["constituents"]))[arcs.labels["constituents"]]
        counted = ~layout.is_punctuation
        evidence = np.empty((len(orders), N_FEATURES), np.float32)
        for group, logs in arcs.groups:
            evidence[group.rows] = phrase_evidence(
                arcs.padded_heads(group),
                orders[group.words],
                np.exp(logs[:, :, 1:]),
                arcs.probabilities[group.words],
                counted[group.words] & group.mask,
            )[group.mask]
        labels, functions, head_functions = (
            look_up(self.labels[column], arcs.labels[column])
            for column in ("constituents", "functions", "head_functions")
        )
        heads, rows = layout.in_sentence(arcs.part_heads).tolist(), range(len(orders))
        return Phrases(AugmentedTree(heads, labels, functions, head_functions, rows), evidence)
