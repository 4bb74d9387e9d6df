"""Muon (Jordan et al., 2024): a hidden layer steps as far along each direction of its momentum."""

from collections.abc import Iterator
from itertools import accumulate
from typing import Any

import torch
from thinc.api import Optimizer, xp2torch
from torch import Tensor, nn

from ..torch.hardware import has_bfloat16, has_instructions
from ..torch.lstm import LSTM

# Layers with a row for each label. A rare label's row should move rarely.
_OUTPUT_LAYERS = ("diagonal", "distance", "functions", "labels", "output")
# A step's root mean square, as a share of the learning rate. Adam's is about as large.
_STEP_SIZE = 0.3
# Five rounds of this odd polynomial bring all singular values near 1.
_ROUNDS, _LINEAR, _CUBIC, _QUINTIC = 5, 3.4445, -4.775, 2.0315


class Muon(Optimizer):
    """Muon for the hidden matrices of this package's networks, and Adam for all other weights."""

    def __init__(self, *arguments: Any, **settings: Any) -> None:
        super().__init__(*arguments, **settings)
        self._matrices: dict[Any, list[tuple[slice, torch.Size]]] = {}

    def find_matrices(self, key: Any, network: nn.Module, weights: list[Tensor]) -> None:
        """Note where the network's hidden matrices lie in the flat weights that `key` names."""
        hidden = set(map(id, _hidden_matrices(network)))
        ends = zip(weights, accumulate(map(torch.numel, weights)), strict=True)
        self._matrices[key] = [
            (slice(end - weight.numel(), end), weight.shape)
            for weight, end in ends
            if id(weight) in hidden
        ]

    def __call__(self, key: Any, weights: Any, gradient: Any, *, lr_scale: float = 1.0) -> Any:
        """Step the matrices, and leave the rest, the weight decay and the averages to Adam."""
        if matrices := self._matrices.get(key):
            values, slopes = xp2torch(weights), xp2torch(gradient)
            if self.grad_clip:
                slopes *= (self.grad_clip / slopes.norm()).clamp(max=1)
            # The momenta are kept with Adam's, so that they are cleared together.
            own_key = key[0], f"{key[1]} for Muon"
            momenta = xp2torch(self.mom1.setdefault(own_key, weights * 0))
            for part, shape in matrices:
                momentum = momenta[part].lerp_(slopes[part], 1 - self.b1)
                direction = _orthogonal(slopes[part].lerp(momentum, self.b1).view(shape))
                rate = lr_scale * self.learn_rate * _STEP_SIZE * max(shape) ** 0.5
                values[part] -= rate * direction.flatten()
                # Adam does not move a weight that never has a gradient.
                slopes[part] = 0
        return super().__call__(key, weights, gradient, lr_scale=lr_scale)


def _hidden_matrices(network: nn.Module) -> Iterator[Tensor]:
    for name, module in network.named_modules():
        if isinstance(module, LSTM):
            yield from (module.input_weight, module.state_weight)
        elif isinstance(module, nn.Linear) and not name.endswith(_OUTPUT_LAYERS):
            yield module.weight


def _orthogonal(matrix: Tensor) -> Tensor:
    if matrix.shape[0] > matrix.shape[1]:
        return _orthogonal(matrix.T).T
    matrix = matrix / (matrix.norm() + 1e-12)
    if has_instructions("avx512_bf16") if matrix.is_cpu else has_bfloat16(matrix.device):
        matrix = matrix.bfloat16()
    for _ in range(_ROUNDS):
        gram = matrix @ matrix.T
        factor = gram.addmm(gram, gram, beta=_CUBIC, alpha=_QUINTIC)
        matrix = matrix.addmm(factor, matrix, beta=_LINEAR)
    return matrix.float()
