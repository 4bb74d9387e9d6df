"""Which spans are phrases, by their own scores and by a pointer's arcs."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from .cky import best_bracketings
from .inside_outside import span_marginals

__all__ = ["Chart", "choose_spans"]

Ints = NDArray[np.int64]
Floats = NDArray[np.float32]

# The probability above which a span is worth having.
_THRESHOLD = np.float32(0.4)
# What a span loses for each word but its head that the pointer attaches outside it.
_EXIT_COST = np.float32(0.5)


class Chart(NamedTuple):
    """Spans of a group's sentences, single words included, parents first."""

    sentences: Ints
    starts: Ints
    ends: Ints
    probabilities: Floats


def choose_spans(scores: Floats, arcs: Floats, counted: NDArray[np.bool_], lengths: Ints) -> Chart:
    """The spans that do not cross and have the most probability above a threshold.

    scores: `(batch, n + 1, n + 1)` as `[sentence, start, end]`.
    arcs: `(batch, n, n)`, the probability of each head for each word.
    counted: `(batch, n)`, false for punctuation, whose heads say little.
    """
    scores = scores - _EXIT_COST * np.maximum(_count_exits(arcs, counted) - 1, 0)
    probabilities = span_marginals(scores, lengths).probabilities
    best = best_bracketings(np.maximum(probabilities - _THRESHOLD, 0), lengths)
    sentences, slots = (best.starts >= 0).nonzero()
    starts, ends = best.starts[sentences, slots], best.ends[sentences, slots]
    found = np.where(ends - starts == 1, np.float32(1), probabilities[sentences, starts, ends])
    kept = found > _THRESHOLD
    return Chart(sentences[kept], starts[kept], ends[kept], found[kept])


def _count_exits(arcs: Floats, counted: NDArray[np.bool_]) -> Floats:
    """`[sentence, start, end]`: how many of a span's words are expected to attach outside it."""
    sums = np.pad(arcs * counted[:, :, None], ((0, 0), (1, 0), (1, 0))).cumsum(1).cumsum(2)
    corners = sums.diagonal(0, 1, 2)
    inside = corners[:, :, None] + corners[:, None, :] - sums - sums.swapaxes(1, 2)
    words = np.pad(counted, ((0, 0), (1, 0))).cumsum(1, dtype=np.float32)
    return words[:, None, :] - words[:, :, None] - inside
