"""The stand-ins for `WindowEncoder` and `WordClassifier`."""

from collections.abc import Mapping
from itertools import accumulate

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from ..classifier import WordClassifier
from ..window import WindowEncoder
from .graph import Graph, by_rows

__all__ = ["FastWindowEncoder", "FastWordClassifier", "split_columns"]

_LAST = np.iinfo(np.int32).max


class FastWindowEncoder:
    """Docs are laid end to end, with rows between them that each layer reads as zeros."""

    def __init__(self, encoder: WindowEncoder) -> None:
        self.window = window = encoder.window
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

    def __call__(self, features: Tensor, doc_numbers: Tensor) -> Tensor:
        rows = np.arange(len(features)) + self.window * doc_numbers.numpy()
        spaced = np.zeros((rows[-1] + 1, features.shape[1]), np.int64)
        is_word = np.zeros((len(spaced), 1), np.float32)
        spaced[rows], is_word[rows] = features.numpy(), 1
        return torch.from_numpy(self.run(spaced, is_word)[0][rows])


class FastWordClassifier:
    def __init__(self, classifier: WordClassifier) -> None:
        self.n_labels = classifier.n_labels
        graph = Graph()
        vectors = graph.input()
        if classifier.hidden is not None:
            vectors = graph.add("Elu", graph.linear(vectors, classifier.hidden))
        self.run = graph.compile(graph.linear(vectors, classifier.output))

    def __call__(self, vectors: Tensor) -> dict[str, Tensor]:
        return split_columns(by_rows(self.run, vectors.numpy()), self.n_labels)


def split_columns(logits: NDArray[np.float32], n_labels: Mapping[str, int]) -> dict[str, Tensor]:
    ends = accumulate(n_labels.values())
    return {
        column: torch.from_numpy(logits[:, end - size : end])
        for (column, size), end in zip(n_labels.items(), ends, strict=True)
    }
