"""Undoing the crossings of arcs that the scores barely prefer.

Each word's head is predicted on its own, so one uncertain choice can tear a phrase apart.
"""

from collections.abc import Sequence

import numpy as np

from ...trees import NO_HEAD
from ..arrays import Flags, Floats, Ints, crossing_arcs


def uncross_arcs(
    heads: Ints, crossing: Flags, scores: Floats, weights: Floats, costs: Floats
) -> None:
    """Change `(batch, n)` heads in place, a word at a time, where that saves more than it loses.

    `crossing` marks the arcs that cross, and `costs` says what each costs if it is
    non-projective. `scores` is `(batch, n, n + 1)` with the root first, and `weights` say how much
    each word's loss counts. Padding has `NO_HEAD` and scores -inf.
    """
    for sentence in np.logical_or.reduce(crossing, axis=1).nonzero()[0].tolist():
        own, words = heads[sentence], crossing[sentence].nonzero()[0]
        arguments = scores[sentence, :, 1:], weights[sentence], costs[sentence].tolist()
        while len(words) and (move := _cheapest_move(own, words, *arguments)):
            own[move[0]] = move[1]
            words = crossing_arcs(own[None])[0].nonzero()[0]


def is_non_projective(heads: Sequence[int], word: int) -> bool:
    """Return whether a word between this one and its head is not below that head."""
    head = heads[word]
    low, high = (word, head) if word < head else (head, word)
    if head == NO_HEAD:
        return False
    for above in heads[low + 1 : high]:
        # A word whose head is within the arc needs no check, since that head gets one.
        if not low <= above <= high and not _is_below(heads, above, head):
            return True
    return False


def _cheapest_move(
    heads: Ints, words: Ints, scores: Floats, weights: Floats, costs: list[float]
) -> tuple[int, int] | None:
    """Return one of `words` and a new head for it, whose arc crosses none and makes no cycle."""
    words = words[heads[words] != NO_HEAD]
    listed = heads.tolist()
    gapped = [word for word in words.tolist() if is_non_projective(listed, word)]
    losses = (scores[words, heads[words], None] - scores[words]) * weights[words, None]
    is_cheap = losses < max(map(costs.__getitem__, gapped), default=0)
    rows, targets = (is_cheap & _would_cross_nothing(heads, words)).nonzero()
    moves = zip(losses[rows, targets].tolist(), words[rows].tolist(), targets.tolist(), strict=True)
    for loss, word, head in sorted(moves):
        if not _is_below(listed, head, word):
            moved = [*listed[:word], head, *listed[word + 1 :]]
            if loss < sum(costs[other] for other in gapped if not is_non_projective(moved, other)):
                return word, head
    return None


def _would_cross_nothing(heads: Ints, words: Ints) -> Flags:
    """Return `(words, n)` flags of whether an arc from the word to each place would cross none."""
    places, word = np.arange(len(heads)), words[:, None]
    # Find the first and last word that each word has an arc with. Roots write to the spare place.
    first, last = np.append(heads, 0), np.append(heads, 0)
    np.minimum.at(first, heads, places)
    np.maximum.at(last, heads, places)
    first, last = first[:-1], last[:-1]
    rightward = np.where(first < word, len(heads), last) * (places > word)
    leftward = np.where(places < word, np.where(last > word, -1, first), len(heads))
    fits = np.ones(rightward.shape, bool)
    fits[:, 1:] = np.maximum.accumulate(rightward[:, :-1], axis=1) <= places[1:]
    fits[:, :-1] &= np.minimum.accumulate(leftward[:, :0:-1], axis=1)[:, ::-1] >= places[:-1]
    return fits


def _is_below(heads: Sequence[int], word: int, ancestor: int) -> bool:
    while word not in (ancestor, NO_HEAD):
        word = heads[word]
    return word == ancestor
