"""The fast path of `PointerNetwork`."""

from collections.abc import Sequence
from itertools import accumulate, pairwise
from typing import Any, NamedTuple

import numpy as np
from torch import nn

from ...decoding.arrays import Floats, Ints
from ...decoding.scores import ALL, Columns, Logits, Rows
from ..torch.batching import Group
from ..torch.biaffine import BiaffinePointer
from ..torch.pointer import PointerNetwork
from ..torch.spans import SpanScorer
from .graph import Graph
from .integers import Quantized, quantize_rows, quantized_linear
from .labels import ColumnGraphs, fast_labeller
from .lstm import add_lstm

_NEVER, _ZERO = np.float32(-np.inf), np.float32(0)


class FastPointerNetwork:
    """One graph has both pointers and the span scores, which so share the work on their input."""

    def __init__(self, network: PointerNetwork) -> None:
        tasks: dict[str, Any] = dict(network.tasks)
        self.permutes = network.permutes
        self.labellers = {name: fast_labeller(task.labeller) for name, task in tasks.items()}
        self.span_labeller = fast_labeller(network.spans.labeller) if network.spans else None
        arc_root, label_root = network.root.detach().split(network.sizes)
        self.label_root = label_root.numpy()
        for_arcs, for_labels = slice(len(arc_root)), slice(len(arc_root), None)

        graph = Graph()
        states, distances, forbidden = graph.input(), graph.input("int64"), graph.input()
        pairs = _Pairs(graph, graph.add("Shape", forbidden), distances)
        encoded = quantize_rows(graph, states)
        targets = _mlp(graph, encoded, network.target_mlp, for_arcs)
        projected = None if network.projection is None else _mlp(graph, encoded, network.projection)
        arcs, labels = [], [_mlp(graph, encoded, network.target_mlp, for_labels)]
        for task in tasks.values():
            decoded = encoded
            if projected is not None:
                outputs = add_lstm(graph, pairs.by_sentence(projected), task.decoder)
                decoded = quantize_rows(graph, graph.add("Flatten", outputs, axis=2))
            words = _mlp(graph, decoded, task.mlp, for_arcs)
            queries, scores = pairs.score(task.pointer, words, targets)
            root = graph.add("MatMul", queries, arc_root[:, None])
            if network.permutes:
                root = graph.add("Add", root, np.array(_NEVER))
            scores = graph.add("Concat", root, graph.add("Add", scores, forbidden), axis=2)
            arcs.append(graph.add("LogSoftmax", scores, axis=-1))
            labels.append(_mlp(graph, decoded, task.mlp, for_labels))
        spans = [] if network.spans is None else _add_spans(graph, network.spans)
        self.run = graph.compile(*arcs, *labels, *spans)

    def __call__(self, inputs: Floats, groups: Sequence[Group]) -> dict[str, Any]:
        n_tasks, has_spans = len(self.labellers), self.span_labeller is not None
        # Each word's state as a target, in each task, and as the first and the last of a span.
        # The last row takes the padding, and then the root.
        shape = 1 + n_tasks + 2 * has_spans, len(inputs) + 1, len(self.label_root)
        labels, results = np.empty(shape, np.float32), []
        for group in groups:
            states = inputs.take(group.words, axis=0)
            arguments = [states.reshape(-1, inputs.shape[1]), *self._pairs(group)]
            if has_spans:
                arguments += _fenceposts(states, group)
            found, destinations = self.run(*arguments), group.destinations
            for table, rows in zip(labels, found[n_tasks : 2 * n_tasks + 1], strict=False):
                table[destinations.ravel()] = rows
            if has_spans:
                openings, closings = (r.reshape(len(states), -1, shape[2]) for r in found[-3:-1])
                labels[-2, destinations] = openings[:, :-1]
                labels[-1, destinations] = closings[:, 1:]
            results.append(found[:n_tasks] + found[-1:] * has_spans)
        labels[0, -1] = self.label_root
        tables = list(zip(*results, strict=True))
        scores: dict[str, Any] = {
            name: _FastArcScores(groups, tables[task], labels[1 + task, :-1], labels[0], labeller)
            for task, (name, labeller) in enumerate(self.labellers.items())
        }
        if self.span_labeller is not None:
            scores["spans"] = _FastSpanScores(
                tables[-1], labels[-2], labels[-1], self.span_labeller
            )
        return scores

    def _pairs(self, group: Group) -> tuple[Ints, Floats]:
        """For each word and target, their distance, and -inf if it is no arc."""
        distances = _distances(group.words.shape[1])
        is_arc = group.mask[:, None] & ((distances != 0) | self.permutes)
        return distances, np.where(is_arc, _ZERO, _NEVER)


class _Pairs:
    """Biaffine scores in a graph, of `shape` `(batch, length, length)`, from rows of places."""

    def __init__(self, graph: Graph, shape: str, distances: str) -> None:
        self.graph, self.shape, self.distances = graph, shape, distances
        self.rows_shape = graph.add("Concat", graph.add("Slice", shape, [0], [2]), [-1], axis=0)
        self.columns: dict[int, str] = {}

    def by_sentence(self, rows: str) -> str:
        return self.graph.add("Reshape", rows, self.rows_shape)

    def score(self, pointer: BiaffinePointer, words: str, targets: str) -> tuple[str, str]:
        """The words' queries, and the scores."""
        graph, inputs = self.graph, quantize_rows(self.graph, words)
        queries = self.by_sentence(quantized_linear(graph, inputs, pointer.bilinear))
        scores = graph.add(
            "com.microsoft.FusedMatMul", queries, self.by_sentence(targets), transB=1
        )
        if pointer.distance is None:
            return queries, scores
        if (limit := pointer.max_distance) not in self.columns:
            clipped = graph.add("Clip", self.distances, np.array(-limit), np.array(limit))
            self.columns[limit] = graph.add(
                "Expand", graph.add("Add", clipped, [limit]), self.shape
            )
        by_distance = self.by_sentence(quantized_linear(graph, inputs, pointer.distance))
        by_target = graph.add("GatherElements", by_distance, self.columns[limit], axis=2)
        return queries, graph.add("Add", scores, by_target)


def _mlp(graph: Graph, inputs: Quantized, layer: nn.Linear, outputs: slice = ALL) -> str:
    return graph.elu(quantized_linear(graph, inputs, layer, outputs))


def _add_spans(graph: Graph, spans: SpanScorer) -> list[str]:
    """From what `_fenceposts` gives: each one's states for labels, and the scores of spans."""
    fenceposts = quantize_rows(graph, graph.input())
    pairs = _Pairs(graph, graph.input("int64"), graph.input("int64"))
    starts, openings, ends, closings = (
        _mlp(graph, fenceposts, spans.fenceposts, slice(*bounds))
        for bounds in pairwise(accumulate(2 * spans.sizes, initial=0))
    )
    return [openings, closings, pairs.score(spans.scorer, starts, ends)[1]]


def _fenceposts(states: Floats, group: Group) -> list[Any]:
    """Rows of the states on both sides of each, the shape of their pairs, and their distances."""
    batch, length, width = states.shape
    sides = np.empty((batch, length + 1, 2, width), np.float32)
    sides[:, 1:, 0] = sides[:, :-1, 1] = states
    sides[:, 0, 0] = sides[:, -1, 1] = sides[np.arange(batch), group.lengths, 1] = 0
    shape = np.array([batch, length + 1, length + 1])
    return [sides.reshape(-1, 2 * width), shape, _distances(length + 1)]


def _distances(length: int) -> Ints:
    places = np.arange(length)
    return places - places[:, None]


class _FastArcScores(NamedTuple):
    groups: Sequence[Group]
    arcs: Sequence[Floats]
    words: Floats
    targets: Floats
    labeller: ColumnGraphs

    @property
    def columns(self) -> Sequence[str]:
        return self.labeller.columns

    def log_probabilities(self) -> Sequence[Floats]:
        return self.arcs

    def label_logits(self, targets: Ints, rows: Rows = ALL, columns: Columns = None) -> Logits:
        return self.labeller(columns, self.words[rows], self.targets.take(targets[rows], axis=0))


class _FastSpanScores(NamedTuple):
    spans: Sequence[Floats]
    openings: Floats
    closings: Floats
    labeller: ColumnGraphs

    def charts(self) -> Sequence[Floats]:
        return self.spans

    def label_logits(self, starts: Ints, ends: Ints, columns: Columns = None) -> Logits:
        return self.labeller(
            columns, self.openings.take(starts, 0), self.closings.take(ends - 1, 0)
        )
