"""From a pointer's scores to dependencies, with the evidence for their confidence."""

from typing import NamedTuple

import numpy as np

from ..arcs import ROOT_INDEX, Arcs
from ..arrays import Floats, Ints
from ..confidence import logit
from ..layout import Layout
from ..scores import ArcScores, Rows
from ..search.trees import TreeDecoder
from .universal import Rules
from .valid_arcs import make_valid


class Dependencies(NamedTuple):
    heads: Ints
    """Counted from 0 in the sentence; `NO_HEAD` at its one root."""
    labels: Ints
    evidence: Floats
    """`(words, features)`"""


def find_dependencies(
    scores: ArcScores,
    layout: Layout,
    search: TreeDecoder,
    link: int,
    rules: Rules | None,
    tags: Ints,
) -> Dependencies:
    """`link` is the label between the parts of an over-long sentence. `rules` need `tags`."""
    arcs = Arcs(scores, layout, search, _rule_out_root_label)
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


def _rule_out_root_label(logits: dict[str, Floats], heads: Ints, rows: Rows) -> None:
    logits["dependencies"][:, ROOT_INDEX] = -np.inf
