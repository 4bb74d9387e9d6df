# cython: boundscheck=False, wraparound=False, initializedcheck=False, cdivision=True
"""The features from which the confidences of arcs and spans are computed."""

import cython
import numpy as np
from cython.cimports.libc.math import exp, log

from .arrays import Floats, Ints
from .confidence import TINY

__all__ = ["arc_evidence", "log_odds", "span_evidence"]

_TINY = cython.declare(cython.double, TINY)


@cython.ccall
@cython.exceptval(check=False)
def log_odds(probability: cython.double) -> cython.double:
    """Return the log-odds of a probability, which are finite even for 0 and 1."""
    bounded = min(max(probability, _TINY), 1 - _TINY)
    return log(bounded / (1 - bounded))


def arc_evidence(arc_logs: Floats, label_probabilities: Floats) -> Floats:
    """Return `(words, 3)` log-odds: that an arc is right with its label, and each of the two."""
    arcs: cython.double[::1] = arc_logs
    labels: cython.float[::1] = label_probabilities
    found = np.empty((arcs.shape[0], 3))
    rows: cython.double[:, ::1] = found
    for word in range(arcs.shape[0]):
        arc, label = exp(arcs[word]), float(labels[word])
        rows[word, 0] = log_odds(arc * label)
        rows[word, 1], rows[word, 2] = log_odds(arc), log_odds(label)
    return found


def span_evidence(
    starts: Ints, ends: Ints, spans: Floats, labels: Floats, moves: Floats, n_words: int
) -> tuple[Floats, Floats]:
    """Return `(spans, 5)` features, and the summed loss of the spans that start at each word.

    They come from the probabilities of each span, of its label and of the moves that changed it.
    The features are the log-odds of all three together, of the span and of the label, whether
    anything moved, and whether it has several words.
    """
    own_starts: cython.longlong[::1] = starts
    own_ends: cython.longlong[::1] = ends
    own_spans: cython.double[::1] = spans
    own_labels: cython.double[::1] = labels
    own_moves: cython.double[::1] = moves
    found = np.empty((own_starts.shape[0], 5)), np.zeros(n_words)
    rows: cython.double[:, ::1] = found[0]
    losses: cython.double[::1] = found[1]
    for span in range(own_starts.shape[0]):
        whole = own_spans[span] * own_labels[span] * own_moves[span]
        rows[span, 0], rows[span, 1] = log_odds(whole), log_odds(own_spans[span])
        rows[span, 2], rows[span, 3] = log_odds(own_labels[span]), own_moves[span] < 1
        rows[span, 4] = own_ends[span] - own_starts[span] > 1
        losses[own_starts[span]] -= log(whole + _TINY)
    return found
