"""Groups of sentences of similar length, which are padded and computed together."""

from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from thinc.api import get_current_ops

from ...decoding.arrays import Ints
from ...decoding.scores import Group


class Grouping(NamedTuple):
    """How a CPU's groups are sized."""

    cost: int
    """Starting another group costs about as much as this many sentences of padding."""
    words: int = 1024
    """A group's padded size, unless a sentence is longer. It bounds memory, and suits the cache."""


# Training computes the padding, and the fast path mostly skips it.
TRAINING, PARSING = Grouping(2), Grouping(6)
# A GPU computes a group's sentences side by side, so it pays for groups rather than for padding.
_GPU_PADDED_WORDS = 8192
_GPU_GROUP_COST = 64
# Scores for arcs, spans and attention grow with the square of a sentence's length.
_GPU_PADDED_PAIRS = 1 << 19


def group_by_length(bounds: Ints, grouping: Grouping = PARSING) -> list[Group]:
    """Group the sentences that lie between consecutive `bounds`, for the device that spaCy uses."""
    if len(bounds) == 2:
        return [_single_group(*bounds.tolist())]
    on_cpu = get_current_ops().device_type == "cpu"
    cost = grouping.cost if on_cpu else _GPU_GROUP_COST
    lengths = bounds[1:] - bounds[:-1]
    order = (-lengths).argsort(kind="stable")
    cuts, longest, padding, full = [], 0, 0, 0
    for rank, length in enumerate(lengths[order].tolist()):
        padding += longest - length
        if rank >= full or padding > cost * longest:
            cuts.append(rank)
            longest, padding = length, 0
            full = rank + (grouping.words if on_cpu else _gpu_words(length)) // length
    groups = []
    for start, end in pairwise([*cuts, len(order)]):
        members = order[start:end]
        places, own = np.arange(lengths[members[0]]), lengths[members, None]
        words, mask = bounds[members, None] + np.minimum(places, own - 1), places < own
        groups.append(Group(words, own[:, 0], mask, words[mask]))
    return groups


@lru_cache(maxsize=256)
def _single_group(start: int, end: int) -> Group:
    """Nothing changes a group, so the calls on one sentence can share theirs."""
    rows = np.arange(start, end)
    return Group(rows[None], np.array([len(rows)]), np.ones((1, len(rows)), bool), rows)


def _gpu_words(length: int) -> int:
    return min(_GPU_PADDED_WORDS, _GPU_PADDED_PAIRS // length)
