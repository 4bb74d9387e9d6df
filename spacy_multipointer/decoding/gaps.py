"""Undoing the crossings of arcs that the scores barely prefer.

Each word's head is predicted on its own, so one uncertain choice can tear a phrase apart.
"""

import numpy as np
from numpy.typing import NDArray

from ..trees import NO_HEAD
from .arrays import crossing_arcs

__all__ = ["uncross_arcs"]

Ints = NDArray[np.int64]
Floats = NDArray[np.float32]


def uncross_arcs(heads: Ints, scores: Floats, weights: Floats, cost: float) -> None:
    """Change `(batch, n)` heads in place, a word at a time, where that loses less than `cost`.

    `scores` is `(batch, n, n + 1)` with the root first. Padding has `NO_HEAD` and scores -inf.
    `weights`, `(batch, n)`, say how much each word's loss counts.
    """
    crossing = crossing_arcs(heads)
    for sentence in np.logical_or.reduce(crossing, axis=1).nonzero()[0].tolist():
        own, words = heads[sentence], crossing[sentence].nonzero()[0]
        while move := _cheapest_move(own, words, scores[sentence, :, 1:], weights[sentence], cost):
            own[move[0]] = move[1]
            words = crossing_arcs(own[None])[0].nonzero()[0]


def _cheapest_move(
    heads: Ints, words: Ints, scores: Floats, weights: Floats, cost: float
) -> tuple[int, int] | None:
    """One of `words` and a new head for it, whose arc crosses none and closes no cycle."""
    words = words[heads[words] != NO_HEAD]
    losses = (scores[words, heads[words], None] - scores[words]) * weights[words, None]
    rows, targets = (losses < cost).nonzero()
    moves = zip(losses[rows, targets].tolist(), words[rows].tolist(), targets.tolist(), strict=True)
    listed = heads.tolist()
    for _, word, head in sorted(moves):
        if head != listed[word] and _fits(listed, word, head):
            return word, head
    return None


def _fits(heads: list[int], word: int, head: int) -> bool:
    low, high = sorted((word, head))
    for other, its_head in enumerate(heads):
        if low < other < high:
            if not low <= its_head <= high:
                return False
        elif low < its_head < high and other not in (word, head):
            return False
    while head not in (word, NO_HEAD):
        head = heads[head]
    return head == NO_HEAD
