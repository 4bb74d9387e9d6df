# cython: boundscheck=False, wraparound=False
"""The best of each row's labels, and how probable it is."""

from collections.abc import Sequence

import cython
import numpy as np
from cython.cimports.libc.math import exp

from .arrays import Floats, Ints

# A score this far below the best one changes no probability in its first five digits.
NEGLIGIBLE = 14.0


class Guess:
    """The index of each word's best label, taken from one column's `(words, labels)` logits."""

    def __init__(self, logits: Floats) -> None:
        self.logits = logits
        self.indices: Ints = logits.argmax(-1)

    @property
    def probabilities(self) -> Floats:
        """The softmax probability of each word's best label."""
        logits: cython.float[:, ::1] = np.ascontiguousarray(self.logits, np.float32)
        best: cython.Py_ssize_t[::1] = self.indices
        found = np.empty(len(self.indices), np.float32)
        probabilities: cython.float[::1] = found
        margin: cython.double = NEGLIGIBLE
        with cython.nogil:
            for row in range(logits.shape[0]):
                peak: cython.double = float(logits[row, best[row]])
                total: cython.double = 1
                for label in range(logits.shape[1]):
                    if float(logits[row, label]) > peak - margin and label != best[row]:
                        total += exp(float(logits[row, label]) - peak)
                probabilities[row] = 1 / total
        return found


def look_up(labels: Sequence[str], indices: Ints) -> list[str]:
    """Return the label at each of the indices."""
    names: list[str] = list(labels)
    numbers: cython.longlong[::1] = np.ascontiguousarray(indices, np.int64)
    with cython.boundscheck(True):
        return [names[numbers[row]] for row in range(numbers.shape[0])]
