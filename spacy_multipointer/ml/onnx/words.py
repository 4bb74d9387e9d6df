"""The fast path of `WindowEncoder` and `WordClassifier`."""

from collections.abc import Mapping
from itertools import accumulate, pairwise

import numpy as np
from numpy.typing import NDArray

from ...decoding.arrays import Floats, Ints
from ..torch.classifier import WordClassifier
from ..torch.window import WindowEncoder
from .graph import Graph, by_rows
from .integers import quantize_rows, quantized_linear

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
        self.columns = list(classifier.n_labels)
        graph = Graph()
        inputs = quantize_rows(graph, graph.input())
        if classifier.hidden is None:
            slices = column_slices(classifier.n_labels)
            logits = [quantized_linear(graph, inputs, classifier.output, part) for part in slices]
        else:
            hidden = graph.elu(quantized_linear(graph, inputs, classifier.hidden))
            sizes = list(classifier.n_labels.values())
            logits = graph.split(graph.linear(hidden, classifier.output), sizes)
        self.run = graph.compile(*logits)

    def __call__(self, vectors: Floats) -> dict[str, Floats]:
        return dict(zip(self.columns, by_rows(self.run, vectors), strict=True))


def column_slices(n_labels: Mapping[str, int]) -> list[slice]:
    """Where each column's labels lie in a layer's outputs."""
    return [slice(*ends) for ends in pairwise(accumulate(n_labels.values(), initial=0))]
