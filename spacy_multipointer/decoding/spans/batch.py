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
        found, chances = np.zeros((3, 2 * n_words), np.int64), np.empty(2 * n_words)
        table: cython.longlong[:, ::1] = found
        probabilities: cython.double[::1] = chances
        used: cython.Py_ssize_t = 0
        counted = ~is_punctuation
        for group, chart, own in zip(pointer.groups, spans.charts(), logs, strict=True):
            arcs = np.exp(own, out=self.arcs[used : used + own.size].reshape(own.shape))
            chosen = choose_spans(chart, arcs[:, :, 1:], counted[group.words], group.lengths)
            _place(chosen, group.words, used, table, probabilities)
            used += own.size
        n_spans: cython.Py_ssize_t = 0
        for place in range(table.shape[1]):
            if table[1, place]:
                table[0, n_spans], table[1, n_spans] = table[0, place], table[1, place]
                probabilities[n_spans] = probabilities[place]
                n_spans += 1
        self.starts, self.ends = found[0, :n_spans], found[1, :n_spans]
        self.offsets, self.probabilities = found[2, :n_words], chances[:n_spans]


@cython.cfunc
def _place(
    chosen: Any,
    words: cython.longlong[:, :],
    first_arc: cython.Py_ssize_t,
    table: cython.longlong[:, ::1],
    probabilities: cython.double[::1],
) -> cython.void:
    """Put a group's starts and ends in the table's first rows, and its offsets in the third."""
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
        table[0, place], table[1, place] = first + start, first + end
        probabilities[place] = own[span]
        table[2, first + start] = first_arc + (sentence * length + start) * (1 + length) + 1 - first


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
        integers, reals = np.empty((6, len(starts)), np.int64), np.empty((3, len(starts)))
        self.numbers, self._places = integers[0], integers[1:3]
        self.probabilities, self.odds, self.stays = reals[0], reals[1], reals[2]
        self._logits: list[tuple[int, Floats]] = []
        # The last three rows queue spans for their logits, with their starts and ends.
        table: cython.longlong[:, ::1] = integers
        values: cython.double[:, ::1] = reals
        own_starts: cython.longlong[::1] = starts
        own_ends: cython.longlong[::1] = ends
        most: cython.Py_ssize_t = ROWS_AT_ONCE
        first: cython.longlong = 0
        for column in SPAN_COLUMNS:
            wants_words: cython.bint = column == SPAN_COLUMNS[1]
            n: cython.Py_ssize_t = 0
            for span in range(table.shape[1]):
                start, end = own_starts[span], own_ends[span]
                if (end - start == 1) == wants_words:
                    table[3, n], table[4, n], table[5, n] = span, start, end
                    n += 1
                if n == most or (n and span + 1 == table.shape[1]):
                    columns = column, "displaced"
                    logits = spans.label_logits(integers[4, :n], integers[5, :n], columns)
                    chunk = len(self._logits)
                    _take_best(logits[column], logits["displaced"], first, chunk, table, values)
                    self._logits.append((first, logits[column]))
                    n = 0
            first += len(labels[column])

    def logits(self, span: int) -> tuple[int, Floats]:
        """Return the first label that the span can have, and the logits from that one on."""
        first, logits = self._logits[self._places[0, span]]
        return first, logits[self._places[1, span]]


@cython.cfunc
def _take_best(
    logits: Floats,
    displaced: cython.float[:, :],
    first: cython.longlong,
    chunk: cython.longlong,
    table: cython.longlong[:, ::1],
    values: cython.double[:, ::1],
) -> cython.void:
    guess = Guess(logits)
    indices: cython.longlong[::1] = guess.indices
    probabilities: cython.float[::1] = guess.probabilities
    for row in range(indices.shape[0]):
        span, odds = table[3, row], float(displaced[row, 1]) - float(displaced[row, 0])
        table[0, span], table[1, span], table[2, span] = first + indices[row], chunk, row
        values[0, span], values[1, span] = probabilities[row], odds
        values[2, span] = 1 / (1 + exp(min(odds, 700.0)))
