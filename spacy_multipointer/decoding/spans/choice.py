# cython: boundscheck=False, wraparound=False
"""Choosing the spans that are phrases, by their own scores and by a pointer's arcs."""

from typing import NamedTuple

import cython
import numpy as np

from ..arrays import Flags, Floats, Ints
from ..search.cky import best_spans
from ..search.inside_outside import span_marginals

__all__ = ["ChosenSpans", "choose_spans"]

# A span is worth having if it is more probable than this.
_THRESHOLD = 0.4
# Leaving out the spans that score less makes the search about linear in a sentence's length.
_LOWEST_SCORE = -6.0


class ChosenSpans(NamedTuple):
    """Spans of a group's sentences, single words included, parents first."""

    sentences: Ints
    starts: Ints
    ends: Ints
    probabilities: Floats


def choose_spans(scores: Floats, arcs: Floats, counted: Flags, lengths: Ints) -> ChosenSpans:
    """Return the spans that do not cross and have the most probability above a threshold.

    scores: `(batch, n + 1, n + 1)` as `[sentence, start, end]`.
    arcs: `(batch, n, n)`, the probability of each head for each word.
    counted: `(batch, n)`, false for punctuation, whose heads say little.
    """
    scores = _less_stray_arcs(scores, arcs, counted, lengths)
    probabilities = span_marginals(scores, lengths, _LOWEST_SCORE).probabilities
    sentences, starts, ends = best_spans(probabilities - _THRESHOLD, lengths)
    found = np.where(ends - starts == 1, 1.0, probabilities[sentences, starts, ends])
    return ChosenSpans(sentences, starts, ends, found)


def _less_stray_arcs(scores: Floats, arcs: Floats, counted: Flags, lengths: Ints) -> Floats:
    """Lower each span's score by the expected number of arcs that a phrase would not have."""
    lowered = np.array(scores, np.float64, order="C")
    spans: cython.double[:, :, ::1] = lowered
    shares: cython.double[:, :, ::1] = np.ascontiguousarray(arcs, np.float64)
    counts: cython.uchar[:, ::1] = np.ascontiguousarray(counted, np.uint8)
    sizes: cython.Py_ssize_t[::1] = np.ascontiguousarray(lengths, np.intp)
    # For each fencepost and word, these sum the word's heads and its dependents before the post.
    heads: cython.double[:, ::1] = np.zeros(scores.shape[1:])
    dependents: cython.double[:, ::1] = np.zeros(scores.shape[1:])
    lowest: cython.double = _LOWEST_SCORE
    with cython.nogil:
        for row in range(sizes.shape[0]):
            n = sizes[row]
            for place in range(n):
                for word in range(n):
                    up, down = shares[row, word, place], shares[row, place, word]
                    heads[place + 1, word] = heads[place, word] + up * counts[row, word]
                    dependents[place + 1, word] = (
                        dependents[place, word] + down * counts[row, place]
                    )
            for start in range(n):
                for end in range(start + 2, n + 1):
                    score = spans[row, start, end]
                    if score < lowest:
                        continue
                    # Only a phrase's head attaches outside it, or has dependents outside it.
                    entering: cython.double = 0
                    leaving: cython.double = 0
                    for word in range(start, end):
                        stays = heads[end, word] - heads[start, word]
                        inner = dependents[end, word] - dependents[start, word]
                        entering += stays * (dependents[n, word] - inner)
                        leaving += counts[row, word] - stays
                    spans[row, start, end] = score - entering - max(leaving - 1, 0.0)
    return lowered
