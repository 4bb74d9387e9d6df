"""The fast path of `PointerNetwork`, on a batch's words without padding."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import torch

from ...decoding.arrays import Floats, Ints
from ...decoding.scores import ALL, Columns, Logits, Rows
from ..kernels import Matrix, multiply_each, run_lstm, score_pairs
from ..torch.batching import Group
from ..torch.biaffine import BiaffinePointer
from ..torch.pointer import PointerNetwork
from ..torch.spans import SpanScorer
from .labels import FastLabeller
from .layers import fast_linear, longest_first, lstm_matrices, split_linear, to_matrix, windows
from .softmax import log_softmax


class _Task(NamedTuple):
    decoder: list[tuple[Matrix, Matrix]] | None
    mlps: list[Matrix]
    queries: Matrix
    labeller: FastLabeller


class FastPointerNetwork:
    def __init__(self, network: PointerNetwork) -> None:
        arc_root, label_root = network.root.detach().split(network.sizes)
        self.permutes, self.label_root = network.permutes, label_root.numpy()[None]
        tasks: dict[str, Any] = dict(network.tasks)
        self.tasks = {
            name: _Task(
                task.decoder and lstm_matrices(task.decoder),
                split_linear(task.mlp, network.sizes),
                _queries(task.pointer, arc_root),
                FastLabeller(task.labeller),
            )
            for name, task in tasks.items()
        }
        # All the layers that read the encoder's vectors, in one pass.
        self.mlps = split_linear(network.target_mlp, network.sizes)
        if network.projection is None:
            self.mlps += [mlp for task in self.tasks.values() for mlp in task.mlps]
        else:
            self.mlps.append(fast_linear(network.projection))
        self.spans = network.spans and _FastSpanScorer(network.spans)

    def __call__(self, inputs: Floats, groups: Sequence[Group]) -> dict[str, Any]:
        inputs = np.ascontiguousarray(inputs, np.float32)
        # First, so that its large arrays are freed before the others are made.
        scores: dict[str, Any] = {} if self.spans is None else {"spans": self.spans(inputs, groups)}
        targets, labels, *hidden = multiply_each(self.mlps, inputs, elu=True)
        labels = np.concatenate([labels, self.label_root])
        for number, (name, task) in enumerate(self.tasks.items()):
            if task.decoder is None:
                for_arcs, for_labels = hidden[2 * number : 2 * number + 2]
            else:
                decoded = run_lstm(task.decoder, hidden[0], *longest_first(groups))
                for_arcs, for_labels = multiply_each(task.mlps, decoded, elu=True)
            queries = task.queries.multiply(for_arcs)
            arcs = [self._arcs(queries, targets, group) for group in groups]
            scores[name] = _FastArcScores(groups, arcs, for_labels, labels, task.labeller)
        return scores

    def _arcs(self, queries: Floats, targets: Floats, group: Group) -> Floats:
        sentences = group.words[:, 0], group.lengths
        scores = score_pairs(queries[:, :-1], targets, *sentences)
        return log_softmax(scores, queries[:, -1], *sentences, self.permutes)


def _queries(pointer: BiaffinePointer, root: torch.Tensor | None = None) -> Matrix:
    """One layer for a word's query, its terms for distances, and its score for the root."""
    own = filter(None, (pointer.bilinear, pointer.distance))
    layers: list[tuple[torch.Tensor, ...]] = [(layer.weight, layer.bias) for layer in own]
    if root is not None:
        layers.append((root[None] @ pointer.bilinear.weight, root[None] @ pointer.bilinear.bias))
    return to_matrix(*map(torch.cat, zip(*layers, strict=True)))


class _FastSpanScorer:
    def __init__(self, spans: SpanScorer) -> None:
        self.mlps = split_linear(spans.fenceposts, 2 * spans.sizes)
        self.queries, self.labeller = _queries(spans.scorer), FastLabeller(spans.labeller)

    def __call__(self, inputs: Floats, groups: Sequence[Group]) -> "_FastSpanScores":
        # With a row of zeros around each sentence, any two rows in succession are a fencepost.
        steps = np.ones(len(inputs), np.int64)
        steps[longest_first(groups)[0]] = 2
        befores = steps.cumsum() - 2
        spaced = np.zeros((befores[-1] + 3, inputs.shape[1]), np.float32)
        spaced[befores + 1] = inputs
        starts, openings, ends, closings = multiply_each(self.mlps, windows(spaced, 2), elu=True)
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

    def label_logits(self, targets: Ints, rows: Rows = ALL, columns: Columns = None) -> Logits:
        return self.labeller(self.words[rows], self.targets.take(targets[rows], axis=0), columns)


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
        openings = self.openings.take(self.befores[starts], axis=0)
        return self.labeller(openings, self.closings.take(self.befores[ends - 1] + 1, 0), columns)
