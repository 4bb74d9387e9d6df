# cython: boundscheck=False, wraparound=False
"""From a column of values to the distinct ones and an index for each row, and back."""

from collections.abc import Sequence
from typing import Any

import cython
import numpy as np

from .arrays import Ints


def look_up(labels: Sequence[str], indices: Ints) -> list[str]:
    """Return the label at each of the indices."""
    names: list[str] = labels if type(labels) is list else list(labels)
    numbers: cython.longlong[::1] = np.ascontiguousarray(indices, np.int64)
    with cython.boundscheck(True):
        return [names[numbers[row]] for row in range(numbers.shape[0])]


def number_strings(strings: list[str]) -> tuple[list[str], Ints]:
    """Return the distinct strings in their order, and each row's index among them."""
    found = np.empty(len(strings), np.int64)
    indices: cython.longlong[::1] = found
    numbers: dict[str, int] = {}
    for row in range(len(strings)):
        if (number := numbers.get(strings[row])) is None:
            number = numbers[strings[row]] = len(numbers)
        indices[row] = number
    return list(numbers), found


def number_ids(ids: Any) -> tuple[list[int], Ints]:
    """Do the same for an array of `uint64`, which are hashes or small numbers."""
    values: cython.ulonglong[:] = ids
    found = np.empty(len(ids), np.int64)
    indices: cython.longlong[::1] = found
    # A hash table with open addressing holds each value's first row, counted from 1.
    mask: cython.ulonglong = (2 << len(ids).bit_length()) - 1
    firsts: cython.longlong[::1] = np.zeros(mask + 1, np.int64)
    distinct: list[int] = []
    for row in range(values.shape[0]):
        slot: cython.ulonglong = cython.cast(cython.ulonglong, values[row]) & mask
        while firsts[slot] and values[firsts[slot] - 1] != values[row]:
            slot = (slot + 1) & mask
        if firsts[slot]:
            indices[row] = indices[firsts[slot] - 1]
        else:
            firsts[slot], indices[row] = row + 1, len(distinct)
            distinct.append(int(values[row]))
    return distinct, found


def renumber(labels: Sequence[str], indices: Ints, numbers: dict[str, int]) -> Ints:
    """Return the number of the label at each of the indices, or 0 if it has none."""
    return np.array([numbers.get(label, 0) for label in labels], np.int64)[indices]
