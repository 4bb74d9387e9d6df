"""The best projective tree (Eisner, 1996), for all sentences and all spans of one width at once.

Positions count from 1, and 0 is the root. A span's head is its first position (`_RIGHT`: its arcs
point that way) or its last (`_LEFT`). An open span holds the arc between its ends, and a closed one
holds all of its head's descendants on that side.
"""

import numpy as np

from ..arrays import Floats, Ints

_OPEN, _LEFT, _RIGHT = range(3)


def best_projective_trees(scores: Floats, lengths: Ints) -> Ints:
    """Return the column of each word's head, or 0 for padding, from `(batch, n, n + 1)` scores."""
    columns = np.zeros(scores.shape[:2], dtype=np.intp)
    n = lengths.max()
    splits = _best_splits(scores[:, :n, : n + 1])
    for sentence, length in enumerate(lengths.tolist()):
        columns[sentence, :length] = _follow(splits[:, sentence], length)
    return columns


def _best_splits(scores: Floats) -> Ints:
    """Return the width of each span's left part, indexed by `[kind, sentence, start, width]`."""
    batch, n, size = scores.shape
    # Charts are `[sentence, start, width]` for left parts and `[sentence, end, n - width]` for
    # right parts, so that the parts of all splits are two plain slices.
    left_from, right_from, open_right_from, left_to, right_to, open_left_to = np.zeros(
        (6, batch, size, size)
    )
    splits = np.zeros((3, batch, size, size), dtype=np.int32)

    def join(kind: int, width: int, parts: Floats) -> Floats:
        splits[kind, :, : size - width, width] = parts.argmax(axis=2)
        return parts.max(axis=2)

    for width in range(1, size):
        count, back = size - width, n - width
        parts = right_from[:, :count, :width] + left_to[:, width:, back + 1 :]
        # The root takes one dependent.
        parts[:, 0, 1:] = -np.inf
        inside = join(_OPEN, width, parts)
        open_right_from[:, :count, width] = inside + scores.diagonal(1 - width, 1, 2)
        # The root is nobody's dependent: its spans to the left are filled, but never used.
        open_left_to[:, width + 1 :, back] = inside[:, 1:] + scores.diagonal(width + 1, 1, 2)

        parts = left_from[:, :count, :width] + open_left_to[:, width:, back:n]
        left_from[:, :count, width] = left_to[:, width:, back] = join(_LEFT, width, parts)
        parts = open_right_from[:, :count, 1 : width + 1] + right_to[:, width:, back + 1 :]
        right_from[:, :count, width] = right_to[:, width:, back] = join(_RIGHT, width, parts)
    splits[_RIGHT] += 1
    return splits


def _follow(splits: Ints, length: int) -> list[int]:
    heads = [0] * (length + 1)
    pending = [(_RIGHT, 0, length)]
    while pending:
        kind, start, end = pending.pop()
        if start == end:
            continue
        middle = start + splits.item(kind, start, end - start)
        if kind == _OPEN:
            pending += (_RIGHT, start, middle), (_LEFT, middle + 1, end)
        elif kind == _LEFT:
            heads[middle] = end
            pending += (_LEFT, start, middle), (_OPEN, middle, end)
        else:
            heads[middle] = start
            pending += (_OPEN, start, middle), (_RIGHT, middle, end)
    return heads[1:]
