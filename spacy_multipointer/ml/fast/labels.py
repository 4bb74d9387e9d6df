"""Layers of labels in 8-bit integers, which score only the columns that are asked for."""

from collections.abc import Mapping

import numpy as np

from ...decoding.arrays import Floats
from ...decoding.scores import Columns, Logits
from ...kernels import multiply_each
from .weights import WeightReader


class FastColumns:
    """A linear layer whose outputs are several columns of labels."""

    def __init__(
        self, weights: WeightReader, name: str, n_inputs: int, n_labels: Mapping[str, int]
    ) -> None:
        self.names, sizes = tuple(n_labels), list(n_labels.values())
        matrices = weights.linear(name, n_inputs, sum(sizes)).split(sizes)
        self._matrices = dict(zip(n_labels, matrices, strict=True))

    def __call__(self, features: Floats, columns: Columns) -> Logits:
        columns = columns or self.names
        matrices = [self._matrices[name] for name in columns]
        return dict(zip(columns, multiply_each(matrices, features), strict=True))


class FastLabeller:
    """The fast path of `ArcLabeller`."""

    def __init__(
        self, weights: WeightReader, size: int, n_labels: Mapping[str, int], *, full: bool
    ) -> None:
        self.columns = FastColumns(weights, "diagonal", 3 * size, n_labels)
        self.bilinear = None
        if full:
            n_outputs = next(iter(n_labels.values())) * size
            self.bilinear = weights.linear("bilinear", size, n_outputs, bias=False).quantize()

    def __call__(self, features: Floats, columns: Columns) -> Logits:
        """Score the labels of pairs, given their `pair_features`."""
        logits = self.columns(features, columns)
        if self.bilinear is not None and (first := logits.get(self.columns.names[0])) is not None:
            size = features.shape[1] // 3
            queries = self.bilinear.multiply(features[:, :size]).reshape(*first.shape, size)
            first += np.einsum("wlf,wf->wl", queries, features[:, size : 2 * size])
        return logits
