"""Between a network's span scores and constituents: the labels, the loss, and the search."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import chain, pairwise
from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from scipy.special import expit, softmax
from torch import Tensor

from ..decoding.confidence import logit
from ..decoding.span_trees import SpanTree, choose_spans
from ..modules.classifier import label_loss
from ..modules.pointer import Pointers
from ..modules.spans import BracketScores
from ..tokens.words import Words
from ..transforms.augmented import AugmentedTree, decode, encode, joined_category, split_label
from ..transforms.spans import to_raised_spans
from ..trees import Tree
from .arcs import in_batch, join_parts
from .labelling import Guess

__all__ = ["SPAN_COLUMNS", "SpanParse", "find_span_parse", "span_labels", "span_loss"]

Ints = NDArray[np.int64]
Floats = NDArray[np.float32]
Labels = Mapping[str, Sequence[str]]

# The chains of phrases over several words, and over one word, where there can be none.
SPAN_COLUMNS = ("phrases", "word_phrases")
_LEAST_ODDS = -4
_OTHER_ORDER = 0.5
_HOST_WEIGHT = 1.0


class SpanParse(NamedTuple):
    arcs: AugmentedTree
    """Columns over the batch's words. In place of confidences they have rows of `evidence`."""
    evidence: Floats

    def layers(self, confidences: Sequence[float]) -> dict[str, dict[str, list[Any]]]:
        arcs: Any = self.arcs
        return {
            "constituents": {
                "heads": arcs.heads,
                "labels": arcs.labels,
                "functions": arcs.functions,
                "head_functions": arcs.head_functions,
                "confidences": [confidences[row] for row in arcs.confidences],
            },
            "unaries": {
                "labels": arcs.unaries,
                "functions": arcs.unary_functions,
                "confidences": [confidences[row] for row in arcs.unary_confidences],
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
    for group, scores, log_arcs in zip(
        spans.groups, spans.charts(), pointer.log_probabilities(), strict=True
    ):
        own_arcs, firsts = np.exp(log_arcs[:, :, 1:]), group.words[:, 0]
        counted = group.mask & ~words.is_punctuation[group.words]
        chart = choose_spans(scores, own_arcs, counted, group.lengths)
        offsets = firsts[chart.sentences]
        found.append((chart.starts + offsets, chart.ends + offsets, chart.probabilities))
        for first, length, own in zip(firsts.tolist(), group.lengths.tolist(), own_arcs):
            arcs[first] = own[:length, :length]
    starts, ends, span_right = map(np.concatenate, zip(*found, strict=True))
    order = np.lexsort((-ends, starts))
    starts, ends, span_right = starts[order], ends[order], span_right[order]

    logits = spans.label_logits(starts, ends)
    is_wide = ends - starts > 1
    wide, single = (Guess(logits[column]) for column in SPAN_COLUMNS)
    names = [*labels["phrases"], *labels["word_phrases"]]
    indices = np.where(is_wide, wide.indices, single.indices + len(labels["phrases"]))
    label_right = np.where(is_wide, wide.probabilities, single.probabilities)
    odds = logits["displaced"][:, 1] - logits["displaced"][:, 0]

    span_bounds = np.searchsorted(starts, words.part_bounds).tolist()
    firsts = words.part_firsts[starts]
    listed = list(
        zip((starts - firsts).tolist(), (ends - firsts).tolist(), map(names.__getitem__, indices))
    )
    trees = [
        SpanTree(listed[a:b], arcs[first])
        for first, (a, b) in zip(words.part_bounds.tolist(), pairwise(span_bounds))
    ]

    inventory = labels["constituents"]
    categories = np.array([joined_category(label) for label in inventory])
    orders = np.array([split_label(label)[1] or 0 for label in inventory])
    targets = np.full(len(words), -1)
    for span in np.flatnonzero(odds > _LEAST_ODDS).tolist():
        part = int(np.searchsorted(span_bounds, span, side="right")) - 1
        tree, first = trees[part], int(words.part_bounds[part])
        node = tree.tops[span - span_bounds[part]]
        if hosts := tree.hosts(node):
            word = tree.head_words[node]
            head = max((tree.head_words[h] for h in hosts), key=tree.arcs[word].__getitem__)
            targets[first + word] = first + head
            p = softmax(pointer.label_logits(targets, np.array([first + word]))["constituents"][0])
            best, host = max(
                (
                    p[categories == tree.labels[h]]
                    @ np.where(
                        orders[categories == tree.labels[h]] == tree.order(h), 1, _OTHER_ORDER
                    ),
                    h,
                )
                for h in hosts
                if tree.head_words[h] == head
            )
            if odds[span] + _HOST_WEIGHT * logit(best * tree.arcs[word, head]) > gap_cost:
                tree.move(node, host)

    has_gap = np.zeros(len(starts), bool)
    encoded = []
    for tree, offset in zip(trees, span_bounds):
        built = tree.build(lambda span: span + offset)
        for phrase in built.phrases:
            if built.has_gap(phrase):
                has_gap[built.nodes[phrase].confidence] = True
        encoded.append(encode(built))
    columns = {
        name: list(chain.from_iterable(getattr(e, name) or [0] * len(e.heads) for e in encoded))
        for name in ("heads", "labels", "confidences", "unaries", "unary_confidences")
    }
    for name in ("confidences", "unary_confidences"):
        columns[name] = list(map(int, columns[name]))
    heads = np.array(columns["heads"])
    for column, values in pointer.label_logits(in_batch(words, heads)).items():
        if column != "constituents":
            columns[column] = [labels[column][index] for index in values.argmax(-1).tolist()]
    if words.is_cut:
        columns["heads"] = join_parts(words, heads)[0].tolist()
    evidence = [
        *logit(np.array([span_right * label_right, span_right, label_right])),
        has_gap,
        is_wide,
    ]
    columns["confidences"] = [min(r, len(starts) - 1) for r in columns["confidences"]]
    columns["unary_confidences"] = [min(r, len(starts) - 1) for r in columns["unary_confidences"]]
    return SpanParse(AugmentedTree(**columns), np.array(evidence, np.float32).T)
