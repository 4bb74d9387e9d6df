# cython: boundscheck=False, wraparound=False
"""Choosing the head word of each span, and a label that fits it."""

from collections.abc import Callable
from typing import Any, NamedTuple

import cython
import numpy as np
from cython.cimports.libc.math import exp, log

from ..arrays import Floats, Ints
from ..confidence import TINY

__all__ = ["Fitting", "choose_heads"]


class Fitting(NamedTuple):
    """What is needed to give each span a label that suits the tag of its head word."""

    costs: Floats
    """The cost of each label over a head with each tag, as `(tags, labels)`."""
    tags: Ints
    labels: Ints
    """Each span's label, which is changed in place, as its probability is."""
    probabilities: Floats
    logits: Callable[[int], tuple[int, Floats]]
    """Returns the first label that a span can have, and the logits from that one on."""


def choose_heads(
    starts: Ints, ends: Ints, stays: Floats, arcs: Floats, offsets: Ints, fitting: Fitting | None
) -> Ints:
    """Return each span's head word: that of the child that most probably attaches outside it.

    Parents come before their children, and each word has a span. The probability that a word has a
    certain head is `arcs[offsets[word] + head]`. A displaced child attaches outside too, so each
    is weighted by its probability of staying. Where the label does not fit that head, the two are
    chosen together.
    """
    found = np.array(starts, np.int64)
    heads: cython.longlong[::1] = found
    own_starts: cython.longlong[::1] = starts
    own_ends: cython.longlong[::1] = ends
    own_stays: cython.double[::1] = stays
    own_arcs: cython.float[::1] = arcs
    own_offsets: cython.longlong[::1] = offsets
    costs: cython.float[:, ::1]
    tags: cython.longlong[::1]
    labels: cython.longlong[::1]
    if fitting is not None:
        costs, tags, labels = fitting.costs, fitting.tags, fitting.labels
    # The spans that have no parent yet, with the leftmost on top, and how well each would head one.
    waiting: cython.longlong[::1] = np.empty(len(found), np.int64)
    fits: cython.double[::1] = np.empty(len(found))
    top: cython.Py_ssize_t = 0
    span: cython.Py_ssize_t
    for span in range(heads.shape[0] - 1, -1, -1):
        bottom = top
        best: cython.double = -1
        while bottom and own_starts[waiting[bottom - 1]] < own_ends[span]:
            bottom -= 1
            word = heads[waiting[bottom]]
            outside: cython.double = 1
            for head in range(own_starts[span], own_ends[span]):
                outside -= float(own_arcs[own_offsets[word] + head])
            fits[bottom] = outside * own_stays[waiting[bottom]]
            if fits[bottom] > best:
                best, heads[span] = fits[bottom], word
        if fitting is not None and costs[tags[heads[span]], labels[span]] > 0:
            words = [heads[waiting[place]] for place in range(bottom, top)] or [heads[span]]
            shares = [fits[place] for place in range(bottom, top)] or [1.0]
            heads[span] = _refit(span, words, shares, fitting)
        waiting[bottom], top = span, bottom + 1
    return found


@cython.cfunc
def _refit(span: int, words: list[int], shares: list[float], fitting: Any) -> int:
    """Return the best of a span's possible head words, and set the label that goes with it."""
    first: cython.longlong
    logits: cython.float[:]
    first, logits = fitting.logits(span)
    costs: cython.float[:, ::1] = fitting.costs
    best: cython.double = -np.inf
    head, label = words[0], 0
    for word, share in zip(words, shares, strict=True):
        tag: cython.longlong = fitting.tags[word]
        fit: cython.double = log(max(share, TINY))
        for own in range(logits.shape[0]):
            if (score := fit + float(logits[own]) - float(costs[tag, first + own])) > best:
                best, head, label = score, word, own
    tag = fitting.tags[head]
    peak = float(logits[label]) - float(costs[tag, first + label])
    total: cython.double = 0
    for own in range(logits.shape[0]):
        total += exp(float(logits[own]) - float(costs[tag, first + own]) - peak)
    fitting.labels[span], fitting.probabilities[span] = first + label, 1 / total
    return head
