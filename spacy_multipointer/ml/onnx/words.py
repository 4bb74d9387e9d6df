"""The fast path of `WindowEncoder` and `WordClassifier`."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...decoding.arrays import Floats, Ints
from ...decoding.scores import ALL, Columns, Logits, Rows, WordScores
from ..torch.classifier import WordClassifier
from ..torch.window import WindowEncoder
from .graph import Graph
from .integers import quantize_rows, quantized_linear
from .labels import ColumnGraphs

_WORDS_AT_ONCE = 512


class FastWindowEncoder:
    def __init__(self, encoder: WindowEncoder) -> None:
        self.offsets = np.arange(-encoder.window, encoder.window + 1)
        self.reach = encoder.window * len(encoder.layers)
        self.look_up = encoder.look_up
        graph = Graph()
        features, neighbours = graph.input("int64"), graph.input("int64")
        embedded = graph.add("Gather", encoder.embedding.weight, graph.add("Transpose", features))
        states = graph.add("ReduceSum", embedded, [0], keepdims=0)
        for layer in encoder.layers:
            # Beyond its Doc a word has neighbour -1, which is this row of zeros.
            windows = graph.add("Gather", graph.add("Pad", states, [0, 0, 1, 0]), neighbours)
            hidden = graph.linear(graph.add("Flatten", windows), layer)  # type: ignore[arg-type]
            states = graph.add("Add", graph.add("Relu", hidden), states)
        self.run = graph.compile(states)

    def __call__(self, hashes: NDArray[np.uint64], docs: Ints) -> Floats:
        features, parts = self.look_up(hashes), []
        for start in range(0, len(docs), _WORDS_AT_ONCE):
            first = max(0, start - self.reach)
            seen = slice(first, start + _WORDS_AT_ONCE + self.reach)
            (states,) = self.run(features[seen], self._neighbours(docs[seen]))
            parts.append(states[start - first :][:_WORDS_AT_ONCE])
        return np.concatenate(parts)

    def _neighbours(self, docs: Ints) -> Ints:
        places = np.arange(len(docs)) + self.offsets[:, None]
        is_near = (places >= docs.searchsorted(docs)) & (places < docs.searchsorted(docs, "right"))
        return np.where(is_near, places, -1).T


class FastWordClassifier:
    def __init__(self, classifier: WordClassifier) -> None:
        def build(graph: Graph, parts: list[slice]) -> list[str]:
            inputs = quantize_rows(graph, graph.input())
            if classifier.hidden is None:
                return [quantized_linear(graph, inputs, classifier.output, part) for part in parts]
            hidden = graph.elu(quantized_linear(graph, inputs, classifier.hidden))
            return [graph.linear(hidden, classifier.output, part) for part in parts]

        self.graphs = ColumnGraphs(classifier.n_labels, build)

    def __call__(self, vectors: Floats) -> WordScores:
        return _FastWordScores(vectors, self.graphs)


class _FastWordScores(NamedTuple):
    vectors: Floats
    graphs: ColumnGraphs

    def label_logits(self, rows: Rows = ALL, columns: Columns = None) -> Logits:
        return self.graphs(columns, self.vectors[rows])
