"""Constituents from a network with span scores. The spans agree, so there is nothing to repair."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from ..trees.transforms.augmented import AugmentedTree
from .confidence import logit
from .layout import Layout
from .phrases import Phrases
from .scores import ArcScores, Guess, SpanScores
from .span_choice import choose_spans
from .span_trees import SpanTrees

__all__ = ["SPAN_COLUMNS", "find_span_phrases"]

# The chains of phrases over several words, and over one word, where there can be none.
SPAN_COLUMNS = ("phrases", "word_phrases")


def find_span_phrases(
    scores: Mapping[str, Any], layout: Layout, labels: Mapping[str, Sequence[str]], gap_cost: float
) -> Phrases:
    spans: SpanScores = scores["spans"]
    pointer: ArcScores = scores["constituents"]
    found, arcs = [], {}
    groups = zip(pointer.groups, spans.charts(), pointer.log_probabilities(), strict=True)
    for group, chart, log_arcs in groups:
        own_arcs, firsts = np.exp(log_arcs[:, :, 1:]), group.words[:, 0]
        counted = group.mask & ~layout.is_punctuation[group.words]
        sentences, starts, ends, right = choose_spans(chart, own_arcs, counted, group.lengths)
        found.append((starts + firsts[sentences], ends + firsts[sentences], right))
        for first, length, own in zip(firsts, group.lengths, own_arcs, strict=True):
            arcs[first] = own[:length, :length]
    starts, ends, span_right = map(np.concatenate, zip(*found, strict=True))
    order = np.lexsort((-ends, starts))
    starts, ends, span_right = starts[order], ends[order], span_right[order]

    logits, is_wide = spans.label_logits(starts, ends), ends - starts > 1
    wide, single = (Guess(logits[column]) for column in SPAN_COLUMNS)
    names = [*labels["phrases"], *labels["word_phrases"]]
    indices = np.where(is_wide, wide.indices, single.indices + len(labels["phrases"]))
    label_right = np.where(is_wide, wide.probabilities, single.probabilities)

    chains = [names[index] for index in indices.tolist()]
    trees = SpanTrees(starts, ends, chains, [arcs[first] for first in sorted(arcs)])
    move_right = trees.move_displaced(
        np.diff(logits["displaced"])[:, 0],
        lambda heads, rows: pointer.label_logits(heads, rows)["constituents"],
        labels["constituents"],
        gap_cost,
    )
    columns = trees.columns()
    heads = np.array(columns["heads"])
    for column, values in pointer.label_logits(layout.in_batch(heads)).items():
        if column != "constituents":
            columns[column] = [labels[column][index] for index in values.argmax(-1).tolist()]
    columns["heads"] = layout.in_sentence(heads).tolist()
    estimates = np.array([span_right * label_right * move_right, span_right, label_right])
    evidence = np.array([*logit(estimates), move_right < 1, is_wide], np.float32).T
    return Phrases(AugmentedTree(**columns), evidence)
