"""The fast path of `WindowEncoder` and `WordClassifier`."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from ...decoding.arrays import Floats, Ints
from ...decoding.scores import ALL, Columns, Logits, Rows, WordScores
from ...kernels import run_windows
from ...settings import WindowSettings
from .labels import FastColumns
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
        return run_windows(self.layers, self.embeddings, features, docs, self.window)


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
