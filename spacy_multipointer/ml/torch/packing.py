"""Several short sequences in each row of a batch, in place of padding.

A transformer's weights do not fit in a processor's cache, so each further batch costs as much as
dozens of word pieces do. Packing makes few batches, and full ones.
"""

from bisect import bisect_right
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ...decoding.arrays import Ints

__all__ = ["Rows", "pack"]


_BATCH_PLACES = 400


class Rows(NamedTuple):
    """Each array is `(rows, length)`."""

    items: Ints
    """What stands at each place, counted through all the sequences."""
    sequences: Ints
    """The sequence that it belongs to; -1 for padding."""
    positions: Ints
    """Its place in that sequence."""


def pack(bounds: Ints) -> Iterator[Rows]:
    """The sequences that lie between consecutive `bounds`. Each row takes the longest that fit."""
    waiting = sorted((length, number) for number, length in enumerate(np.diff(bounds).tolist()))
    while waiting:
        length, rows = waiting[-1][0], list[Ints]()
        while waiting and len(rows) * length < _BATCH_PLACES:
            row, used = np.zeros((3, length), np.int64) - [[0], [1], [0]], 0
            while fitting := bisect_right(waiting, (length - used, len(bounds))):
                size, number = waiting.pop(fitting - 1)
                places = np.arange(size)
                row[:, used : (used := used + size)] = [
                    bounds[number] + places,
                    np.full(size, number),
                    places,
                ]
            rows.append(row)
        yield Rows(*np.stack(rows, axis=1))
