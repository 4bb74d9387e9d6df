"""The fast path of `WindowEncoder` and `WordClassifier`."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from ...decoding.arrays import Floats, Ints
from ...decoding.scores import ALL, Columns, Logits, Rows, WordScores
from ...settings import WindowSettings
from .labels import FastColumns
from .rows import windows
from .weights import WeightReader


class FastWindowEncoder:
    """Gives each word a vector, from its embedding rows and the number of its Doc."""

    def __init__(self, settings: WindowSettings, weights: WeightReader) -> None:
        self.window, width = settings.window, settings.width
        self.embeddings = weights.array("embedding.weight", settings.rows, width)
        self.layers = [
            weights.linear(f"layers.{depth}", (2 * self.window + 1) * width, width).quantize()
            for depth in range(settings.depth)
        ]

    def __call__(self, features: Ints, docs: Ints) -> Floats:
        # Rows of zeros keep each Doc's words from seeing another's.
        rows = np.arange(len(docs)) + self.window * (docs - docs[0])
        spaced = np.zeros((rows[-1] + 1 + 2 * self.window, self.embeddings.shape[1]), np.float32)
        states = self.embeddings.take(features.T, axis=0).sum(axis=0)
        for layer in self.layers:
            spaced[rows + self.window] = states
            hidden = layer.multiply(windows(spaced, 2 * self.window + 1)).take(rows, axis=0)
            states += np.maximum(hidden, 0, out=hidden)
        return states


class FastWordClassifier:
    """Scores each word's labels, from its vector."""

    def __init__(
        self,
        weights: WeightReader,
        *,
        input_size: int,
        n_labels: Mapping[str, int],
        hidden_size: int,
    ) -> None:
        self.hidden = None
        if hidden_size:
            self.hidden = weights.linear("hidden", input_size, hidden_size).quantize()
        self.columns = FastColumns(weights, "output", hidden_size or input_size, n_labels)

    def __call__(self, vectors: Floats) -> WordScores:
        vectors = np.ascontiguousarray(vectors, np.float32)
        features = vectors if self.hidden is None else self.hidden.multiply(vectors, elu=True)
        return _FastWordScores(features, self.columns)


class _FastWordScores(NamedTuple):
    features: Floats
    layer: FastColumns

    def label_logits(self, rows: Rows = ALL, columns: Columns = None) -> Logits:
        return self.layer(self.features[rows], columns)
