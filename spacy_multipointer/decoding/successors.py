"""An order of words as each word's successor, where the last word is followed by the first."""

from collections.abc import Sequence

import numpy as np

from .arrays import Floats, Ints, bounded


def to_successors(positions: Sequence[int]) -> Ints:
    places = np.asarray(positions)
    return np.argsort(places)[(places + 1) % len(places)]


def follow_successors(successors: Ints, scores: Floats) -> Ints:
    """The positions on the tour from word 0, given distinct successors and their `(n, n)` scores.

    The successors may form several cycles, and the best single one is a travelling salesman's
    problem. So others are spliced into the tour, each where that loses least (Karp's patching).
    """
    following = successors.tolist()
    while len(tour := _tour(following)) < len(following):
        finite, nexts = bounded(scores[None])[0].astype(np.float64), np.array(following)
        inside = np.array(tour)[:, None]
        outside = np.setdiff1d(np.arange(len(following)), tour)
        gains = finite[inside, nexts[outside]] + finite[outside, nexts[inside]]
        gains -= finite[inside, nexts[inside]] + finite[outside, nexts[outside]]
        row, column = divmod(int(gains.argmax()), len(outside))
        one, other = tour[row], outside[column]
        following[one], following[other] = following[other], following[one]
    return np.argsort(tour)


def _tour(following: Sequence[int]) -> list[int]:
    tour = [0]
    while word := following[tour[-1]]:
        tour.append(word)
    return tour
