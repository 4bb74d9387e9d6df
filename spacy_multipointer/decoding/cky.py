"""The best binary bracketing (CKY), for all sentences and all spans of one width at once."""

from typing import NamedTuple

import numpy as np

from .arrays import Floats, Ints, Lengths, bounded, checked_lengths


class Bracketings(NamedTuple):
    """Spans as slices of words, `(batch, 2n - 1)`: parents first, then from left to right.

    A sentence has `2 * length - 1` spans, from the whole down to each word. The rest is -1.
    """

    starts: Ints
    ends: Ints


def best_bracketings(scores: Floats, lengths: Lengths) -> Bracketings:
    """Each sentence's binary bracketing with the highest sum of scores, whatever its batch.

    scores: `(batch, n + 1, n + 1)` as `[sentence, start, end]`, each the score of that span's best
        label, the empty one included. Only `start < end <= length` counts. Any values will do.
    lengths: `(batch,)`, each at least 1.
    """
    sizes = checked_lengths(scores, lengths, 1, 1)
    batch, n = len(sizes), scores.shape[1] - 1
    longest = sizes.max(initial=0)
    splits = _best_splits(bounded(scores[:, : longest + 1, : longest + 1]))

    found = Bracketings(*np.full((2, batch, max(2 * n - 1, 0)), -1, dtype=np.intp))
    # A column for each span at one depth of the trees.
    level = np.stack([np.arange(batch), np.zeros_like(sizes), np.zeros_like(sizes), sizes])
    while level.size:
        sentences, slots, starts, widths = level
        found.starts[sentences, slots] = starts
        found.ends[sentences, slots] = starts + widths
        sentences, slots, starts, widths = level[:, widths > 1]
        left = splits[sentences, starts, widths]
        # The left child's 2 * left - 1 spans come between a span and its right child.
        level = np.concatenate(
            [
                (sentences, slots + 1, starts, left),
                (sentences, slots + 2 * left, starts + left, widths - left),
            ],
            axis=1,
        )
    return found


def _best_splits(scores: Floats) -> Ints:
    """`[sentence, start, width]`: the width of each span's left child."""
    n = scores.shape[1] - 1
    # One chart twice, as `[sentence, start, width]` and `[sentence, end, n - width]`, so that the
    # children of all splits are two plain slices.
    by_start, by_end = np.zeros((2, *scores.shape))
    splits = np.zeros(scores.shape, dtype=np.int32)
    for width in range(1, n + 1):
        count, back = n + 1 - width, n - width
        best = scores.diagonal(width, 1, 2)
        if width > 1:
            children = by_start[:, :count, 1:width] + by_end[:, width:, back + 1 : n]
            splits[:, :count, width] = children.argmax(axis=2) + 1
            best = best + children.max(axis=2)
        by_start[:, :count, width] = by_end[:, width:, back] = best
    return splits
