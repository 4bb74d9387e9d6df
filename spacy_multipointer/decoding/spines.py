"""Labels for all of a head's dependents that agree on the phrases over that head.

Chosen one by one, two dependents can give one phrase different categories. Often each has its own
category right, and one of them has miscounted the phrases below.
"""

from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from ..trees import NO_HEAD

__all__ = ["agree_on_spines"]

Ints = NDArray[np.int64]
Floats = NDArray[np.float32]
# Its loss, its labels so far, and the highest order so far on this side of the head.
_Candidate = tuple[float, tuple[int, ...], int]

_BEAM_SIZE = 4
# Labels and candidates that are this much less likely than the best, as a logarithm, are not tried.
_MARGIN = 4.0


def agree_on_spines(
    heads: Ints, labels: Ints, logits: Floats, orders: Ints, weights: Floats, gap_cost: float
) -> None:
    """Change `(words,)` labels in place, where the best ones disagree or make a gap.

    `heads` count over all the words. `logits` is `(words, labels)`, `orders` has each label's, and
    `weights` say how much each word's loss counts. A word that joins a lower phrase than one
    between it and its head makes a gap, and loses `gap_cost` more.
    """
    words = _in_doubt(heads, labels, orders)
    if not len(words):
        return
    losses = logits[words, labels[words], None] - logits[words]
    is_likely = losses < _MARGIN
    losses *= weights[words, None]
    own_heads = heads[words]
    firsts = np.flatnonzero(np.diff(own_heads, prepend=NO_HEAD))
    pools = np.logical_or.reduceat(is_likely, firsts)
    n_left = np.add.reduceat(words < own_heads, firsts, dtype=np.int64).tolist()
    for pool, left, (start, end) in zip(
        pools, n_left, pairwise([*firsts.tolist(), len(words)]), strict=True
    ):
        choices = pool.nonzero()[0]
        rows = losses[start:end, choices].tolist()
        labels[words[start:end]] = choices[_search(rows, orders[choices].tolist(), left, gap_cost)]


def _in_doubt(heads: Ints, labels: Ints, orders: Ints) -> Ints:
    """The dependents of each such head: those on its left, then on its right, the nearest first."""
    words = (heads != NO_HEAD).nonzero()[0]
    sides = 2 * heads[words] + (words > heads[words])
    ranked = np.lexsort((np.abs(words - heads[words]), sides))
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


def _search(losses: list[list[float]], orders: list[int], n_left: int, cost: float) -> list[int]:
    """A column for each row, such that no two of the chosen columns have the same order."""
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
                    loss += cost * (order < highest)
                    extended.append((loss, (*chosen, column), max(order, highest)))
                    limit = min(limit, loss + _MARGIN)
        beam = sorted(extended)[:_BEAM_SIZE]
    return list(beam[0][1])
