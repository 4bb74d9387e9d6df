# cython: boundscheck=False, wraparound=False
"""How probable each span is, among all sets of spans that do not cross (inside and outside).

As in `cky`, each stretch of words is split into a first part, which is a word or a span of the set,
and a rest.
"""

from typing import NamedTuple

import cython
import numpy as np
from cython.cimports.libc.math import exp, log

from ..arrays import Floats, Lengths, bounded, checked_lengths


class SpanMarginals(NamedTuple):
    probabilities: Floats
    """Each span's probability by `[sentence, start, end]`, with 0 where there is no span."""
    log_totals: Floats
    """For each sentence, the logarithm of the sum of all sets' weights."""


def span_marginals(scores: Floats, lengths: Lengths, lowest: float = -np.inf) -> SpanMarginals:
    """Return each span's probability, if a set's weight is the exponential of its summed scores.

    scores: `(batch, n + 1, n + 1)` as `[sentence, start, end]`. Only spans of two or more words
        within the sentence count. Any values will do.
    lengths: `(batch,)`, each at least 1.
    lowest: Spans that score less are in no set. Each was less probable than `exp(lowest)`.
    """
    sizes: cython.Py_ssize_t[::1] = np.ascontiguousarray(checked_lengths(scores, lengths, 1, 1))
    finite: cython.double[:, :, ::1] = np.asarray(bounded(scores), np.float64)
    found = SpanMarginals(np.zeros(scores.shape), np.empty(len(scores)))
    probabilities: cython.double[:, :, ::1] = found.probabilities
    log_totals: cython.double[::1] = found.log_totals
    chart: _SumChart = _SumChart(scores.shape[1])
    with cython.nogil:
        for sentence in range(sizes.shape[0]):
            log_totals[sentence] = chart.inside(finite[sentence], sizes[sentence], lowest)
            chart.outside(probabilities[sentence], sizes[sentence])
    return found


@cython.final
@cython.cclass
class _SumChart:
    """The summed weights of all sets of spans in each stretch of one sentence at a time."""

    # By `[end, start]`, the log-weights of a stretch: without a span over all of it, as a span,
    # and as a rest, which is either. Then how probable it is as a first part, and as a rest.
    belows: cython.double[:, ::1]
    firsts: cython.double[:, ::1]
    rests: cython.double[:, ::1]
    first_uses: cython.double[:, ::1]
    rest_uses: cython.double[::1]
    # For each start, the ends of its possible first parts, and their number.
    ends: cython.Py_ssize_t[:, ::1]
    n_ends: cython.Py_ssize_t[::1]
    # For each end, the start of the longest stretch that matters.
    earliest: cython.Py_ssize_t[::1]

    def __init__(self, n_fenceposts: int) -> None:
        # Slicing a typed view is far quicker than making one from an array.
        reals: cython.double[:, :, ::1] = np.empty((5, n_fenceposts, n_fenceposts))
        self.belows, self.firsts, self.rests = reals[0], reals[1], reals[2]
        self.first_uses, self.rest_uses = reals[3], reals[4, 0]
        places: cython.Py_ssize_t[:, ::1] = np.empty((n_fenceposts + 2, n_fenceposts), np.intp)
        self.n_ends, self.earliest, self.ends = places[0], places[1], places[2:]

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def inside(
        self, scores: cython.double[:, ::1], n: cython.Py_ssize_t, lowest: cython.double
    ) -> cython.double:
        for end in range(1, n + 1):
            self.firsts[end, end - 1] = self.rests[end, end - 1] = self.first_uses[end, end - 1] = 0
            self.ends[end - 1, 0], self.n_ends[end - 1] = end, 1
            earliest: cython.Py_ssize_t = 0
            while end < n and earliest < end - 1 and scores[earliest, end] < lowest:
                earliest += 1
            self.earliest[end] = earliest
            for start in range(end - 2, earliest - 1, -1):
                below, own = self.sum_splits(start, end), scores[start, end]
                self.belows[end, start] = self.rests[end, start] = below
                if own >= lowest:
                    self.firsts[end, start], self.first_uses[end, start] = below + own, 0
                    self.rests[end, start] += max(own, 0.0) + log(1 + exp(min(own, -own)))
                    self.ends[start, self.n_ends[start]] = end
                    self.n_ends[start] += 1
        return self.rests[n, 0]

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def sum_splits(self, start: cython.Py_ssize_t, end: cython.Py_ssize_t) -> cython.double:
        peak = self.rests[end, start + 1]
        total: cython.double = 1
        # A split that is 20 below the best would not show in single precision.
        for number in range(1, self.n_ends[start]):
            split = self.ends[start, number]
            weight = self.firsts[split, start] + self.rests[end, split]
            if weight > peak:
                peak, total = weight, total * exp(peak - weight) + 1
            elif weight > peak - 20:
                total += exp(weight - peak)
        return peak if total == 1 else peak + log(total)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def outside(self, probabilities: cython.double[:, ::1], n: cython.Py_ssize_t) -> cython.void:
        for end in range(n, 1, -1):
            for start in range(self.earliest[end], end):
                self.rest_uses[start] = end == n and start == 0
            for start in range(self.earliest[end], end - 1):
                uses = self.rest_uses[start]
                if self.ends[start, self.n_ends[start] - 1] == end:
                    self.n_ends[start] -= 1
                    is_span = exp(self.firsts[end, start] - self.rests[end, start])
                    probabilities[start, end] = self.first_uses[end, start] + uses * is_span
                    uses += self.first_uses[end, start]
                # Most stretches are so improbable that single precision would not show them.
                for number in range(self.n_ends[start] if uses > 1e-9 else 0):
                    split = self.ends[start, number]
                    weight = self.firsts[split, start] + self.rests[end, split]
                    share = uses * exp(weight - self.belows[end, start])
                    self.first_uses[split, start] += share
                    self.rest_uses[split] += share
