"""Vectors that depend on a word's text alone, kept from batch to batch."""

import threading
from collections.abc import Callable, Sequence

import numpy as np

from ...decoding.arrays import Floats, Ints

# About 15 MB for the built-in models. Zipf's law leaves little to gain from more.
_CAPACITY = 16_384


class TypeCache:
    """Starts afresh when it is full. A row is never written twice, so threads can share it."""

    def __init__(self, width: int) -> None:
        self._table = np.empty((0, width), np.float32)
        self._rows: dict[str, int] = {}
        self._lock = threading.Lock()

    def look_up(
        self, texts: Sequence[str], fill: Callable[[Sequence[str], Floats], None]
    ) -> tuple[Floats, Ints]:
        """A table, and each text's row in it. `fill` writes the rows of texts that are new."""
        with self._lock:
            new = [text for text in texts if text not in self._rows]
            if len(self._rows) + len(new) > len(self._table):
                shape = max(_CAPACITY, len(texts)), self._table.shape[1]
                self._table, self._rows, new = np.empty(shape, np.float32), {}, list(texts)
            if new := list(dict.fromkeys(new)):
                start, end = len(self._rows), len(self._rows) + len(new)
                fill(new, self._table[start:end])
                self._rows.update(zip(new, range(start, end), strict=True))
            return self._table, np.fromiter(map(self._rows.get, texts), np.int64, len(texts))
