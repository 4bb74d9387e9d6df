"""The fast path of `PointerNetwork`, on a batch's words without padding."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from ...decoding.arrays import Floats, Ints
from ...decoding.scores import Columns, Group, Logits
from ...kernels import (
    Matrix,
    multiply_each,
    multiply_fenceposts,
    run_lstm,
    score_heads,
    score_pairs,
)
from ...settings import PointerSettings
from .labels import FastLabeller
from .rows import longest_first
from .weights import Linear, WeightReader

# Wider spans share one term for their width.
MAX_SPAN_WIDTH = 12


class _FastTask(NamedTuple):
    decoder: list[tuple[Matrix, Matrix]] | None
    mlps: list[Matrix]
    queries: Matrix
    labeller: FastLabeller


class FastPointerNetwork:
    """Scores the arcs of each task, and the spans if there are labels for those."""

    def __init__(
        self,
        settings: PointerSettings,
        weights: WeightReader,
        *,
        input_size: int,
        n_labels: Mapping[str, Mapping[str, int]],
        permutes: bool = False,
    ) -> None:
        sizes, n_decoded = [settings.arc_size, settings.label_size], settings.decoder_size
        arc_root, label_root = np.split(weights.array("root", sum(sizes)), sizes[:1])
        self.permutes, self.label_root = permutes, label_root[None]
        self.tasks, self.spans = {}, None
        for name, columns in n_labels.items():
            if name == "spans":
                self.spans = _FastSpanScorer(settings, weights.part(name), input_size, columns)
                continue
            own = weights.part(f"tasks.{name}")
            self.tasks[name] = _FastTask(
                [own.lstm("decoder", n_decoded, n_decoded)] if n_decoded else None,
                own.linear("mlp", n_decoded or input_size, sum(sizes)).split(sizes),
                _queries(own.part("pointer"), sizes[0], settings.max_distance, arc_root),
                FastLabeller(own.part("labeller"), sizes[1], columns, full=settings.full_labeller),
            )
        # All the layers that read the encoder's vectors do so in one pass.
        self.mlps = weights.linear("target_mlp", input_size, sum(sizes)).split(sizes)
        if n_decoded:
            self.mlps.append(weights.linear("projection", input_size, n_decoded).quantize())
        else:
            self.mlps += [mlp for task in self.tasks.values() for mlp in task.mlps]

    def __call__(self, inputs: Floats, groups: Sequence[Group]) -> dict[str, Any]:
        inputs = np.ascontiguousarray(inputs, np.float32)
        # First, so that its large arrays are freed before the others are made.
        scores: dict[str, Any] = {} if self.spans is None else {"spans": self.spans(inputs, groups)}
        targets, labels, *hidden = multiply_each(self.mlps, inputs, elu=True)
        labels = np.concatenate([labels, self.label_root])
        sentences = [(group.words[:, 0], group.lengths) for group in groups]
        for number, (name, task) in enumerate(self.tasks.items()):
            if task.decoder is None:
                for_arcs, for_labels = hidden[2 * number : 2 * number + 2]
            else:
                decoded = run_lstm(task.decoder, hidden[0], *longest_first(groups))
                for_arcs, for_labels = multiply_each(task.mlps, decoded, elu=True)
            queries = task.queries.multiply(for_arcs)
            arcs = [score_heads(queries, targets, *own, self.permutes) for own in sentences]
            scores[name] = _FastArcScores(groups, arcs, for_labels, labels, task.labeller)
        return scores


def _queries(
    weights: WeightReader, size: int, max_distance: int, root: Floats | None = None
) -> Matrix:
    """Return one layer for a word's query, its terms for distances, and its score for the root."""
    layers = [bilinear := weights.linear("bilinear", size, size)]
    if max_distance:
        layers.append(weights.linear("distance", size, 2 * max_distance + 1))
    if root is not None:
        # In double precision, the order in which a processor adds the products does not show.
        products = (root[None].astype(np.float64) @ array for array in bilinear)
        layers.append(Linear(*(array.astype(np.float32) for array in products)))
    return Linear(*map(np.concatenate, zip(*layers, strict=True))).quantize()


class _FastSpanScorer:
    def __init__(
        self,
        settings: PointerSettings,
        weights: WeightReader,
        input_size: int,
        n_labels: Mapping[str, int],
    ) -> None:
        sizes = 2 * [settings.span_size, settings.label_size]
        self.mlps = weights.linear("fenceposts", 2 * input_size, sum(sizes)).split(sizes)
        self.queries = _queries(weights.part("scorer"), settings.span_size, MAX_SPAN_WIDTH)
        self.labeller = FastLabeller(weights.part("labeller"), sizes[1], n_labels, full=False)

    def __call__(self, inputs: Floats, groups: Sequence[Group]) -> "_FastSpanScores":
        # A sentence has one fencepost more than it has words.
        steps = np.ones(len(inputs), np.int64)
        steps[longest_first(groups)[0]] = 2
        befores = steps.cumsum() - 2
        starts, openings, ends, closings = multiply_fenceposts(self.mlps, inputs, befores, elu=True)
        queries = self.queries.multiply(starts)
        charts = [score_pairs(queries, ends, befores[g.words[:, 0]], g.lengths + 1) for g in groups]
        return _FastSpanScores(charts, befores, openings, closings, self.labeller)


class _FastArcScores(NamedTuple):
    groups: Sequence[Group]
    arcs: Sequence[Floats]
    words: Floats
    targets: Floats
    labeller: FastLabeller

    @property
    def columns(self) -> Sequence[str]:
        return self.labeller.columns.names

    def log_probabilities(self) -> Sequence[Floats]:
        return self.arcs

    def label_logits(self, words: Ints, heads: Ints, columns: Columns = None) -> Logits:
        return self.labeller(self.words, words, self.targets, heads, columns)


class _FastSpanScores(NamedTuple):
    spans: Sequence[Floats]
    befores: Ints
    """The fencepost before each word."""
    openings: Floats
    closings: Floats
    labeller: FastLabeller

    def charts(self) -> Sequence[Floats]:
        return self.spans

    def label_logits(self, starts: Ints, ends: Ints, columns: Columns = None) -> Logits:
        firsts, lasts = self.befores[starts], self.befores[ends - 1] + 1
        return self.labeller(self.openings, firsts, self.closings, lasts, columns)
