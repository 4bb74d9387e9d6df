"""Decoding dependencies from a pointer's scores, with the evidence for their confidences."""

from typing import NamedTuple

import numpy as np

from ..arcs import Arcs
from ..arrays import Floats, Ints
from ..evidence import arc_evidence
from ..layout import Layout
from ..scores import ArcScores
from ..search.trees import TreeDecoder
from .universal import Rules
from .valid_arcs import Forest, mend_faults, mend_punctuation


class Dependencies(NamedTuple):
    """A batch's dependencies, with a row for each word."""

    heads: Ints
    """Heads count from the start of the sentence, whose one root has `NO_HEAD`."""
    labels: Ints
    evidence: Floats
    """The `(words, features)` from which the confidences are computed."""


class DependencyDraft:
    """The best arcs, mended to follow the `rules` of UD if there are any. They can still change.

    `tags` has each word's universal part of speech, which the rules need.
    """

    def __init__(
        self,
        scores: ArcScores,
        layout: Layout,
        search: TreeDecoder,
        rules: Rules | None,
        tags: Ints,
    ) -> None:
        self.arcs = Arcs(scores, layout, search, only_roots_are_root=True)
        self.is_projective = search.projective
        self.forest = None
        if rules is not None:
            self.forest = Forest(self.arcs, rules, tags)
            mend_faults(self.arcs, self.forest, search.projective)

    def finish(self, link: int) -> Dependencies:
        """Return the dependencies. The label `link` joins the parts of an over-long sentence."""
        arcs, layout = self.arcs, self.arcs.layout
        if self.forest is not None:
            mend_punctuation(arcs, self.forest)
        part_heads, logs = layout.in_part(arcs.heads), arcs.log_probabilities()
        heads, labels = layout.in_sentence(part_heads), arcs.labels["dependencies"]
        if layout.is_cut:
            is_link = (part_heads < 0) & (heads >= 0)
            labels[is_link], logs[is_link] = link, -np.inf
        return Dependencies(heads, labels, arc_evidence(logs, arcs.probabilities))
