"""The order in which the kernels take a batch's sentences."""

from collections.abc import Sequence

import numpy as np

from ...decoding.arrays import Ints
from ...decoding.scores import Group


def longest_first(groups: Sequence[Group]) -> tuple[Ints, Ints]:
    """Return the first word and the length of each sentence, from the longest to the shortest."""
    if len(groups) == 1:
        return groups[0].words[:, 0], groups[0].lengths
    firsts = np.concatenate([group.words[:, 0] for group in groups])
    return firsts, np.concatenate([group.lengths for group in groups])
