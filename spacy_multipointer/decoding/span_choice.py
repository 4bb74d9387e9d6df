"""Which spans are phrases, by their own scores and by a pointer's arcs."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from .arrays import Floats, Ints
from .cky import best_bracketings
from .inside_outside import span_marginals

__all__ = ["Chart", "choose_spans"]

# The probability above which a span is worth having.
_THRESHOLD = np.float32(0.4)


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
    scores = scores - _count_stray_arcs(arcs, counted)
    probabilities = span_marginals(scores, lengths).probabilities
    best = best_bracketings(np.maximum(probabilities - _THRESHOLD, 0), lengths)
    sentences, slots = (best.starts >= 0).nonzero()
    starts, ends = best.starts[sentences, slots], best.ends[sentences, slots]
    found = np.where(ends - starts == 1, np.float32(1), probabilities[sentences, starts, ends])
    kept = found > _THRESHOLD
    return Chart(sentences[kept], starts[kept], ends[kept], found[kept])


def _count_stray_arcs(arcs: Floats, counted: NDArray[np.bool_]) -> Floats:
    """`[sentence, start, end]`: how many arcs are expected to cross a span's edge past its head.

    Only a phrase's head attaches outside it, and only its head has dependents outside it.
    """
    batch, n = counted.shape
    # For each word, the probability of a head before each fencepost, and its dependents there.
    heads, dependents = np.zeros((2, batch, n, n + 1), np.float32)
    arcs = arcs * counted[:, :, None]
    arcs.cumsum(2, out=heads[:, :, 1:])
    arcs.swapaxes(1, 2).cumsum(2, out=dependents[:, :, 1:])
    strays, is_within = np.zeros((batch, n + 1, n + 1), np.float32), np.tri(n, dtype=bool).T
    for start in range(n):
        # By word and by the span's end.
        stays = heads[:, start:, start + 1 :] - heads[:, start:, start, None]
        stays *= is_within[start:, start:]
        outer = dependents[:, start:, [n]] + dependents[:, start:, [start]]
        entering = (stays * (outer - dependents[:, start:, start + 1 :])).sum(1)
        leaving = counted[:, start:].cumsum(1) - stays.sum(1)
        strays[:, start, start + 1 :] = entering + np.maximum(leaving - 1, 0)
    return strays
