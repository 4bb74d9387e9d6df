"""Undoing the crossings of arcs that the scores barely prefer.

Each word's head is predicted on its own, so one uncertain choice can tear a phrase apart.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from ..trees import NO_HEAD
from .arrays import crossing_arcs

__all__ = ["passes_strangers", "uncross_arcs"]

Ints = NDArray[np.int64]
Floats = NDArray[np.float32]


def uncross_arcs(
    heads: Ints, crossing: NDArray[np.bool_], scores: Floats, weights: Floats, costs: Floats
) -> None:
    """Change `(batch, n)` heads in place, a word at a time, where that saves more than it loses.

    `crossing` is their `crossing_arcs`, and `costs` what each of those costs if it passes a
    stranger. `scores` is `(batch, n, n + 1)` with the root first, and `weights` say how much each
    word's loss counts. Padding has `NO_HEAD` and scores -inf.
    """
    for sentence in np.logical_or.reduce(crossing, axis=1).nonzero()[0].tolist():
        own, words = heads[sentence], crossing[sentence].nonzero()[0]
        arguments = scores[sentence, :, 1:], weights[sentence], costs[sentence].tolist()
        while len(words) and (move := _cheapest_move(own, words, *arguments)):
            own[move[0]] = move[1]
            words = crossing_arcs(own[None])[0].nonzero()[0]


def passes_strangers(heads: Sequence[int], word: int) -> bool:
    """Whether a word between this one and its head is not below that head."""
    head = heads[word]
    low, high = (word, head) if word < head else (head, word)
    if head == NO_HEAD:
        return False
    for above in heads[low + 1 : high]:
        # From a word that stays within the arc, the way up is that of another word within it.
        if not low <= above <= high:
            while above != head and above != NO_HEAD:
                above = heads[above]
            if above == NO_HEAD:
                return True
    return False


def _cheapest_move(
    heads: Ints, words: Ints, scores: Floats, weights: Floats, costs: list[float]
) -> tuple[int, int] | None:
    """One of `words` and a new head for it, whose arc crosses none and closes no cycle."""
    words = words[heads[words] != NO_HEAD]
    listed = heads.tolist()
    gapped = [word for word in words.tolist() if passes_strangers(listed, word)]
    losses = (scores[words, heads[words], None] - scores[words]) * weights[words, None]
    rows, targets = (losses < max(map(costs.__getitem__, gapped), default=0)).nonzero()
    moves = zip(losses[rows, targets].tolist(), words[rows].tolist(), targets.tolist(), strict=True)
    for loss, word, head in sorted(moves):
        if head != listed[word] and _fits(listed, word, head):
            moved = [*listed[:word], head, *listed[word + 1 :]]
            if loss < sum(costs[other] for other in gapped if not passes_strangers(moved, other)):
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
