"""Decoding constituents from a pointer: a search for the arcs, followed by their adjustments."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ...trees.transforms.augmented import AugmentedTree
from ..arcs import Arcs
from ..arrays import Floats, Ints
from ..confidence import TINY
from ..layout import Layout
from ..numbering import look_up
from ..phrases import Phrases
from ..readings import Reading
from ..scores import ArcScores, Columns, Logits
from ..search.trees import ExactDecoder, TreeDecoder
from ..selection import Selection
from .adjustments import Adjustment
from .phrases import N_FEATURES, label_orders, phrase_evidence
from .readings import pointer_readings


@dataclass(frozen=True)
class PointerDecoder:
    """Finds each word's augmented arc with `search`, and applies the `adjustments` in order.

    `head_costs` has a row for each tag of a head word, with a cost for each label of an arc to it.
    """

    search: TreeDecoder
    labels: Mapping[str, Sequence[str]]
    adjustments: Sequence[Adjustment]
    head_costs: Floats | None = None

    def __call__(self, scores: Mapping[str, Any], layout: Layout) -> Phrases:
        """Return a batch's phrases, given the network's scores for each task."""
        pointer: ArcScores = scores["constituents"]
        if self.head_costs is not None and layout.tags is not None:
            pointer = _FittingLabels(pointer, self.head_costs, layout.tags)
        arcs = Arcs(pointer, layout, self.search, only_roots_are_root=False)
        for adjust in self.adjustments:
            adjust(arcs)
        orders = label_orders(tuple(self.labels["constituents"]))[arcs.labels["constituents"]]
        counted = ~layout.is_punctuation
        evidence = np.empty((len(orders), N_FEATURES), np.float32)
        losses = -np.log(arcs.probabilities + TINY, dtype=np.float64) - arcs.log_probabilities()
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
        tree = AugmentedTree(heads, labels, functions, head_functions, list(rows))
        return Phrases(tree, evidence, np.where(counted, losses, 0))

    def readings(self, sentence: Selection, n_labels: int) -> Iterator[Reading]:
        """Yield one sentence's readings, best first."""
        return pointer_readings(sentence, ExactDecoder(self.search.projective), n_labels)


class _FittingLabels:
    """A pointer's scores, less the cost of each label for the tag of the arc's head."""

    def __init__(self, source: ArcScores, costs: Floats, tags: Ints) -> None:
        self.groups, self.columns = source.groups, source.columns
        self.log_probabilities = source.log_probabilities
        self._source, self._costs, self._tags = source, costs, tags

    def label_logits(self, words: Ints, heads: Ints, columns: Columns = None) -> Logits:
        logits = self._source.label_logits(words, heads, columns)
        logits["constituents"] -= self._costs[self._tags[heads]]
        return logits
