"""The stand-in for `PointerNetwork`."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from torch import Tensor, nn

from ..batching import Group
from ..biaffine import ArcLabeller, BiaffinePointer
from ..pointer import PointerNetwork, Pointers, forbidden_arcs
from .graph import Graph, by_rows
from .integers import Floats, Quantized, quantize_rows, quantized_linear
from .lstm import add_lstm
from .words import split_columns

__all__ = ["FastPointerNetwork"]

_NEVER, _ZERO = np.float32(-np.inf), np.float32(0)


class FastPointerNetwork:
    def __init__(self, network: PointerNetwork) -> None:
        tasks: dict[str, Any] = dict(network.tasks)
        self.permutes = network.permutes
        self.labellers = {name: _FastLabeller(task.labeller) for name, task in tasks.items()}
        arc_root, label_root = network.root.detach().split(network.sizes)
        self.label_root = label_root.numpy()

        graph = Graph()
        states, distances, forbidden = graph.input(), graph.input("int64"), graph.input()

        def mlp(layer: nn.Linear, inputs: Quantized) -> str:
            return graph.add("Elu", quantized_linear(graph, inputs, layer))

        encoded = quantize_rows(graph, states)
        arc_targets, label_targets = graph.split(mlp(network.target_mlp, encoded), network.sizes)
        arc_targets = graph.add("Transpose", arc_targets, perm=[0, 2, 1])
        if network.projection is not None:
            states = mlp(network.projection, encoded)
        arcs, label_words = [], []
        for task in tasks.values():
            decoded = encoded
            if task.decoder is not None:
                decoded = quantize_rows(graph, add_lstm(graph, states, task.decoder))
            arc_words, labels = graph.split(mlp(task.mlp, decoded), network.sizes)
            scores = _point(graph, task.pointer, arc_words, arc_targets, arc_root, distances)
            arcs.append(graph.add("LogSoftmax", graph.add("Add", scores, forbidden), axis=-1))
            label_words.append(labels)
        self.run = graph.compile(*arcs, graph.add("Concat", label_targets, *label_words, axis=-1))

    def __call__(self, inputs: Floats, groups: Sequence[Group]) -> dict[str, Pointers]:
        size = len(self.label_root)
        # A row for each word and the root: its state as a target, and then in each task.
        labels = np.empty((len(inputs) + 1, (1 + len(self.labellers)) * size), np.float32)
        labels[-1, :size] = self.label_root
        arcs = []
        for group in groups:
            batch, length = group.words.shape
            places = np.arange(length)
            distances = np.repeat((places - places[:, None])[None], batch, axis=0)
            forbidden = np.where(forbidden_arcs(group, self.permutes), _NEVER, _ZERO)
            *scores, states = self.run(inputs[group.words], distances, forbidden)
            labels[group.rows] = states[group.mask]
            arcs.append(scores)
        return {
            name: _FastScores(
                groups,
                [scores[task] for scores in arcs],
                labels[:-1, (task + 1) * size : (task + 2) * size],
                labels[:, :size],
                labeller,
            )
            for task, (name, labeller) in enumerate(self.labellers.items())
        }


class _FastLabeller:
    def __init__(self, labeller: ArcLabeller) -> None:
        self.n_labels = labeller.n_labels
        graph = Graph()
        words, targets = graph.input(), graph.input()
        features = graph.add("Concat", words, targets, graph.add("Mul", words, targets), axis=-1)
        logits = graph.linear(features, labeller.diagonal)
        if labeller.bilinear is not None:
            n_first, *others = labeller.n_labels.values()
            queries = graph.add("Reshape", graph.linear(words, labeller.bilinear), [0, n_first, -1])
            products = graph.add("MatMul", queries, graph.add("Unsqueeze", targets, [2]))
            padded = graph.add("Pad", graph.add("Squeeze", products, [2]), [0, 0, 0, sum(others)])
            logits = graph.add("Add", logits, padded)
        self.run = graph.compile(logits)

    def __call__(self, words: Floats, targets: Floats) -> dict[str, Floats]:
        return split_columns(by_rows(self.run, words, targets), self.n_labels)


class _FastScores(NamedTuple):
    groups: Sequence[Group]
    arcs: Sequence[Floats]
    words: Floats
    targets: Floats
    labeller: _FastLabeller

    def log_probabilities(self) -> Sequence[Floats]:
        return self.arcs

    def label_logits(self, targets: NDArray[np.int64]) -> dict[str, Floats]:
        return self.labeller(self.words, self.targets[targets])


def _point(
    graph: Graph, pointer: BiaffinePointer, words: str, targets: str, root: Tensor, distances: str
) -> str:
    queries = graph.linear(words, pointer.bilinear)
    scores = graph.add("MatMul", queries, targets)
    if pointer.distance is not None:
        limit = np.array(pointer.max_distance)
        columns = graph.add("Add", graph.add("Clip", distances, np.array(-limit), limit), limit)
        by_distance = graph.linear(words, pointer.distance)
        scores = graph.add("Add", scores, graph.add("GatherElements", by_distance, columns, axis=2))
    return graph.add("Concat", graph.add("MatMul", queries, root[:, None]), scores, axis=2)
