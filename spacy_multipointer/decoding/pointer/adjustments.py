"""The adjustments that make a pointer's separate choices agree with each other.

An adjustment is a callable that changes a batch's `Arcs` in place. The `orders` that several of
them hold give the order of each label, such as 2 for `NP#2`.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from ...trees import NO_HEAD
from ...trees.transforms.augmented import split_label
from ..arcs import Arcs
from ..arrays import Floats, Ints, crossing_arcs
from ..scores import Group
from .gap_costs import GapCosts
from .phrases import highest_inner_sisters, label_orders, vote_on_labels
from .spines import agree_on_spines, words_in_doubt
from .uncrossing import uncross_arcs

Adjustment = Callable[[Arcs], None]

# Punctuation makes no gaps in the training trees, so its scores are weak evidence for one.
_PUNCTUATION_WEIGHT = np.float32(0.25)


def choose_adjustments(
    labels: Sequence[str], costs: GapCosts | None, *, projective: bool
) -> list[Adjustment]:
    """Return the adjustments for these arc labels. Without `costs`, gaps are free."""
    orders = label_orders(tuple(labels))
    adjustments: list[Adjustment] = []
    if costs is not None:
        adjustments += Uncross(costs), AgreeOnSpines(costs, orders)
    adjustments.append(VoteOnLabels(orders))
    if costs is not None:
        adjustments.append(JoinLoneMarks(labels, orders))
    if projective:
        adjustments.append(CloseGaps(orders))
    return adjustments


@dataclass(frozen=True)
class Uncross:
    """Moves a crossing arc to another head, if that loses less than its gap costs."""

    costs: GapCosts

    def __call__(self, arcs: Arcs) -> None:
        texts, labels = arcs.layout.texts, arcs.labels["constituents"]
        for group, logs in arcs.groups:
            heads = arcs.padded_heads(group)
            if (crossing := crossing_arcs(heads)).any():
                costs, words = np.zeros(crossing.shape, np.float32), group.words[crossing]
                costs[crossing] = self.costs.non_projective(texts, arcs.heads, words, labels)
                uncross_arcs(heads, crossing, logs, _loss_weights(arcs, group.words), costs)
                arcs.part_heads[group.rows] = heads[group.mask]
        arcs.relabel()


@dataclass(frozen=True)
class AgreeOnSpines:
    """Chooses the labels of a head's dependents together, if they disagree or make a gap."""

    costs: GapCosts
    orders: Ints

    def __call__(self, arcs: Arcs) -> None:
        labels = arcs.labels["constituents"]
        if not len(rows := words_in_doubt(arcs.heads, labels, self.orders)):
            return
        logits, weights = arcs.logits(rows)["constituents"], _loss_weights(arcs, rows)
        costs = self.costs.misordered(arcs.layout.texts, arcs.heads, rows)
        labels[rows] = agree_on_spines(rows, arcs.heads[rows], logits, self.orders, weights, costs)
        chosen = logits[np.arange(len(rows)), labels[rows]]
        arcs.probabilities[rows] *= np.exp(chosen - logits.max(-1))


@dataclass(frozen=True)
class VoteOnLabels:
    """Gives all the arcs of a phrase the label that has the most probability among them."""

    orders: Ints

    def __call__(self, arcs: Arcs) -> None:
        for group, _ in arcs.groups:
            heads, labels = arcs.padded_heads(group), arcs.labels["constituents"][group.words]
            weights = arcs.probabilities[group.words]
            _join_phrases(arcs, group, vote_on_labels(heads, self.orders[labels], labels, weights))


@dataclass(frozen=True)
class JoinLoneMarks:
    """Puts marks into the phrase below theirs, if theirs only repeats it with punctuation added."""

    labels: Sequence[str]
    orders: Ints

    def __call__(self, arcs: Arcs) -> None:
        heads, labels = arcs.heads, arcs.labels["constituents"]
        orders, is_bare_mark = self.orders[labels], arcs.layout.is_punctuation.copy()
        is_bare_mark[heads[heads != NO_HEAD]] = False
        marks = (is_bare_mark & (orders > 1)).nonzero()[0]
        if not len(marks):
            return
        phrases = (heads << 32) + orders
        for mark in marks[~np.isin(phrases[marks], phrases[~is_bare_mark])].tolist():
            lower = ((heads == heads[mark]) & (orders < orders[mark]) & ~is_bare_mark).nonzero()[0]
            sister = lower[orders[lower].argmax()] if len(lower) else mark
            own, other = (split_label(self.labels[labels[word]])[0] for word in (mark, sister))
            if own == other:
                for column in ("constituents", "head_functions"):
                    arcs.labels[column][mark] = arcs.labels[column][sister]


@dataclass(frozen=True)
class CloseGaps:
    """Lifts a word into the highest phrase that a sister between it and its head has joined.

    If the arcs are projective, this leaves the tree without gaps.
    """

    orders: Ints

    def __call__(self, arcs: Arcs) -> None:
        for group, _ in arcs.groups:
            orders = self.orders[arcs.labels["constituents"][group.words]]
            _join_phrases(arcs, group, highest_inner_sisters(arcs.padded_heads(group), orders))


def _join_phrases(arcs: Arcs, group: Group, sisters: Ints) -> None:
    """Put each word in the phrase of its sister, which `sisters` gives as `(batch, length)`."""
    sources = (group.words[:, :1] + sisters)[group.mask]
    for column in ("constituents", "head_functions"):
        arcs.labels[column][group.rows] = arcs.labels[column][sources]


def _loss_weights(arcs: Arcs, words: Ints) -> Floats:
    return np.where(arcs.layout.is_punctuation[words], _PUNCTUATION_WEIGHT, np.float32(1))
