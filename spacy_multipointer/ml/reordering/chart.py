"""Label scores for every span of a sentence (Stern et al., 2017; Kitaev et al., 2019)."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from ...decoding.arrays import Floats, Ints
from ...decoding.scores import Group
from ...settings import ChartSettings
from ..torch.growth import grow
from ..torch.padding import pad, unpad
from .own_layers import ArrangedNetwork


class ChartScores(NamedTuple):
    """Spans are scored on demand. They are slices, `starts` and `ends`, of the batch's words."""

    groups: Sequence[Group]
    openings: Tensor
    """`(words, features)`: each word as the first of a span."""
    closings: Tensor
    """The same as the last."""
    network: "ChartNetwork"

    def labels(self, starts: Ints, ends: Ints) -> Tensor:
        """`(spans, labels)` logits."""
        return self.network.labels(self.features(starts, ends))

    def label_logits(self, starts: Ints, ends: Ints) -> Floats:
        return self.labels(starts, ends).float().numpy(force=True)

    def functions(self, starts: Ints, ends: Ints, parents: Ints) -> Tensor:
        """`(spans, functions)` logits, given each span's parent among these spans, or -1."""
        features = self.features(starts, ends)
        above = pad(functional.pad(features, (0, 0, 1, 0)), parents + 1)
        return self.network.functions(torch.cat([features, above], dim=-1))

    def features(self, starts: Ints, ends: Ints) -> Tensor:
        sizes = self.network.sizes
        left, left_factor = pad(self.openings, starts).split(sizes, dim=-1)
        right, right_factor = pad(self.closings, ends - 1).split(sizes, dim=-1)
        widths = pad(self.network.widths, np.minimum(ends - starts, len(self.network.widths)) - 1)
        hidden = self.network.norm(left + right + widths).relu()
        return torch.cat([hidden, left_factor * right_factor], dim=-1)


class ChartNetwork(ArrangedNetwork):
    """See `multipointer.ChartNetwork.v1` for the settings.

    A span is known by its two fenceposts, each the states of the words on either side. A hidden
    layer reads their sum, and their product says whether they belong together.
    """

    def __init__(
        self, settings: ChartSettings, *, input_size: int, n_labels: Mapping[str, int]
    ) -> None:
        super().__init__(settings, input_size)
        self.sizes = [settings.hidden_size, settings.product_size]
        self.opening = nn.Linear(2 * self.width, sum(self.sizes))
        self.closing = nn.Linear(2 * self.width, sum(self.sizes))
        self.widths = nn.Parameter(torch.zeros(16, settings.hidden_size))
        self.norm = nn.LayerNorm(settings.hidden_size)
        self.labels = nn.Linear(sum(self.sizes), n_labels["labels"])
        self.functions = nn.Linear(2 * sum(self.sizes), n_labels["functions"])
        for parameter in (*self.labels.parameters(), *self.functions.parameters()):
            nn.init.zeros_(parameter)
        # Few spans are phrases, and starting from that spares the first steps a huge gradient.
        nn.init.constant_(self.labels.bias[1:], -5.0)

    def grow(self, n_labels: Mapping[str, int]) -> None:
        for column, layer in (("labels", self.labels), ("functions", self.functions)):
            grow(layer, {column: layer.out_features}, n_labels)

    def forward(
        self, vectors: Tensor, groups: Sequence[Group], *, dropout: float = 0.0
    ) -> ChartScores:
        """`vectors` is `(words, input_size)`, in the order that is parsed."""
        openings, closings = [], []
        for group in groups:
            states = functional.pad(self.in_context(vectors, group, dropout), (0, 0, 1, 1))
            fenceposts = torch.cat([states[:, :-1], states[:, 1:]], dim=-1)
            openings.append(self.opening(fenceposts[:, :-1]))
            closings.append(self.closing(fenceposts[:, 1:]))
        return ChartScores(groups, unpad(openings, groups), unpad(closings, groups), self)
