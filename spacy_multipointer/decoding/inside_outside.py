"""How probable each span is, among all sets of spans that do not cross (inside and outside)."""

from typing import NamedTuple

import numpy as np

from .arrays import Floats, Lengths, bounded, checked_lengths


class SpanMarginals(NamedTuple):
    probabilities: Floats
    """`(batch, n + 1, n + 1)` as `[sentence, start, end]`; 0 where there is no span."""
    log_totals: Floats
    """`(batch,)`: the logarithm of the sum of all sets' weights."""


def span_marginals(scores: Floats, lengths: Lengths) -> SpanMarginals:
    """A set's weight is the exponential of the sum of its spans' scores.

    scores: `(batch, n + 1, n + 1)` as `[sentence, start, end]`. Only spans of two or more words
        within the sentence count. Any values will do.
    lengths: `(batch,)`, each at least 1.
    """
    sizes = checked_lengths(scores, lengths, 1, 1)
    finite, n = bounded(scores).astype(np.float64), scores.shape[1] - 1
    # A stretch of words is a first child and a rest. The first is a word or a span of the set, by
    # `[sentence, start, width]`. The rest may be one too, by `[sentence, end, n - width]`.
    firsts, rests, first_uses, rest_uses, probabilities = np.zeros((5, *scores.shape))
    splits = {}
    for width in range(2, n + 1):
        count, back = n + 1 - width, n - width
        pairs = firsts[:, :count, 1:width] + rests[:, width:, back + 1 : n]
        peaks = pairs.max(axis=2)
        shares = np.exp(pairs - peaks[..., None])
        sums = shares.sum(axis=2)
        below, own = peaks + np.log(sums), finite.diagonal(width, 1, 2)
        optional = np.logaddexp(0, own)
        firsts[:, :count, width], rests[:, width:, back] = below + own, below + optional
        splits[width] = shares, sums, np.exp(own - optional)

    sentences = (np.arange(len(sizes)), sizes, n - sizes)
    rest_uses[sentences] = 1
    for width in range(n, 1, -1):
        count, back = n + 1 - width, n - width
        shares, sums, is_span = splits[width]
        as_first, as_rest = first_uses[:, :count, width], rest_uses[:, width:, back]
        starts = np.arange(count)
        probabilities[:, starts, starts + width] = as_first + as_rest * is_span
        shares *= ((as_first + as_rest) / sums)[..., None]
        first_uses[:, :count, 1:width] += shares
        rest_uses[:, width:, back + 1 : n] += shares
    return SpanMarginals(probabilities.astype(np.float32), rests[sentences])
