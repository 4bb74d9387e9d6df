"""The fast path of `PointerNetwork`."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from torch import nn

from ...decoding.arrays import Floats, Ints
from ...decoding.scores import ArcScores, Rows
from ..torch.batching import Group
from ..torch.biaffine import ArcLabeller
from ..torch.pointer import PointerNetwork
from .graph import Graph
from .integers import Quantized, quantize_rows, quantized_linear
from .lstm import add_lstm
from .words import column_slices

_NEVER, _ZERO = np.float32(-np.inf), np.float32(0)


class FastPointerNetwork:
    def __init__(self, network: PointerNetwork) -> None:
        tasks: dict[str, Any] = dict(network.tasks)
        self.permutes = network.permutes
        self.max_distance = next(iter(tasks.values())).pointer.max_distance
        self.labellers = {name: _FastLabeller(task.labeller) for name, task in tasks.items()}
        arc_root, label_root = network.root.detach().split(network.sizes)
        self.label_root = label_root.numpy()
        for_arcs, for_labels = slice(len(arc_root)), slice(len(arc_root), None)

        graph = Graph()
        states, distances, forbidden = graph.input(), graph.input("int64"), graph.input()
        shape = graph.add("Concat", graph.add("Shape", forbidden, end=2), [-1], axis=0)
        distances = graph.add("Expand", distances, graph.add("Shape", forbidden))

        def mlp(layer: nn.Linear, inputs: Quantized, outputs: slice = slice(None)) -> str:
            return graph.elu(quantized_linear(graph, inputs, layer, outputs))

        def by_sentence(rows: str) -> str:
            return graph.add("Reshape", rows, shape)

        encoded = quantize_rows(graph, states)
        targets = by_sentence(mlp(network.target_mlp, encoded, for_arcs))
        if network.projection is not None:
            states = by_sentence(mlp(network.projection, encoded))
        arcs, labels = [], [mlp(network.target_mlp, encoded, for_labels)]
        for task in tasks.values():
            decoded = encoded
            if task.decoder is not None:
                outputs = add_lstm(graph, states, task.decoder)
                decoded = quantize_rows(graph, graph.add("Flatten", outputs, axis=2))
            words = quantize_rows(graph, mlp(task.mlp, decoded, for_arcs))
            queries = by_sentence(quantized_linear(graph, words, task.pointer.bilinear))
            scores = graph.add("com.microsoft.FusedMatMul", queries, targets, transB=1)
            if task.pointer.distance is not None:
                by_distance = by_sentence(quantized_linear(graph, words, task.pointer.distance))
                by_target = graph.add("GatherElements", by_distance, distances, axis=2)
                scores = graph.add("Add", scores, by_target)
            root = graph.add("MatMul", queries, arc_root[:, None])
            if network.permutes:
                root = graph.add("Add", root, np.array(_NEVER))
            scores = graph.add("Concat", root, graph.add("Add", scores, forbidden), axis=2)
            arcs.append(graph.add("LogSoftmax", scores, axis=-1))
            labels.append(mlp(task.mlp, decoded, for_labels))
        self.run = graph.compile(*arcs, *labels)

    def __call__(self, inputs: Floats, groups: Sequence[Group]) -> dict[str, ArcScores]:
        n_tasks = len(self.labellers)
        # Each word's state as a target, and then in each task. The last row is the root's.
        labels = np.empty((1 + n_tasks, len(inputs) + 1, len(self.label_root)), np.float32)
        arcs = []
        for group in groups:
            results = self.run(inputs.take(group.words.ravel(), axis=0), *self._pairs(group))
            arcs.append(results[:n_tasks])
            destinations = group.destinations.ravel()
            for table, states in zip(labels, results[n_tasks:], strict=True):
                table[destinations] = states
        labels[0, -1] = self.label_root
        return {
            name: _FastScores(
                groups,
                [scores[task] for scores in arcs],
                labels[1 + task, :-1],
                labels[0],
                labeller,
            )
            for task, (name, labeller) in enumerate(self.labellers.items())
        }

    def _pairs(self, group: Group) -> tuple[Ints, Floats]:
        """For each word and target, the column of their distance, and -inf if it is no arc."""
        places = np.arange(group.words.shape[1])
        distances = places - places[:, None]
        forbidden = np.where(group.mask[:, None], _ZERO, _NEVER) + np.where(
            distances | self.permutes, _ZERO, _NEVER
        )
        limit = self.max_distance
        return np.minimum(np.maximum(distances + limit, 0), 2 * limit), forbidden


class _FastLabeller:
    def __init__(self, labeller: ArcLabeller) -> None:
        self.columns = list(labeller.n_labels)
        graph = Graph()
        words, targets = graph.input(), graph.input()
        joined = graph.add("Concat", words, targets, graph.add("Mul", words, targets), axis=-1)
        features, parts = quantize_rows(graph, joined), column_slices(labeller.n_labels)
        logits = [quantized_linear(graph, features, labeller.diagonal, part) for part in parts]
        if labeller.bilinear is not None:
            queries = graph.linear(words, labeller.bilinear)
            queries = graph.add("Reshape", queries, [0, parts[0].stop, -1])
            products = graph.add("MatMul", queries, graph.add("Unsqueeze", targets, [2]))
            logits[0] = graph.add("Add", logits[0], graph.add("Squeeze", products, [2]))
        self.run = graph.compile(*logits)

    def __call__(self, words: Floats, targets: Floats) -> dict[str, Floats]:
        return dict(zip(self.columns, self.run(words, targets), strict=True))


class _FastScores(NamedTuple):
    groups: Sequence[Group]
    arcs: Sequence[Floats]
    words: Floats
    targets: Floats
    labeller: _FastLabeller

    @property
    def columns(self) -> list[str]:
        return self.labeller.columns

    def log_probabilities(self) -> Sequence[Floats]:
        return self.arcs

    def label_logits(self, targets: Ints, rows: Rows = slice(None)) -> dict[str, Floats]:
        return self.labeller(self.words[rows], self.targets.take(targets[rows], axis=0))
