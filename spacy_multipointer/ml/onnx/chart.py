"""The fast path of `ChartNetwork`: the labels of all spans, which are most of its work."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch

from ...decoding.arrays import Floats, Ints
from ...decoding.scores import Group, in_chunks
from ..torch.chart import ChartNetwork, ChartScores
from .graph import Graph, Run
from .integers import quantize_rows, quantized_linear


class FastChartNetwork:
    def __init__(self, network: ChartNetwork) -> None:
        self.network = network
        graph = Graph()
        openings, closings, firsts, lasts = map(graph.input, ["float32"] * 2 + ["int64"] * 2)
        left, left_factor = graph.split(graph.add("Gather", openings, firsts), network.sizes)
        right, right_factor = graph.split(graph.add("Gather", closings, lasts), network.sizes)
        widths = graph.add("Min", graph.add("Sub", lasts, firsts), [len(network.widths) - 1])
        summed = graph.add("Sum", left, right, graph.add("Gather", network.widths, widths))
        hidden = graph.add("LayerNormalization", summed, network.norm.weight, network.norm.bias)
        parts = graph.add("Relu", hidden), graph.add("Mul", left_factor, right_factor)
        features = quantize_rows(graph, graph.add("Concat", *parts, axis=-1))
        self.run = graph.compile(quantized_linear(graph, features, network.labels))

    @torch.no_grad()
    def __call__(self, vectors: torch.Tensor, groups: Sequence[Group]) -> "_FastChartScores":
        return _FastChartScores(self.network.eval()(vectors, groups), self.run)


class _FastChartScores(NamedTuple):
    plain: ChartScores
    run: Run

    @property
    def groups(self) -> Sequence[Group]:
        return self.plain.groups

    def label_logits(self, starts: Ints, ends: Ints) -> Floats:
        tables = self.plain.openings.numpy(), self.plain.closings.numpy()
        chunks = in_chunks(len(starts))
        return np.concatenate([self.run(*tables, starts[c], ends[c] - 1)[0] for c in chunks])

    def functions(self, starts: Ints, ends: Ints, parents: Ints) -> torch.Tensor:
        return self.plain.functions(starts, ends, parents)
