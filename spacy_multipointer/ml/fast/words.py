"""The fast path of `WindowEncoder` and `WordClassifier`."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...decoding.arrays import Floats, Ints
from ...decoding.scores import ALL, Columns, Logits, Rows, WordScores
from ..torch.classifier import WordClassifier
from ..torch.window import WindowEncoder
from .labels import FastColumns
from .layers import fast_linear, windows


class FastWindowEncoder:
    def __init__(self, encoder: WindowEncoder) -> None:
        self.window, self.look_up = encoder.window, encoder.look_up
        self.embeddings = encoder.embedding.weight.detach().numpy()
        self.layers = [fast_linear(layer) for layer in encoder.layers]  # type: ignore[arg-type]

    def __call__(self, hashes: NDArray[np.uint64], docs: Ints) -> Floats:
        # Rows of zeros keep each Doc's words from seeing another's.
        rows = np.arange(len(docs)) + self.window * (docs - docs[0])
        spaced = np.zeros((rows[-1] + 1 + 2 * self.window, self.embeddings.shape[1]), np.float32)
        states = self.embeddings.take(self.look_up(hashes).T, axis=0).sum(axis=0)
        for layer in self.layers:
            spaced[rows + self.window] = states
            hidden = layer.multiply(windows(spaced, 2 * self.window + 1)).take(rows, axis=0)
            states += np.maximum(hidden, 0, out=hidden)
        return states


class FastWordClassifier:
    def __init__(self, classifier: WordClassifier) -> None:
        self.hidden = fast_linear(classifier.hidden) if classifier.hidden else None
        self.columns = FastColumns(classifier.output, classifier.n_labels)

    def __call__(self, vectors: Floats) -> WordScores:
        vectors = np.ascontiguousarray(vectors, np.float32)
        features = vectors if self.hidden is None else self.hidden.multiply(vectors, elu=True)
        return _FastWordScores(features, self.columns)


class _FastWordScores(NamedTuple):
    features: Floats
    layer: FastColumns

    def label_logits(self, rows: Rows = ALL, columns: Columns = None) -> Logits:
        return self.layer(self.features[rows], columns)
