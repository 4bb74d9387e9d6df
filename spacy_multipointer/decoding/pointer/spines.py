"""Choosing labels for a head's dependents that agree on its spine, the phrases over that head.

Chosen one by one, two dependents can give one phrase different categories. Often each has its own
category right, and one of them has miscounted the phrases below.
"""

from itertools import pairwise

import numpy as np

from ...trees import NO_HEAD
from ..arrays import Floats, Ints

# A candidate has a loss, the labels so far, and the highest order on this side of the head.
_Candidate = tuple[float, tuple[int, ...], int]

# Labels and candidates that are this much less likely than the best, as a logarithm, are not tried.
_MARGIN = 4.0
_BEAM_SIZE = 4


def agree_on_spines(
    words: Ints, heads: Ints, logits: Floats, orders: Ints, weights: Floats, costs: Floats
) -> Ints:
    """Return labels for the `words_in_doubt`, from their heads and `(words, labels)` logits.

    `orders` has the order of each label, and `weights` say how much each word's loss counts. A word
    that joins a lower phrase than a sister between it and its head makes a gap, and pays the
    `(words, labels)` costs.
    """
    losses = logits.max(-1, keepdims=True) - logits
    firsts = np.flatnonzero(np.diff(heads, prepend=NO_HEAD))
    pools = np.logical_or.reduceat(losses < _MARGIN, firsts)
    losses *= weights[:, None]
    n_left = np.add.reduceat(words < heads, firsts, dtype=np.int64).tolist()
    labels = np.empty_like(words)
    for pool, left, (start, end) in zip(
        pools, n_left, pairwise([*firsts.tolist(), len(words)]), strict=True
    ):
        choices = pool.nonzero()[0]
        rows = (table[start:end].take(choices, axis=1).tolist() for table in (losses, costs))
        labels[start:end] = choices[_search(orders[choices].tolist(), left, *rows)]
    return labels


def words_in_doubt(heads: Ints, labels: Ints, orders: Ints) -> Ints:
    """Return all dependents of the heads whose dependents' labels disagree or make a gap.

    `heads` count over the batch. A head's left dependents come first, and each side runs outward.
    """
    words = (heads != NO_HEAD).nonzero()[0]
    sides = 2 * heads[words] + (words > heads[words])
    ranked = ((sides << 32) + np.abs(words - heads[words])).argsort()
    words, sides = words[ranked], sides[ranked]
    own_heads, own_labels = heads[words], labels[words]
    own_orders = orders[own_labels]
    is_faulty = np.zeros(len(heads), bool)
    is_faulty[own_heads[1:][(sides[1:] == sides[:-1]) & (own_orders[1:] < own_orders[:-1])]] = True
    phrases = (own_heads << 32) + own_orders
    ranked = phrases.argsort()
    phrases, own_labels = phrases[ranked], own_labels[ranked]
    disagree = (phrases[1:] == phrases[:-1]) & (own_labels[1:] != own_labels[:-1])
    is_faulty[phrases[1:][disagree] >> 32] = True
    return words[is_faulty[own_heads]]


def _search(
    orders: list[int], n_left: int, losses: list[list[float]], costs: list[list[float]]
) -> list[int]:
    """Return a column for each row, such that no two different ones have the same order."""
    beam: list[_Candidate] = [(0.0, (), 0)]
    for number, row in enumerate(losses):
        options, extended, limit = sorted(zip(row, range(len(row)), strict=True)), [], np.inf
        for total, chosen, highest in beam:
            highest = 0 if number == n_left else highest
            for loss, column in options:
                if (loss := loss + total) > limit:
                    break
                order = orders[column]
                if column in chosen or order not in map(orders.__getitem__, chosen):
                    loss += costs[number][column] if order < highest else 0
                    extended.append((loss, (*chosen, column), max(order, highest)))
                    limit = min(limit, loss + _MARGIN)
        beam = sorted(extended)[:_BEAM_SIZE]
    return list(beam[0][1])
