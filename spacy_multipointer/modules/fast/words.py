"""The stand-ins for `WindowEncoder` and `WordClassifier`."""

from collections.abc import Mapping
from itertools import accumulate

import numpy as np
from numpy.typing import NDArray

from ..classifier import WordClassifier
from ..window import WindowEncoder
from .graph import Graph, by_rows
from .integers import Floats, quantize_rows, quantized_linear

__all__ = ["FastWindowEncoder", "FastWordClassifier", "split_columns"]

_LAST = np.iinfo(np.int32).max


class FastWindowEncoder:
    """Docs are laid end to end, with rows between them that each layer reads as zeros."""

    def __init__(self, encoder: WindowEncoder) -> None:
        self.window = window = encoder.window
        self.look_up = encoder.look_up
        graph = Graph()
        features, is_word = graph.input("int64"), graph.input()
        embedded = graph.add("Gather", encoder.embedding.weight, features)
        states = graph.add("ReduceSum", embedded, [1], keepdims=0)
        for layer in encoder.layers:
            padded = graph.add("Pad", graph.add("Mul", states, is_word), [window, 0, window, 0])
            shifts = range(2 * window + 1)
            parts = [graph.add("Slice", padded, [n], [n - 2 * window or _LAST]) for n in shifts]
            hidden = graph.linear(graph.add("Concat", *parts, axis=1), layer)  # type: ignore[arg-type]
            states = graph.add("Add", states, graph.add("Relu", hidden))
        self.run = graph.compile(states)

    def __call__(self, hashes: NDArray[np.uint64], docs: NDArray[np.int64]) -> Floats:
        rows = np.arange(len(hashes)) + self.window * docs
        spaced = np.zeros((rows[-1] + 1, hashes.shape[1]), np.int64)
        is_word = np.zeros((len(spaced), 1), np.float32)
        spaced[rows], is_word[rows] = self.look_up(hashes), 1
        return self.run(spaced, is_word)[0][rows]


class FastWordClassifier:
    def __init__(self, classifier: WordClassifier) -> None:
        self.n_labels = classifier.n_labels
        graph = Graph()
        inputs = quantize_rows(graph, graph.input())
        outputs = quantized_linear(graph, inputs, classifier.hidden or classifier.output)
        if classifier.hidden is not None:
            outputs = graph.linear(graph.add("Elu", outputs), classifier.output)
        self.run = graph.compile(outputs)

    def __call__(self, vectors: Floats) -> dict[str, Floats]:
        return split_columns(by_rows(self.run, vectors), self.n_labels)


def split_columns(logits: Floats, n_labels: Mapping[str, int]) -> dict[str, Floats]:
    ends = accumulate(n_labels.values())
    return {
        column: logits[:, end - size : end]
        for (column, size), end in zip(n_labels.items(), ends, strict=True)
    }
