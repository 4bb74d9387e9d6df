"""Layers of labels in 8-bit integers, which score only the columns that are asked for."""

from collections.abc import Mapping

import numpy as np

from ...decoding.arrays import Floats, Ints
from ...decoding.scores import Columns, Logits
from ...kernels import Matrix, multiply_each, multiply_pairs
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
        columns, matrices = self.select(columns)
        return dict(zip(columns, multiply_each(matrices, features), strict=True))

    def select(self, columns: Columns) -> tuple[tuple[str, ...], list[Matrix]]:
        """Return the names of the columns, and their matrices."""
        columns = columns or self.names
        return columns, list(map(self._matrices.__getitem__, columns))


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

    def __call__(
        self, lefts: Floats, left_rows: Ints, rights: Floats, right_rows: Ints, columns: Columns
    ) -> Logits:
        """Score the labels of pairs of rows, of which -1 is the last."""
        columns, matrices = self.columns.select(columns)
        products = multiply_pairs(matrices, lefts, left_rows, rights, right_rows)
        logits = dict(zip(columns, products, strict=True))
        if self.bilinear is not None and (first := logits.get(self.columns.names[0])) is not None:
            queries = self.bilinear.multiply(lefts[left_rows]).reshape(*first.shape, lefts.shape[1])
            first += np.einsum("wlf,wf->wl", queries, rights[right_rows])
        return logits
