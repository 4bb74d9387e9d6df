# cython: boundscheck=True
"""Keeping the vectors that depend on a word's text alone from batch to batch."""

import threading
from collections.abc import Callable, Sequence

import cython
import numpy as np

from ...decoding.arrays import Floats, Ints

# This is about 12 MB for the built-in models. Zipf's law leaves little to gain from more.
_CACHED_TYPES = 16_384


class TypeCache:
    """A table that starts afresh when it is full.

    A row is never written twice, so threads can share it.
    """

    def __init__(self, width: int) -> None:
        self._table = np.empty((0, width), np.float32)
        self._rows: dict[str, int] = {}
        self._lock = threading.Lock()

    def look_up(
        self, texts: Sequence[str], fill: Callable[[Sequence[str], Floats], None]
    ) -> tuple[Floats, Ints]:
        """Return a table and the rows of distinct texts. `fill` writes the rows of new ones."""
        with self._lock:
            found, new = _find_rows(texts, self._rows)
            if len(self._rows) + len(new) > len(self._table):
                shape = max(_CACHED_TYPES, len(texts)), self._table.shape[1]
                self._table, self._rows = np.empty(shape, np.float32), {}
                found, new = _find_rows(texts, self._rows)
            if new:
                known: dict[str, int] = self._rows
                fill(new, self._table[len(known) : len(known) + len(new)])
                for text in new:
                    known[text] = len(known)
            return self._table, found


@cython.cfunc
def _find_rows(texts: Sequence[str], known: dict[str, int]) -> tuple[Ints, list[str]]:
    """Return each text's row, and the new texts, whose rows follow the known ones."""
    found = np.empty(len(texts), np.int64)
    rows: cython.longlong[::1] = found
    new: list[str] = []
    for number in range(rows.shape[0]):
        text = texts[number]
        if (row := known.get(text)) is None:
            row = len(known) + len(new)
            new.append(text)
        rows[number] = row
    return found, new
