# cython: boundscheck=False, wraparound=False, initializedcheck=False
"""A batch's chosen spans in the order of its words, and their best labels."""

from collections.abc import Mapping, Sequence
from typing import Any

import cython
import numpy as np
from cython.cimports.libc.math import exp

from ..arrays import Flags, Floats, Ints
from ..guesses import Guess
from ..scores import ROWS_AT_ONCE, ArcScores, SpanScores
from .choice import SPAN_COLUMNS, choose_spans

__all__ = ["BatchSpans", "SpanLabels"]

# The rows of a table of spans.
_START = cython.declare(cython.int, 0)
_END = cython.declare(cython.int, 1)
_SPAN = cython.declare(cython.int, 2)


class BatchSpans:
    """The spans of all groups, with parents before their children, and the pointer's arcs."""

    starts: Ints
    ends: Ints
    probabilities: Floats
    arcs: Floats
    """The probability that a word has a certain head is `arcs[offsets[word] + head]`."""
    offsets: Ints

    def __init__(self, spans: SpanScores, pointer: ArcScores, is_punctuation: Flags) -> None:
        logs, n_words = pointer.log_probabilities(), len(is_punctuation)
        self.arcs = np.empty(sum([own.size for own in logs]), np.float32)
        # A sentence has fewer spans than twice its words, so its spans can wait at twice its first
        # word until all groups are done. An end of 0 marks a place that is left over.
        found, chances = np.zeros((2, 2 * n_words), np.int64), np.empty(2 * n_words)
        self.offsets = np.empty(n_words, np.int64)
        offsets: cython.longlong[::1] = self.offsets
        table: cython.longlong[:, ::1] = found
        probabilities: cython.double[::1] = chances
        used: cython.Py_ssize_t = 0
        counted = ~is_punctuation
        for group, chart, own in zip(pointer.groups, spans.charts(), logs, strict=True):
            arcs = np.exp(own, out=self.arcs[used : used + own.size].reshape(own.shape))
            chosen = choose_spans(chart, arcs[:, :, 1:], counted[group.words], group.lengths)
            _place(chosen, group.words, used, table, probabilities, offsets)
            used += own.size
        n_spans: cython.Py_ssize_t = 0
        for place in range(table.shape[1]):
            if table[_END, place]:
                table[_START, n_spans], table[_END, n_spans] = (
                    table[_START, place],
                    table[_END, place],
                )
                probabilities[n_spans] = probabilities[place]
                n_spans += 1
        self.starts, self.ends = found[_START, :n_spans], found[_END, :n_spans]
        self.probabilities = chances[:n_spans]


@cython.cfunc
def _place(
    chosen: Any,
    words: cython.longlong[:, :],
    first_arc: cython.Py_ssize_t,
    table: cython.longlong[:, ::1],
    probabilities: cython.double[::1],
    offsets: cython.longlong[::1],
) -> cython.void:
    """Put a group's spans in their places, and find the offsets of its words."""
    sentences: cython.Py_ssize_t[::1] = chosen.sentences
    starts: cython.Py_ssize_t[::1] = chosen.starts
    ends: cython.Py_ssize_t[::1] = chosen.ends
    own: cython.double[::1] = chosen.probabilities
    length = words.shape[1]
    place: cython.Py_ssize_t = 0
    for span in range(starts.shape[0]):
        sentence, start, end = sentences[span], starts[span], ends[span]
        first = words[sentence, 0]
        place = place + 1 if span and sentences[span - 1] == sentence else 2 * first
        table[_START, place], table[_END, place] = first + start, first + end
        probabilities[place] = own[span]
        offsets[first + start] = first_arc + (sentence * length + start) * (1 + length) + 1 - first


class SpanLabels:
    """The best label of each span, as its number in `span_labels`, and whether it is displaced."""

    numbers: Ints
    probabilities: Floats
    odds: Floats
    """The log-odds that each span is displaced."""
    stays: Floats
    """The probability that it is not."""

    def __init__(
        self, spans: SpanScores, starts: Ints, ends: Ints, labels: Mapping[str, Sequence[str]]
    ) -> None:
        self._integers = np.empty((3, len(starts)), np.int64)
        self._reals = np.empty((3, len(starts)))
        self.numbers, self.probabilities = self._integers[0], self._reals[0]
        self.odds, self.stays = self._reals[1], self._reals[2]
        self._logits: list[tuple[int, Floats]] = []
        own_starts: cython.longlong[::1] = starts
        own_ends: cython.longlong[::1] = ends
        waiting = np.empty((3, ROWS_AT_ONCE), np.int64)
        queue: cython.longlong[:, ::1] = waiting
        first = 0
        for column in SPAN_COLUMNS:
            wants_words: cython.bint = column == SPAN_COLUMNS[1]
            n: cython.Py_ssize_t = 0
            for span in range(own_starts.shape[0]):
                start, end = own_starts[span], own_ends[span]
                if (end - start == 1) == wants_words:
                    queue[_START, n], queue[_END, n], queue[_SPAN, n] = start, end, span
                    n += 1
                if n == queue.shape[1] or (n and span + 1 == own_starts.shape[0]):
                    columns = column, "displaced"
                    logits = spans.label_logits(waiting[_START, :n], waiting[_END, :n], columns)
                    _take_best(self, queue[_SPAN, :n], logits[column], logits["displaced"], first)
                    n = 0
            first += len(labels[column])

    def logits(self, span: int) -> tuple[int, Floats]:
        """Return the first label that the span can have, and the logits from that one on."""
        _, chunk, row = self._integers[:, span].tolist()
        first, logits = self._logits[chunk]
        return first, logits[row]


@cython.cfunc
def _take_best(
    owner: Any,
    spans: cython.longlong[:],
    logits: Floats,
    displaced: cython.float[:, :],
    first: cython.longlong,
) -> cython.void:
    """Give some spans their best labels, which count from `first`, and keep their logits."""
    integers: cython.longlong[:, ::1] = owner._integers
    reals: cython.double[:, ::1] = owner._reals
    numbers, chunks, rows = integers[0], integers[1], integers[2]
    probabilities, odds, stays = reals[0], reals[1], reals[2]
    guess = Guess(logits)
    best: cython.longlong[::1] = guess.indices
    chances: cython.float[::1] = guess.probabilities
    chunk: cython.longlong = len(owner._logits)
    owner._logits.append((first, logits))
    for row in range(spans.shape[0]):
        span = spans[row]
        numbers[span], chunks[span], rows[span] = first + best[row], chunk, row
        probabilities[span] = chances[row]
        odds[span] = float(displaced[row, 1]) - float(displaced[row, 0])
        stays[span] = 1 / (1 + exp(min(odds[span], 700.0)))
