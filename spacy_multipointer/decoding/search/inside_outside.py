# cython: boundscheck=False, wraparound=False, initializedcheck=False, cdivision=True
"""How probable each span is, among all sets of spans that do not cross (inside and outside).

As in `cky`, each stretch of words is split into a first part, which is a word or a span of the set,
and a rest. A weight is a factor times the exponential of a shift. Most shifts are 0, so that
weights add up without logarithms, and yet never overflow.
"""

from typing import NamedTuple

import cython
import numpy as np
from cython.cimports.libc.math import exp, log

from ..arrays import LIMIT, Floats, Lengths, checked_lengths

# Beyond these, a score goes into a weight's shift, and so does a factor.
_PLAIN_SCORE = cython.declare(cython.double, 30.0)
_PLAIN_FACTOR = cython.declare(cython.double, 1e100)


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
    sizes: cython.Py_ssize_t[::1] = checked_lengths(scores, lengths, 1, 1)
    own: cython.double[:, :, ::1] = np.ascontiguousarray(scores, np.float64)
    found = SpanMarginals(np.zeros(scores.shape), np.empty(len(scores)))
    probabilities: cython.double[:, :, ::1] = found.probabilities
    log_totals: cython.double[::1] = found.log_totals
    chart: _SumChart = _SumChart(scores.shape[1], lowest)
    with cython.nogil:
        for sentence in range(sizes.shape[0]):
            log_totals[sentence] = chart.inside(own[sentence], sizes[sentence])
            chart.outside(probabilities[sentence], sizes[sentence])
    return found


@cython.final
@cython.cclass
class _SumChart:
    """The summed weights of all sets of spans in each stretch of one sentence at a time."""

    lowest: cython.double
    highest: cython.double
    # By `[end, start]`, the factor and the shift of a stretch: without a span over all of it, as a
    # span, and as a rest, which is either.
    belows: cython.double[:, :, ::1]
    firsts: cython.double[:, :, ::1]
    rests: cython.double[:, :, ::1]
    # How probable a stretch is as a first part, and as a rest.
    first_uses: cython.double[:, :]
    rest_uses: cython.double[:]
    # For each start, the ends of its possible first parts, and their number.
    ends: cython.Py_ssize_t[:, ::1]
    n_ends: cython.Py_ssize_t[::1]
    # For each end, the start of the longest stretch that matters.
    earliest: cython.Py_ssize_t[::1]

    def __init__(self, n_fenceposts: int, lowest: float) -> None:
        self.lowest, self.highest = max(lowest, -LIMIT), LIMIT
        # Slicing a typed view is far quicker than making one from an array.
        reals: cython.double[:, :, :, ::1] = np.empty((4, n_fenceposts, n_fenceposts, 2))
        self.belows, self.firsts, self.rests = reals[0], reals[1], reals[2]
        self.first_uses, self.rest_uses = reals[3, :, :, 0], reals[3, 0, :, 1]
        places: cython.Py_ssize_t[:, ::1] = np.empty((n_fenceposts + 2, n_fenceposts), np.intp)
        self.n_ends, self.earliest, self.ends = places[0], places[1], places[2:]

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def inside(self, scores: cython.double[:, ::1], n: cython.Py_ssize_t) -> cython.double:
        for end in range(1, n + 1):
            self.firsts[end, end - 1, 0] = self.rests[end, end - 1, 0] = 1
            self.firsts[end, end - 1, 1] = self.rests[end, end - 1, 1] = 0
            self.first_uses[end, end - 1] = 0
            self.ends[end - 1, 0], self.n_ends[end - 1] = end, 1
            earliest: cython.Py_ssize_t = 0
            while end < n and earliest < end - 1 and not scores[earliest, end] >= self.lowest:
                earliest += 1
            self.earliest[end] = earliest
            for start in range(end - 2, earliest - 1, -1):
                self.sum_splits(start, end)
                if scores[start, end] >= self.lowest:
                    self.add_span(start, end, min(scores[start, end], self.highest))
        return log(self.rests[n, 0, 0]) + self.rests[n, 0, 1]

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def sum_splits(self, start: cython.Py_ssize_t, end: cython.Py_ssize_t) -> cython.void:
        total: cython.double = self.rests[end, start + 1, 0]
        shift: cython.double = self.rests[end, start + 1, 1]
        for number in range(1, self.n_ends[start]):
            split = self.ends[start, number]
            factor = self.firsts[split, start, 0] * self.rests[end, split, 0]
            own = self.firsts[split, start, 1] + self.rests[end, split, 1]
            if own > shift:
                total, shift = _scaled(total, shift - own), own
            total += _scaled(factor, own - shift)
        if not 1 <= total < _PLAIN_FACTOR:
            total, shift = 1, shift + log(total)
        self.belows[end, start, 0] = self.rests[end, start, 0] = total
        self.belows[end, start, 1] = self.rests[end, start, 1] = shift

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def add_span(
        self, start: cython.Py_ssize_t, end: cython.Py_ssize_t, score: cython.double
    ) -> cython.void:
        factor, shift = self.belows[end, start, 0], self.belows[end, start, 1]
        own: cython.double = 0 if -_PLAIN_SCORE < score < _PLAIN_SCORE else score
        weight, raised = _scaled(factor, score - own), max(own, 0.0)
        self.firsts[end, start, 0], self.firsts[end, start, 1] = weight, shift + own
        self.first_uses[end, start] = 0
        self.rests[end, start, 0] = _scaled(factor, -raised) + _scaled(weight, own - raised)
        self.rests[end, start, 1] = shift + raised
        self.ends[start, self.n_ends[start]] = end
        self.n_ends[start] += 1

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
                    is_span = _scaled(
                        self.firsts[end, start, 0] / self.rests[end, start, 0],
                        self.firsts[end, start, 1] - self.rests[end, start, 1],
                    )
                    probabilities[start, end] = self.first_uses[end, start] + uses * is_span
                    uses += self.first_uses[end, start]
                # Most stretches are so improbable that single precision would not show them.
                if uses > 1e-9:
                    self.share_out(start, end, uses / self.belows[end, start, 0])

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def share_out(
        self, start: cython.Py_ssize_t, end: cython.Py_ssize_t, scale: cython.double
    ) -> cython.void:
        for number in range(self.n_ends[start]):
            split = self.ends[start, number]
            factor = self.firsts[split, start, 0] * self.rests[end, split, 0]
            shift = self.firsts[split, start, 1] + self.rests[end, split, 1]
            share = _scaled(scale * factor, shift - self.belows[end, start, 1])
            self.first_uses[split, start] += share
            self.rest_uses[split] += share


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _scaled(factor: cython.double, shift: cython.double) -> cython.double:
    return factor * exp(shift) if shift else factor
