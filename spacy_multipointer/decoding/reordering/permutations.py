"""Decoding word orders from a pointer's scores, such that each word gets a position of its own."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from ..arrays import Flags, Floats, Ints, Lengths, bounded, checked_lengths
from ..scores import ArcScores
from ..search.beam import beam_search, check_beam_size


class PermutationDecoder(Protocol):
    """A search for each sentence's order, whose result does not depend on the rest of the batch."""

    def __call__(self, scores: Floats, lengths: Lengths) -> Ints:
        """Find permutations, whatever the scores are, and leave the scores as they are.

        scores: `(batch, n, n)` log-probabilities `[sentence, word, position]`. Padding is ignored.
        lengths: `(batch,)`, each at least 1.
        RETURNS: `(batch, n)` positions from 0, with -1 for padding.
        """
        ...


@dataclass(frozen=True)
class BeamPermutationDecoder:
    """Searches from left to right with `beam_size` partial permutations. A beam of 1 is greedy."""

    beam_size: int = 10

    def __post_init__(self) -> None:
        check_beam_size(self.beam_size)

    def __call__(self, scores: Floats, lengths: Lengths) -> Ints:
        sizes = checked_lengths(scores, lengths, 0, 0)
        taken = _TakenPositions(*scores.shape[:2])
        return beam_search(bounded(scores, sizes), sizes, taken, self.beam_size)


@dataclass(frozen=True)
class ExactPermutationDecoder:
    """Finds the permutation with the highest sum of scores, by linear assignment if needed."""

    def __call__(self, scores: Floats, lengths: Lengths) -> Ints:
        sizes = checked_lengths(scores, lengths, 0, 0)
        if not len(sizes):
            return np.empty(scores.shape[:2], dtype=np.intp)
        finite = bounded(scores, sizes)
        words = np.arange(scores.shape[1])
        is_word = words < sizes[:, None]
        positions = np.where(is_word, finite.argmax(axis=2), words)
        contested = (np.sort(positions, axis=1) != words).any(axis=1)
        for sentence in contested.nonzero()[0].tolist():
            size = sizes.item(sentence)
            positions[sentence, :size] = _best_assignment(finite[sentence, :size, :size])
        return np.where(is_word, positions, -1)


def find_order(
    scores: ArcScores, n_words: int, search: PermutationDecoder, *, successors: bool
) -> tuple[Ints, Ints]:
    """Return what each word points at, and its new position, both counted within its sentence."""
    targets, positions = np.empty((2, n_words), np.int64)
    for group, logs in zip(scores.groups, scores.log_probabilities(), strict=True):
        arcs = logs[:, :, 1:]
        found = search(arcs, group.lengths)
        targets[group.rows] = found[group.mask]
        if successors:
            for row, n in enumerate(group.lengths.tolist()):
                found[row, :n] = follow_successors(found[row, :n], arcs[row, :n, :n])
        positions[group.rows] = found[group.mask]
    return targets, positions


def to_successors(positions: Sequence[int]) -> Ints:
    """Return each word's successor in this order, where the first word follows the last."""
    places = np.asarray(positions)
    return np.argsort(places)[(places + 1) % len(places)]


def follow_successors(successors: Ints, scores: Floats) -> Ints:
    """Return the positions on the tour from word 0, given successors and `(n, n)` scores.

    The successors are distinct, but may form several cycles. Finding the best single cycle is the
    travelling salesman problem, so each other cycle is spliced into the tour where that loses
    least (Karp's patching).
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


class _TakenPositions:
    """The constraint for `beam_search` that no two words take the same position."""

    def __init__(self, batch: int, n: int) -> None:
        self.taken: Flags = np.zeros((batch, n), dtype=bool)

    def forbidden(self, word: int) -> Flags:
        return self.taken

    def advance(self, word: int, survivors: Ints, choices: Ints) -> None:
        self.taken = self.taken[survivors]
        self.taken[np.arange(len(choices)), choices] = True


def _best_assignment(scores: Floats) -> Ints:
    # SciPy's optimizers are slow to import, and only the reorderer needs them.
    from scipy.optimize import linear_sum_assignment

    return linear_sum_assignment(scores, maximize=True)[1]
