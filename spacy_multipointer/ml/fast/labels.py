"""Layers of labels in 8-bit integers, which score only the columns that are asked for."""

from collections.abc import Mapping

import numpy as np
from torch import nn

from ...decoding.arrays import Floats
from ...decoding.scores import Columns, Logits
from ..kernels import multiply_each
from ..torch.biaffine import ArcLabeller
from .layers import fast_linear, split_linear


class FastColumns:
    def __init__(self, layer: nn.Linear, n_labels: Mapping[str, int]) -> None:
        self.names = tuple(n_labels)
        self._matrices = dict(zip(n_labels, split_linear(layer, n_labels.values()), strict=True))

    def __call__(self, features: Floats, columns: Columns) -> Logits:
        columns = columns or self.names
        matrices = [self._matrices[name] for name in columns]
        return dict(zip(columns, multiply_each(matrices, features), strict=True))


class FastLabeller:
    def __init__(self, labeller: ArcLabeller) -> None:
        self.columns = FastColumns(labeller.diagonal, labeller.n_labels)
        self.bilinear = fast_linear(labeller.bilinear) if labeller.bilinear else None

    def __call__(self, words: Floats, targets: Floats, columns: Columns) -> Logits:
        logits = self.columns(np.concatenate([words, targets, words * targets], axis=1), columns)
        if self.bilinear is not None and (first := logits.get(self.columns.names[0])) is not None:
            queries = self.bilinear.multiply(words).reshape(*first.shape, words.shape[1])
            first += np.einsum("wlf,wf->wl", queries, targets)
        return logits
