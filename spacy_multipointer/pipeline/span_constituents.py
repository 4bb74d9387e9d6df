"""Between a network's span scores and constituents: the labels, the loss, and the search."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from ..decoding.confidence import logit
from ..decoding.span_choice import choose_spans
from ..decoding.span_trees import SpanTrees
from ..ml.torch.classifier import label_loss
from ..ml.torch.pointer import Pointers
from ..ml.torch.spans import BracketScores
from ..tokens.words import Words
from ..trees import Tree
from ..trees.transforms.augmented import AugmentedTree, decode
from ..trees.transforms.spans import to_raised_spans
from .arcs import in_batch, join_parts
from .labelling import Guess

__all__ = ["SPAN_COLUMNS", "SpanParse", "find_span_parse", "span_labels", "span_loss"]

Ints = NDArray[np.int64]
Floats = NDArray[np.float32]
Labels = Mapping[str, Sequence[str]]

# The chains of phrases over several words, and over one word, where there can be none.
SPAN_COLUMNS = ("phrases", "word_phrases")


class SpanParse(NamedTuple):
    arcs: AugmentedTree
    """Columns over the batch's words. In place of confidences they have rows of `evidence`."""
    evidence: Floats

    def layers(self, confidences: Sequence[float]) -> dict[str, dict[str, list[Any]]]:
        arcs: Any = self.arcs
        by_row = {None: 1.0, **dict(enumerate(confidences))}
        return {
            "constituents": {
                "heads": arcs.heads,
                "labels": arcs.labels,
                "functions": arcs.functions,
                "head_functions": arcs.head_functions,
                "confidences": [by_row[row] for row in arcs.confidences],
            },
            "unaries": {
                "labels": arcs.unaries,
                "functions": arcs.unary_functions,
                "confidences": [by_row[row] for row in arcs.unary_confidences],
            },
        }

    def trees(self, words: Words) -> list[Tree]:
        columns: Any = self.arcs
        return [
            decode(AugmentedTree(*(column[start:end] for column in columns)))
            for _, start, end in words.sentences()
        ]


def span_labels(trees: Iterable[Tree | None]) -> dict[str, list[str]]:
    spans = [span for tree in trees if tree for span in to_raised_spans(tree)]
    return {
        "phrases": [span.chain for span in spans if span.end - span.start > 1],
        "word_phrases": [span.chain for span in spans if span.end - span.start == 1],
    }


def span_loss(
    scores: BracketScores, trees: Sequence[Tree | None], bounds: Ints, labels: Labels
) -> Tensor:
    phrases, word_phrases = ({name: n for n, name in enumerate(labels[c])} for c in SPAN_COLUMNS)
    rows = [
        (
            first + start,
            first + end,
            phrases.get(name, -1) if end - start > 1 else -1,
            word_phrases.get(name, -1) if end - start == 1 else -1,
            is_displaced,
        )
        for first, tree in zip(bounds.tolist(), trees, strict=False)
        if tree is not None
        for start, end, name, is_displaced in to_raised_spans(tree)
    ]
    starts, ends, *targets = np.array(rows, np.int64).reshape(-1, 5).T
    total = scores.span_loss(starts, ends)
    for logits, own in zip(scores.labels(starts, ends).values(), targets, strict=True):
        total = total + label_loss(logits, torch.as_tensor(own, device=logits.device))
    return total


def find_span_parse(
    words: Words, spans: BracketScores, pointer: Pointers, labels: Labels, *, gap_cost: float
) -> SpanParse:
    found, arcs = [], {}
    groups = zip(spans.groups, spans.charts(), pointer.log_probabilities(), strict=True)
    for group, scores, log_arcs in groups:
        own_arcs, firsts = np.exp(log_arcs[:, :, 1:]), group.words[:, 0]
        counted = group.mask & ~words.is_punctuation[group.words]
        sentences, starts, ends, right = choose_spans(scores, own_arcs, counted, group.lengths)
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
    trees = SpanTrees(starts, ends, chains, [arcs[first] for first in words.part_bounds[:-1]])
    move_right = trees.move_displaced(
        np.diff(logits["displaced"])[:, 0] - gap_cost,
        lambda heads, rows: pointer.label_logits(heads, rows)["constituents"],
        labels["constituents"],
    )
    columns = trees.columns()
    heads = np.array(columns["heads"])
    for column, values in pointer.label_logits(in_batch(words, heads)).items():
        if column != "constituents":
            columns[column] = [labels[column][index] for index in values.argmax(-1).tolist()]
    if words.is_cut:
        columns["heads"] = join_parts(words, heads)[0].tolist()
    estimates = np.array([span_right * label_right * move_right, span_right, label_right])
    evidence = np.array([*logit(estimates), move_right < 1, is_wide], np.float32).T
    return SpanParse(AugmentedTree(**columns), evidence)
