# cython: boundscheck=False, wraparound=False, initializedcheck=False
"""Choosing the spans that are phrases, by their own scores and by a pointer's arcs."""

from itertools import pairwise
from typing import NamedTuple

import cython
import numpy as np

from ..arrays import Flags, Floats, Ints
from ..search.cky import best_spans
from ..search.inside_outside import span_marginals

__all__ = ["SPAN_COLUMNS", "ChosenSpans", "choose_spans", "find_doubles", "less_stray_arcs"]

# These columns label spans of several words, and single words, whose chain can be empty.
SPAN_COLUMNS = ("phrases", "word_phrases")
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
    scores = less_stray_arcs(scores, arcs, counted, lengths)
    probabilities = span_marginals(scores, lengths, _LOWEST_SCORE).probabilities
    sentences, starts, ends = best_spans(probabilities, lengths, _THRESHOLD)
    found = np.where(ends - starts == 1, 1.0, probabilities[sentences, starts, ends])
    return ChosenSpans(sentences, starts, ends, found)


def find_doubles(
    starts: Ints, ends: Ints, chains: list[str], probabilities: Floats, is_punctuation: Flags
) -> list[int]:
    """Return the less probable of any two spans that are alike but for their punctuation.

    Such spans do not cross, so the search can choose both, although they stand for one phrase. The
    spans come with parents before their children.
    """
    own_starts: cython.longlong[:] = starts
    own_ends: cython.longlong[:] = ends
    is_mark: cython.uchar[::1] = is_punctuation.view(np.uint8)
    runs: list[list[int]] = []
    previous: cython.Py_ssize_t = -1
    old_start: cython.longlong = -1
    old_end: cython.longlong = -1
    for span in range(own_starts.shape[0]):
        start, end = own_starts[span], own_ends[span]
        while start < end and is_mark[start]:
            start += 1
        while start < end and is_mark[end - 1]:
            end -= 1
        if start == end:
            continue
        if start == old_start and end == old_end:
            if not runs or runs[len(runs) - 1].count(previous) == 0:
                runs.append([previous])
            runs[len(runs) - 1].append(span)
        previous, old_start, old_end = span, start, end
    doubles = []
    for run in runs:
        for likelier, other in pairwise(sorted(run, key=probabilities.item, reverse=True)):
            # Each single word needs its span, and has a probability of 1.
            if chains[likelier] == chains[other] and ends[other] - starts[other] > 1:
                doubles.append(other)
    return doubles


def less_stray_arcs(scores: Floats, arcs: Floats, counted: Flags, lengths: Ints) -> Floats:
    """Lower each span's score by the expected number of arcs that a phrase would not have."""
    lowered = np.array(scores, np.float64, order="C")
    spans: cython.double[:, :, ::1] = lowered
    shares: cython.double[:, :, ::1] = np.ascontiguousarray(arcs, np.float64)
    counts: cython.uchar[:, ::1] = np.ascontiguousarray(counted, np.uint8)
    sizes: cython.Py_ssize_t[::1] = np.ascontiguousarray(lengths, np.intp)
    # These sum a word's heads before a fencepost by `[word, post]`, and its dependents by `[post,
    # word]`, so that all three tables are read in their order.
    sums: cython.double[:, :, ::1] = np.zeros((2, spans.shape[1], spans.shape[2]))
    heads, dependents = sums[0], sums[1]
    lowest: cython.double = _LOWEST_SCORE
    with cython.nogil:
        for row in range(sizes.shape[0]):
            n = sizes[row]
            for word in range(n):
                weight: cython.double = counts[row, word]
                total: cython.double = 0
                for head in range(n):
                    share = weight * shares[row, word, head]
                    total += share
                    heads[word, head + 1] = total
                    dependents[word + 1, head] = dependents[word, head] + share
            for start in range(n):
                for end in range(start + 2, n + 1):
                    score = spans[row, start, end]
                    if score < lowest:
                        continue
                    # Only a phrase's head attaches outside it, or has dependents outside it.
                    entering: cython.double = 0
                    leaving: cython.double = 0
                    for word in range(start, end):
                        stays = heads[word, end] - heads[word, start]
                        inner = dependents[end, word] - dependents[start, word]
                        entering += stays * (dependents[n, word] - inner)
                        leaving += counts[row, word] - stays
                    spans[row, start, end] = score - entering - max(leaving - 1, 0.0)
    return lowered
