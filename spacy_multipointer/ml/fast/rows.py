"""Ways to look at a batch's rows, of which there is one for each word."""

from collections.abc import Sequence

import numpy as np

from ...decoding.arrays import Floats, Ints
from ...decoding.scores import Group


def longest_first(groups: Sequence[Group]) -> tuple[Ints, Ints]:
    """Return the first word and the length of each sentence, from the longest to the shortest."""
    if len(groups) == 1:
        return groups[0].words[:, 0], groups[0].lengths
    firsts = np.concatenate([group.words[:, 0] for group in groups])
    return firsts, np.concatenate([group.lengths for group in groups])


def windows(rows: Floats, size: int) -> Floats:
    """Return a view of a contiguous table, in which each row is followed by the next `size - 1`."""
    shape = len(rows) - size + 1, size * rows.shape[1]
    return np.ndarray(shape, rows.dtype, rows.data, strides=rows.strides)
