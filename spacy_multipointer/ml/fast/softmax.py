# cython: boundscheck=False, wraparound=False
"""A pointer's scores as log-probabilities, in an order of sums that padding does not change."""

import cython
import numpy as np
from cython.cimports.libc.math import exp, log

from ...decoding.arrays import Floats, Ints
from ...decoding.guesses import NEGLIGIBLE


def log_softmax(
    pairs: Floats, roots: Floats, firsts: Ints, lengths: Ints, permutes: bool
) -> Floats:
    """`(batch, n, n)` scores and the `(words,)` root's to `(batch, n, 1 + n)`, the root first.

    With `permutes`, a word can point at itself and none at the root.
    """
    found = np.full((*pairs.shape[:2], 1 + pairs.shape[2]), -np.inf, np.float32)
    logs: cython.float[:, :, ::1] = found
    scores: cython.float[:, :, ::1] = pairs
    root_scores: cython.float[:] = roots
    starts: cython.longlong[:] = firsts
    sizes: cython.longlong[:] = lengths
    has_root: cython.bint = not permutes
    least: cython.double = -NEGLIGIBLE
    never: cython.float = -np.inf
    with cython.nogil:
        for row in range(sizes.shape[0]):
            n: cython.Py_ssize_t = sizes[row]
            for word in range(n):
                for target in range(n):
                    logs[row, word, 1 + target] = scores[row, word, target]
                if has_root:
                    logs[row, word, 0] = root_scores[starts[row] + word]
                    logs[row, word, 1 + word] = never
                peak: cython.double = never
                for target in range(n + 1):
                    peak = max(peak, float(logs[row, word, target]))
                total: cython.double = 0
                for target in range(n + 1):
                    below = float(logs[row, word, target]) - peak
                    if below > least:
                        total += exp(below)
                peak += log(total)
                for target in range(n + 1):
                    logs[row, word, target] = float(logs[row, word, target]) - peak
    return found
