"""Layers of labels in 8-bit integers, which score only the columns that are asked for."""

from collections.abc import Callable, Mapping
from itertools import accumulate, pairwise

from ...decoding.arrays import Floats
from ...decoding.scores import Columns, Logits
from ..torch.biaffine import ArcLabeller
from .graph import Graph, Run
from .integers import quantize_rows, quantized_linear

# Given each wanted column's slice of the outputs, it adds their logits to a graph.
_Build = Callable[[Graph, list[slice]], list[str]]


class ColumnGraphs:
    """A graph for each choice of columns, made when it is first needed."""

    def __init__(self, n_labels: Mapping[str, int], build: _Build) -> None:
        self.columns = tuple(n_labels)
        bounds = pairwise(accumulate(n_labels.values(), initial=0))
        self._slices = {column: slice(*ends) for column, ends in zip(n_labels, bounds, strict=True)}
        self._build = build
        self._runs: dict[tuple[str, ...], Run] = {}

    def __call__(self, columns: Columns, *inputs: Floats) -> Logits:
        columns = columns or self.columns
        if columns not in self._runs:
            graph = Graph()
            logits = self._build(graph, [self._slices[column] for column in columns])
            self._runs[columns] = graph.compile(*logits)
        return dict(zip(columns, self._runs[columns](*inputs), strict=True))


def fast_labeller(labeller: ArcLabeller) -> ColumnGraphs:
    def build(graph: Graph, parts: list[slice]) -> list[str]:
        words, targets = graph.input(), graph.input()
        joined = graph.add("Concat", words, targets, graph.add("Mul", words, targets), axis=-1)
        features = quantize_rows(graph, joined)
        logits = [quantized_linear(graph, features, labeller.diagonal, part) for part in parts]
        if labeller.bilinear is not None and parts[0].start == 0:
            queries = graph.linear(words, labeller.bilinear)
            queries = graph.add("Reshape", queries, [0, parts[0].stop, -1])
            products = graph.add("MatMul", queries, graph.add("Unsqueeze", targets, [2]))
            logits[0] = graph.add("Add", logits[0], graph.add("Squeeze", products, [2]))
        return logits

    return ColumnGraphs(labeller.n_labels, build)
