"""What a batch of predicted augmented arcs says about phrases: their labels and their evidence.

Arrays are `(batch, length)` unless stated. Heads count from 0; the root and padding have -1.
"""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from ..trees import Tree
from ..trees.transforms.augmented import AugmentedTree, decode
from .arrays import Flags, Floats, Ints
from .confidence import confidence, logit

# The order of an arc that builds no phrase: above all that do.
NO_PHRASE = np.iinfo(np.int32).max


class Phrases(NamedTuple):
    arcs: AugmentedTree
    """Columns over the batch's words. In place of confidences they have rows of `evidence`, or
    `None` where a word builds no phrase."""
    evidence: Floats

    def with_confidences(self, weights: Sequence[float] | None) -> AugmentedTree:
        values = confidence(self.evidence, weights)

        def look_up(rows: Any) -> Any:
            return rows and [1.0 if row is None else values[row] for row in rows]

        return self.arcs._replace(
            confidences=look_up(self.arcs.confidences),
            unary_confidences=look_up(self.arcs.unary_confidences),
        )

    def trees(self, bounds: Ints) -> list[Tree]:
        """Those of the sentences between consecutive `bounds`."""
        columns: Any = self.arcs
        return [
            decode(AugmentedTree(*(column and column[start:end] for column in columns)))
            for start, end in pairwise(bounds.tolist())
        ]


def vote_on_labels(heads: Ints, orders: Ints, labels: Ints, weights: Floats) -> Ints:
    """For each word, the dependent whose label wins the phrase that the word's arc joins.

    The dependents of a head at one order vote, weighted by probability.
    """
    sisters = heads[:, :, None] == heads[:, None, :]
    together = sisters & (orders[:, :, None] == orders[:, None, :])
    agreeing = together & (labels[:, :, None] == labels[:, None, :])
    votes = (agreeing * weights[:, None, :]).sum(-1)
    return (together * (1 + votes[:, None, :])).argmax(-1)


def highest_inner_sisters(heads: Ints, orders: Ints) -> Ints:
    """For each word, the sister from it to its head that joins the highest phrase."""
    sisters = heads[:, :, None] == heads[:, None, :]
    reach = np.arange(heads.shape[1]) - heads
    same_side = (reach[:, :, None] > 0) == (reach[:, None, :] > 0)
    nearer = sisters & same_side & (np.abs(reach[:, None, :]) <= np.abs(reach[:, :, None]))
    return np.where(nearer, orders[:, None, :], -1).argmax(-1)


def phrase_evidence(
    heads: Ints, orders: Ints, arcs: Floats, label_probabilities: Floats, counted: Flags
) -> Floats:
    """Features, `(batch, length, 5)`, of whether the phrase that a word's arc joins is right.

    `arcs` is `(batch, length, length)`, the probability of each head for each word. Only `counted`
    words, those that are not punctuation, can make a phrase wrong. The first feature is the logit
    of a rough estimate, so that weights of (1, 0, ...) serve until better ones are fitted.
    """
    places = np.arange(heads.shape[1])
    sisters = heads[:, :, None] == heads[:, None, :]
    lower = sisters & (orders[:, None, :] <= orders[:, :, None])
    is_head = heads[:, :, None] == places
    members = lower.astype(np.float32) @ _ancestors(heads).transpose(0, 2, 1).astype(np.float32)
    inside = members + is_head
    attaches_inside = inside @ arcs.transpose(0, 2, 1)

    # Members must find their heads inside and all others outside, bar the head's later dependents.
    as_predicted = np.where(members > 0, attaches_inside, 1 - attaches_inside)
    matters = counted[:, None, :] & (lower | ~sisters)
    words_right = np.where(matters, as_predicted, np.float32(1)).prod(-1)

    together = lower & (orders[:, None, :] == orders[:, :, None])
    label_right = (together * label_probabilities[:, None, :]).max(-1)
    sister_labels = np.where(counted, label_probabilities, np.float32(1))[:, None, :]
    sisters_right = np.where(sisters, sister_labels, np.float32(1)).prod(-1)
    has_gap = (inside[:, :, 1:] > inside[:, :, :-1]).sum(-1) + inside[:, :, 0] > 1
    estimates = [words_right * label_right, words_right, label_right, sisters_right]
    return np.concatenate([logit(np.array(estimates)), has_gap[None]]).transpose(1, 2, 0)


def _ancestors(heads: Ints) -> Flags:
    """`(batch, word, ancestor)`, where a word is its own ancestor."""
    batch, length = heads.shape
    rows = np.arange(batch * length).reshape(batch, length)
    above = np.where(heads < 0, rows, rows[:, :1] + heads).reshape(-1)
    ancestors = rows.reshape(-1, 1) % length == np.arange(length)
    for _ in range(length.bit_length()):
        ancestors |= ancestors[above]
        above = above[above]
    return ancestors.reshape(batch, length, length)
