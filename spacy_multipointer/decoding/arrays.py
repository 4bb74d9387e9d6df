# cython: boundscheck=True
"""The array types of the decoders, and the checks and helpers that the searches share."""

from collections.abc import Sequence
from typing import Any

import cython
import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.signedinteger[Any]]
Flags = NDArray[np.bool_]
Lengths = Ints | Sequence[int]

# This exceeds any log-probability, yet a float64 sum with it keeps the other terms' digits.
LIMIT = 1e9
_NEVER = np.float32(-np.inf)


def checked_lengths(scores: Floats, lengths: Lengths, extra_rows: int, extra_columns: int) -> Ints:
    """Return the lengths as an array, or raise a `ValueError` if they do not fit the scores.

    The scores must have the shape `(batch, n + extra_rows, n + extra_columns)`.
    """
    sizes = np.asarray(lengths, np.intp, order="C")
    n = scores.shape[1] - extra_rows if scores.ndim == 3 else -1
    if sizes.ndim != 1 or scores.shape != (len(sizes), n + extra_rows, n + extra_columns):
        rows, columns = (f"n + {extra}" if extra else "n" for extra in (extra_rows, extra_columns))
        raise ValueError(
            f"expected scores of shape (batch, {rows}, {columns}) and lengths of shape (batch,), "
            f"but got {scores.shape} and {sizes.shape}"
        )
    length: cython.Py_ssize_t
    for length in sizes.tolist():
        if not 1 <= length <= n:
            raise ValueError(f"lengths must be from 1 to {n}, but got {length}")
    return sizes


def bounded(scores: Floats, widths: Ints | None = None) -> Floats:
    """Return a finite copy of `(batch, rows, columns)` scores, in which NaN is the worst score.

    Minus infinity is then free to mean "not allowed". If `widths` are given, each sentence's
    columns from its width on get that value.
    """
    finite = np.fmax(scores, -LIMIT, order="C")
    if widths is None:
        return np.minimum(finite, LIMIT, out=finite)
    ceilings = np.where(
        np.arange(scores.shape[2]) < widths[:, None, None], np.float32(LIMIT), _NEVER
    )
    return np.minimum(finite, ceilings, out=finite)


def crossing_arcs(heads: Ints) -> NDArray[np.bool_]:
    """Return whether each word's arc crosses another, given `(batch, n)` heads with -1 for a root.

    A root's arc comes from the left. Padding is a root past every word, so it crosses nothing.
    """
    words = np.arange(heads.shape[1], dtype=np.int16 if heads.shape[1] < 2**15 else np.int64)
    others = heads.astype(words.dtype)
    starts, ends = np.minimum(others, words)[:, None], np.maximum(others, words)[:, None]
    other_starts, other_ends = starts.swapaxes(1, 2), ends.swapaxes(1, 2)
    pairs = (starts < other_starts) & (other_starts < ends) & (ends < other_ends)
    return np.logical_or.reduce(pairs, axis=1) | np.logical_or.reduce(pairs, axis=2)
