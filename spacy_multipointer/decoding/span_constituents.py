"""Constituents from a network with span scores. The spans agree, so there is nothing to repair."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np

from ..trees.transforms.augmented import AugmentedTree
from .arrays import Floats, Ints
from .confidence import logit
from .guesses import Guess
from .layout import Layout
from .phrases import Phrases
from .scores import ArcScores, SpanScores, best_labels, in_chunks
from .span_choice import choose_spans
from .span_trees import SpanTrees

__all__ = ["SPAN_COLUMNS", "find_span_phrases"]

# The chains of phrases over several words, and over one word, where there can be none.
SPAN_COLUMNS = ("phrases", "word_phrases")


def find_span_phrases(
    scores: Mapping[str, Any], layout: Layout, labels: Mapping[str, Sequence[str]], gap_cost: float
) -> Phrases:
    pointer: ArcScores = scores["constituents"]
    starts, ends, span_right, arcs = _find_spans(scores["spans"], pointer, layout)
    chains, label_right, odds = _label_spans(scores["spans"], starts, ends, labels)
    trees = SpanTrees(starts, ends, chains, arcs)
    move_right = trees.move_displaced(
        odds,
        lambda heads, rows: pointer.label_logits(heads, rows, ("constituents",))["constituents"],
        labels["constituents"],
        gap_cost,
    )
    columns = trees.columns()
    heads = np.array(columns["heads"])
    others = tuple(column for column in pointer.columns if column != "constituents")
    logits = partial(pointer.label_logits, layout.in_batch(heads), columns=others)
    for column, indices in best_labels(logits, len(heads)).items():
        columns[column] = list(map(labels[column].__getitem__, indices.tolist()))
    if layout.is_cut:
        columns["heads"] = layout.in_sentence(heads).tolist()
    estimates = np.array([span_right * label_right * move_right, span_right, label_right])
    evidence = np.array([*logit(estimates), move_right < 1, ends - starts > 1], np.float32).T
    return Phrases(AugmentedTree(**columns), evidence)


def _find_spans(
    spans: SpanScores, pointer: ArcScores, layout: Layout
) -> tuple[Ints, Ints, Floats, list[Floats]]:
    """Their starts, ends and probabilities, and each sentence's probabilities of arcs."""
    found, arcs = [], {}
    groups = zip(pointer.groups, spans.charts(), pointer.log_probabilities(), strict=True)
    for group, chart, log_arcs in groups:
        own_arcs, firsts = np.exp(log_arcs[:, :, 1:]).astype(np.float64), group.words[:, 0]
        counted = ~layout.is_punctuation[group.words]
        sentences, starts, ends, right = choose_spans(chart, own_arcs, counted, group.lengths)
        found.append((starts + firsts[sentences], ends + firsts[sentences], right))
        for row, (first, n) in enumerate(zip(firsts.tolist(), group.lengths.tolist(), strict=True)):
            arcs[first] = own_arcs[row, :n, :n]
    starts, ends, right = map(np.concatenate, zip(*found, strict=True))
    order = starts.argsort(kind="stable")
    return starts[order], ends[order], right[order], [arcs[first] for first in sorted(arcs)]


def _label_spans(
    spans: SpanScores, starts: Ints, ends: Ints, labels: Mapping[str, Sequence[str]]
) -> tuple[list[str], Floats, Floats]:
    """Their chains, the probabilities of those, and their log-odds of being displaced."""
    chains, (right, odds) = np.empty(len(starts), object), np.empty((2, len(starts)), np.float32)
    is_wide = ends - starts > 1
    for column, is_own in zip(SPAN_COLUMNS, (is_wide, ~is_wide), strict=True):
        own = is_own.nonzero()[0]
        for rows in map(own.__getitem__, in_chunks(len(own))):
            logits = spans.label_logits(starts[rows], ends[rows], (column, "displaced"))
            guess, (stays, leaves) = Guess(logits[column]), logits["displaced"].T
            chains[rows] = list(map(labels[column].__getitem__, guess.indices.tolist()))
            right[rows], odds[rows] = guess.probabilities, leaves - stays
    return chains.tolist(), right, odds
