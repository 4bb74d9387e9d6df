"""Decoding constituents from a network with span scores."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np

from ...trees.transforms.augmented import AugmentedTree
from ..arrays import Floats, Ints
from ..confidence import logit
from ..guesses import Guess, look_up
from ..layout import Layout
from ..phrases import Phrases
from ..scores import ArcScores, SpanScores, best_labels, in_chunks
from .choice import choose_spans, find_doubles
from .trees import SpanTrees

__all__ = ["SPAN_COLUMNS", "find_span_phrases"]

# These columns label spans of several words, and single words, whose chain can be empty.
SPAN_COLUMNS = ("phrases", "word_phrases")


def find_span_phrases(
    scores: Mapping[str, Any], layout: Layout, labels: Mapping[str, Sequence[str]], gap_cost: float
) -> Phrases:
    """Return a batch's phrases, given the scores of its spans and its pointer.

    A displaced phrase moves, and makes a gap, only if the log-odds of that exceed `gap_cost`.
    """
    pointer: ArcScores = scores["constituents"]
    starts, ends, span_right, arcs, rows = _find_spans(scores["spans"], pointer, layout)
    chains, label_right, odds = _label_spans(scores["spans"], starts, ends, labels)
    if doubles := find_doubles(starts, ends, chains, span_right, layout.is_punctuation):
        kept = np.delete(np.arange(len(chains)), doubles)
        starts, ends, chains = starts[kept], ends[kept], look_up(chains, kept)
        span_right, label_right, odds = span_right[kept], label_right[kept], odds[kept]
    trees = SpanTrees(starts, ends, chains, layout.part_firsts, arcs, rows)
    move_right = trees.move_displaced(
        odds,
        lambda heads, rows: pointer.label_logits(heads, rows, ("constituents",))["constituents"],
        labels["constituents"],
        gap_cost,
    )
    columns = trees.columns()
    heads = columns["heads"]
    others = tuple(column for column in pointer.columns if column != "constituents")
    logits = partial(pointer.label_logits, heads, columns=others)
    for column, indices in best_labels(logits, len(heads)).items():
        columns[column] = look_up(labels[column], indices)
    columns["heads"] = layout.in_sentence(layout.in_part(heads)).tolist()
    estimates = np.array([span_right * label_right * move_right, span_right, label_right])
    evidence = np.array([*logit(estimates), move_right < 1, ends - starts > 1], np.float32).T
    return Phrases(AugmentedTree(**columns), evidence)


def _find_spans(
    spans: SpanScores, pointer: ArcScores, layout: Layout
) -> tuple[Ints, Ints, Floats, Floats, Ints]:
    """Return the chosen spans' starts, ends and probabilities, and the pointer's probabilities.

    The pointer's come as one flat array, and the offset in it of each word's row of heads.
    """
    found, logs = [], pointer.log_probabilities()
    arcs = np.empty(sum(group.words.size * group.words.shape[1] for group in pointer.groups))
    rows, used = np.empty(len(layout.texts), np.int64), 0
    for group, chart, log_arcs in zip(pointer.groups, spans.charts(), logs, strict=True):
        (batch, length), firsts = group.words.shape, group.words[:, 0]
        own_arcs = arcs[used : used + batch * length**2].reshape(batch, length, length)
        own_arcs[:] = np.exp(log_arcs)[:, :, 1:]
        rows[group.rows] = used + length * group.mask.ravel().nonzero()[0]
        used += own_arcs.size
        counted = ~layout.is_punctuation[group.words]
        sentences, starts, ends, right = choose_spans(chart, own_arcs, counted, group.lengths)
        found.append((starts + firsts[sentences], ends + firsts[sentences], right))
    if len(found) == 1 and len(pointer.groups[0].lengths) == 1:
        return *found[0], arcs, rows
    starts, ends, right = map(np.concatenate, zip(*found, strict=True))
    order = starts.argsort(kind="stable")
    return starts[order], ends[order], right[order], arcs, rows


def _label_spans(
    spans: SpanScores, starts: Ints, ends: Ints, labels: Mapping[str, Sequence[str]]
) -> tuple[list[str], Floats, Floats]:
    """Return each span's chain of labels, its probability, and the log-odds of displacement."""
    chains, (right, odds) = np.empty_like(starts), np.empty((2, len(starts)), np.float32)
    is_wide, names = ends - starts > 1, list[str]()
    for column, is_own in zip(SPAN_COLUMNS, (is_wide, ~is_wide), strict=True):
        own = is_own.nonzero()[0]
        for rows in map(own.__getitem__, in_chunks(len(own))):
            logits = spans.label_logits(starts[rows], ends[rows], (column, "displaced"))
            guess, (stays, leaves) = Guess(logits[column]), logits["displaced"].T
            chains[rows] = len(names) + guess.indices
            right[rows], odds[rows] = guess.probabilities, leaves - stays
        names += labels[column]
    return look_up(names, chains), right, odds
