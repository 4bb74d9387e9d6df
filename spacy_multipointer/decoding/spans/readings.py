"""A sentence's most probable sets of labelled spans, in order."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from ..arrays import Floats, Ints
from ..readings import Reading, best_columns, most_doubtful
from ..search.cky import best_spans
from ..search.inside_outside import span_marginals
from ..search.ranking import ranked_solutions
from ..selection import CERTAIN, Selection, normalize
from .choice import SPAN_COLUMNS, less_stray_arcs

# A span that is less probable is in no reading.
_LEAST_PROBABILITY = 1e-6


def span_readings(sentence: Selection, n_labels: int) -> Iterator[Reading]:
    """Yield the readings. A span is absent or has one of its best labels, and may be displaced."""
    n, counted = sentence.length(0), ~sentence.layout.is_punctuation
    arcs, lengths = np.exp(sentence.arcs("constituents", 0)[None, :, 1:]), np.array([n])
    chart = less_stray_arcs(sentence.chart(0)[None], arcs, counted[None], lengths)[0]
    (marginals,), (log_total,) = span_marginals(chart[None], lengths)
    marginals[np.arange(n), np.arange(n) + 1] = 1
    starts, ends = (marginals > _LEAST_PROBABILITY).nonzero()
    spans, is_wide, marginals = np.arange(len(starts)), ends - starts > 1, marginals[starts, ends]

    # Each span has two variables. The first is 0 if it is absent, and otherwise its label's rank.
    # The second is 1 if its displacement goes against the odds.
    logits = sentence.scores["spans"].label_logits(starts, ends)
    scores = np.full((2, len(spans), 1 + n_labels), -np.inf)
    labels = np.zeros((len(spans), n_labels), np.int64)
    for column, own in zip(SPAN_COLUMNS, (is_wide, ~is_wide), strict=True):
        normalize(logits[column])
        best, logs = best_columns(logits[column][own], n_labels)
        labels[own, : best.shape[1]], scores[0, own, 1 : 1 + best.shape[1]] = best, logs
    doubts = np.maximum(np.minimum(marginals, 1 - marginals), marginals * np.exp(scores[0, :, 2]))
    doubts[~is_wide & ~counted[starts]] = 0
    scores[0, is_wide, 0] = 0
    scores[0, is_wide, 1:] += chart[starts, ends][is_wide, None]
    odds = np.diff(logits["displaced"])[:, 0]
    scores[1, :, 0], scores[1, :, 1] = 0, np.where(marginals > 0.5, -np.abs(odds), -np.inf)
    log_total += np.log1p(np.exp(scores[1, :, 1])).sum()

    def solve(batch: Floats) -> Ints:
        values, own = batch.argmax(axis=2), batch[:, : len(spans)]
        gains = np.zeros((len(batch), n + 1, n + 1))
        gains[:, starts, ends] = np.clip(own[:, :, 1:].max(axis=2) - own[:, :, 0], -1e6, 1e6)
        is_chosen = np.zeros(gains.shape, bool)
        is_chosen[best_spans(gains, [n] * len(batch))] = True
        values[:, spans] = (own[:, :, 1:].argmax(axis=2) + 1) * is_chosen[:, starts, ends]
        return values

    def force(values: Ints, selection: Selection, number: int) -> None:
        (ranks, flips), own = values.reshape(2, -1), selection.chart(number)
        own[:] = -np.inf
        own[starts[ranks > 0], ends[ranks > 0]] = CERTAIN
        bias = partial(selection.bias_span_labels, number)
        for span in (ranks > 1).nonzero()[0].tolist():
            column = SPAN_COLUMNS[not is_wide[span]]
            is_label = np.arange(logits[column].shape[1]) == labels[span, ranks[span] - 1]
            bias(starts.item(span), ends.item(span), column, CERTAIN * is_label)
        for span in flips.nonzero()[0].tolist():
            against = np.array([0, -np.sign(odds[span]) * 40])
            bias(starts.item(span), ends.item(span), "displaced", against)

    varied = most_doubtful(np.append(doubts, np.exp(scores[1, :, 1])), n)
    for total, values in ranked_solutions(np.concatenate(scores), solve, varied):
        yield Reading(total - log_total, partial(force, values))
