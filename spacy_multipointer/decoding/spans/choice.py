# cython: boundscheck=False, wraparound=False, initializedcheck=False
"""Choosing the spans that are phrases, by their own scores and by a pointer's arcs."""

from itertools import pairwise
from typing import NamedTuple

import cython
import numpy as np

from ..arrays import Flags, Floats, Ints
from ..search.cky import Spans, best_spans
from ..search.inside_outside import span_marginals

__all__ = ["SPAN_COLUMNS", "ChosenSpans", "choose_spans", "find_doubles", "less_stray_arcs"]

# These columns label spans of several words, and single words, whose chain can be empty.
SPAN_COLUMNS = ("phrases", "word_phrases")
# A span is worth having if it is more probable than this.
_THRESHOLD = 0.4
# A word starts a phrase if the probabilities of all that start with it add up to more than this.
_START_THRESHOLD = cython.declare(cython.double, 0.5)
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
    best = best_spans(probabilities, lengths, _THRESHOLD)
    return _with_likely_starts(best, probabilities, lengths)


@cython.cfunc
def _with_likely_starts(spans: Spans, probabilities: Floats, lengths: Ints) -> ChosenSpans:
    """Add the likeliest span that fits at each word that should start a phrase, and starts none.

    Where only a phrase's end is in doubt, each of its spans can fall short of the threshold. That
    would leave a preposition with no phrase at all.
    """
    sentences: cython.Py_ssize_t[::1] = spans.sentences
    starts: cython.Py_ssize_t[::1] = spans.starts
    ends: cython.Py_ssize_t[::1] = spans.ends
    chart: cython.double[:, :, ::1] = probabilities
    sizes: cython.Py_ssize_t[::1] = np.ascontiguousarray(lengths, np.intp)
    found = np.empty((4, 2 * starts.shape[0] + 1), np.intp)
    rows: cython.Py_ssize_t[:, ::1] = found
    chances = np.empty(rows.shape[1])
    own: cython.double[::1] = chances
    # The last row stacks the ends of the sentence and of the spans that are open.
    limits = rows[3]
    depth: cython.Py_ssize_t = 0
    n_found: cython.Py_ssize_t = 0
    for span in range(starts.shape[0]):
        row, start, end = sentences[span], starts[span], ends[span]
        is_first: cython.bint = span == 0 or sentences[span - 1] != row
        if is_first:
            depth, limits[0] = 0, sizes[row]
        while limits[depth] <= start:
            depth -= 1
        total: cython.double = 0
        if end == start + 1 and (is_first or starts[span - 1] != start):
            for post in range(end + 1, sizes[row] + 1):
                total += chart[row, start, post]
        # The new span takes in some of the word's later sisters.
        best = reach = end
        later: cython.Py_ssize_t = span
        while total > _START_THRESHOLD and reach < limits[depth]:
            later += 1
            if starts[later] == reach:
                reach = ends[later]
                best = reach if chart[row, start, reach] > chart[row, start, best] else best
        for number in range(2 if best > end else 1):
            depth += 1
            limits[depth] = end if number else best
            rows[0, n_found], rows[1, n_found], rows[2, n_found] = row, start, limits[depth]
            own[n_found] = chart[row, start, limits[depth]] if limits[depth] > start + 1 else 1
            n_found += 1
    return ChosenSpans(
        found[0, :n_found], found[1, :n_found], found[2, :n_found], chances[:n_found]
    )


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
    shares: cython.float[:, :, :] = np.asarray(arcs, np.float32)
    counts: cython.uchar[:, :] = counted.view(np.uint8)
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
                weight: cython.double = 1.0 if counts[row, word] else 0.0
                total: cython.double = 0
                for head in range(n):
                    share = weight * cython.cast(cython.double, shares[row, word, head])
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
