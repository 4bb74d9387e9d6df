# cython: boundscheck=False, wraparound=False, initializedcheck=False
"""The best set of spans that do not cross (CKY).

Each stretch of words is split into a first part and a rest. The first part is a word, or a span
with a positive score. Such spans are few, so most stretches and splits are never looked at.
"""

from typing import NamedTuple

import cython
import numpy as np

from ..arrays import LIMIT, Floats, Ints, Lengths, checked_lengths


class Spans(NamedTuple):
    """Slices of the sentences' words, with parents before their children and from left to right."""

    sentences: Ints
    starts: Ints
    ends: Ints


def best_spans(scores: Floats, lengths: Lengths, cost: float = 0) -> Spans:
    """Return each sentence's spans with the highest sum of scores, and all its single words.

    scores: `(batch, n + 1, n + 1)` as `[sentence, start, end]`. Only spans of two or more words
        within the sentence count. Any values will do.
    lengths: `(batch,)`, each at least 1.
    cost: What is taken from the score of each span.
    """
    sizes: cython.Py_ssize_t[::1] = checked_lengths(scores, lengths, 1, 1)
    gains: cython.double[:, :, ::1] = np.ascontiguousarray(scores, np.float64)
    found = np.empty((3, 2 * scores.shape[0] * scores.shape[1]), np.intp)
    chart: _MaxChart = _MaxChart(scores.shape[1], found, cost)
    with cython.nogil:
        for sentence in range(sizes.shape[0]):
            chart.fill(gains[sentence], sizes[sentence])
            chart.collect(gains[sentence], sentence, sizes[sentence])
    return Spans(found[0, : chart.n_found], found[1, : chart.n_found], found[2, : chart.n_found])


@cython.final
@cython.cclass
class _MaxChart:
    """The best sum of scores within each stretch of one sentence at a time."""

    cost: cython.double
    highest: cython.double
    # By `[end, start]`: a stretch's best sum, and the end of its first part.
    totals: cython.double[:, ::1]
    splits: cython.Py_ssize_t[:, ::1]
    # For each start, the ends of its possible first parts so far, and their number.
    ends: cython.Py_ssize_t[:, ::1]
    n_ends: cython.Py_ssize_t[::1]
    pending: cython.Py_ssize_t[::1]
    found: cython.Py_ssize_t[:, ::1]
    n_found: cython.Py_ssize_t

    def __init__(self, n_fenceposts: int, found: Ints, cost: float) -> None:
        self.cost, self.highest = cost, LIMIT
        self.totals = np.empty((n_fenceposts, n_fenceposts))
        places: cython.Py_ssize_t[:, :, ::1] = np.empty((3, n_fenceposts, n_fenceposts), np.intp)
        self.splits, self.ends = places[0], places[1]
        self.n_ends, self.pending = places[2, 0], places[2, 1]
        self.found, self.n_found = found, 0

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def fill(self, gains: cython.double[:, ::1], n: cython.Py_ssize_t) -> cython.void:
        for end in range(1, n + 1):
            self.totals[end, end - 1], self.ends[end - 1, 0], self.n_ends[end - 1] = 0, end, 1
            earliest: cython.Py_ssize_t = 0
            while end < n and earliest < end - 1 and not gains[earliest, end] > self.cost:
                earliest += 1
            for start in range(end - 2, earliest - 1, -1):
                best: cython.double = -1
                for number in range(self.n_ends[start]):
                    split = self.ends[start, number]
                    total = self.totals[split, start] + self.totals[end, split]
                    if total > best:
                        best, self.splits[end, start] = total, split
                if gains[start, end] > self.cost:
                    best += min(gains[start, end], self.highest) - self.cost
                    self.ends[start, self.n_ends[start]] = end
                    self.n_ends[start] += 1
                self.totals[end, start] = best

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def collect(
        self, gains: cython.double[:, ::1], sentence: cython.Py_ssize_t, n: cython.Py_ssize_t
    ) -> cython.void:
        """Add the best spans to `found`. `pending` stacks the ends of the open stretches."""
        start: cython.Py_ssize_t = 0
        top: cython.Py_ssize_t = 0
        self.pending[0] = n
        while top >= 0:
            end = self.pending[top]
            if end == start + 1 or gains[start, end] > self.cost:
                self.found[0, self.n_found] = sentence
                self.found[1, self.n_found], self.found[2, self.n_found] = start, end
                self.n_found += 1
            if end == start + 1:
                start, top = end, top - 1
            else:
                top += 1
                self.pending[top] = self.splits[end, start]
