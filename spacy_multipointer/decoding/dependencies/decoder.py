"""Decoding dependencies from a pointer's scores, with the evidence for their confidences."""

from typing import NamedTuple

import numpy as np

from ..arcs import Arcs
from ..arrays import Floats, Ints
from ..confidence import logit
from ..layout import Layout
from ..scores import ArcScores
from ..search.trees import TreeDecoder
from .universal import Rules
from .valid_arcs import make_valid


class Dependencies(NamedTuple):
    """A batch's dependencies, with a row for each word."""

    heads: Ints
    """Heads count from the start of the sentence, whose one root has `NO_HEAD`."""
    labels: Ints
    evidence: Floats
    """The `(words, features)` from which the confidences are computed."""


def find_dependencies(
    scores: ArcScores,
    layout: Layout,
    search: TreeDecoder,
    link: int,
    rules: Rules | None,
    tags: Ints,
) -> Dependencies:
    """Return the best dependencies, mended to follow the `rules` of UD if there are any.

    `link` is the label that joins the parts of an over-long sentence. `tags` has each word's
    universal part of speech, which the rules need.
    """
    arcs = Arcs(scores, layout, search, only_roots_are_root=True)
    if rules is not None:
        make_valid(arcs, rules, tags, search.projective)
    arc_right, label_right = np.empty_like(arcs.probabilities), arcs.probabilities
    for group, logs in arcs.groups:
        columns = arcs.part_heads[group.rows] + 1
        arc_right[group.rows] = np.exp(logs[(*group.mask.nonzero(), columns)])
    heads, labels = layout.in_sentence(arcs.part_heads), arcs.labels["dependencies"]
    if layout.is_cut:
        is_link = (arcs.part_heads < 0) & (heads >= 0)
        labels[is_link], arc_right[is_link] = link, 0
    evidence = logit(np.array([arc_right * label_right, arc_right, label_right]).T)
    return Dependencies(heads, labels, evidence)
