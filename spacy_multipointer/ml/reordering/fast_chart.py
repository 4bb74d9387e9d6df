"""The fast path of `ChartNetwork`: the labels of all spans, which are most of its work."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch

from ...decoding.arrays import Floats, Ints
from ...decoding.scores import Group, in_chunks
from ...kernels import Matrix
from ..fast.weights import Linear
from .chart import ChartNetwork, ChartScores


class FastChartNetwork:
    def __init__(self, network: ChartNetwork) -> None:
        self.network = network
        self.labels = Linear(*(w.numpy(force=True) for w in network.labels.parameters())).quantize()

    @torch.no_grad()
    def __call__(self, vectors: torch.Tensor, groups: Sequence[Group]) -> "_FastChartScores":
        return _FastChartScores(self.network.eval()(vectors, groups), self.labels)


class _FastChartScores(NamedTuple):
    plain: ChartScores
    labels: Matrix

    @property
    def groups(self) -> Sequence[Group]:
        return self.plain.groups

    @torch.no_grad()
    def label_logits(self, starts: Ints, ends: Ints) -> Floats:
        features = (self.plain.features(starts[c], ends[c]) for c in in_chunks(len(starts)))
        return np.concatenate([self.labels.multiply(rows.numpy()) for rows in features])

    def functions(self, starts: Ints, ends: Ints, parents: Ints) -> torch.Tensor:
        return self.plain.functions(starts, ends, parents)
