"""A transformer's linear layers with fixed weights: in 8-bit integers, and with small adapters.

Adapters are low-rank updates (Hu et al., 2022). Since the weights under them never change, both
the forward and the backward pass can multiply integers. For parsing, the updates are added
to the weights before those are rounded.
"""

import math
from functools import cache
from typing import Any

import torch
from scipy.linalg import hadamard
from torch import Tensor, nn
from torch.nn import functional

from .hardware import has_instructions

__all__ = ["FixedLinear", "fix_linear_layers"]

_ZERO_POINT = 128
_BLOCK_SIZE = 32


class FixedLinear(nn.Module):
    """Takes the place of `linear`, whose weights keep their names."""

    def __init__(self, linear: nn.Linear, *, adapter_size: int, int8: bool) -> None:
        super().__init__()
        linear.requires_grad_(False)
        self.weight, self.bias = linear.weight, linear.bias
        self.int8 = int8
        self.adapter: nn.Sequential | None = None
        if adapter_size:
            down = nn.Linear(linear.in_features, adapter_size, bias=False)
            up = nn.Linear(adapter_size, linear.out_features, bias=False)
            nn.init.zeros_(up.weight)
            self.adapter = nn.Sequential(down, up)
        self._integers: dict[bool, _IntegerMatrix] = {}
        self._merged: tuple[list[Tensor], _IntegerMatrix] | None = None

    def __getstate__(self) -> dict[str, Any]:
        return super().__getstate__() | {"_integers": {}, "_merged": None}

    def integers(self, *, transposed: bool) -> "_IntegerMatrix":
        if transposed not in self._integers:
            self._integers[transposed] = _IntegerMatrix(
                self.weight.T if transposed else self.weight
            )
        return self._integers[transposed]

    def forward(self, inputs: Tensor) -> Tensor:
        rows = inputs.flatten(0, -2)
        in_integers = (
            self.int8 and self.bias is not None and inputs.is_cpu and has_instructions("avx2")
        )
        if in_integers and self.adapter is not None and not torch.is_grad_enabled():
            outputs = self._merge(self.adapter).multiply(rows, self.bias)
            return outputs.unflatten(0, inputs.shape[:-1])
        if in_integers:
            outputs = _IntegerLinear.apply(rows, self)
        else:
            outputs = functional.linear(rows, self.weight, self.bias)
        if self.adapter is not None:
            down, up = self.adapter.parameters()
            outputs = outputs.addmm_(functional.linear(rows, down), up.T.to(outputs.dtype))
        return outputs.unflatten(0, inputs.shape[:-1])

    def _merge(self, adapter: nn.Sequential) -> "_IntegerMatrix":
        # Training and loading change the adapter in place, so only its values tell.
        down, up = factors = list(adapter.parameters())
        if self._merged is None or not all(map(torch.equal, self._merged[0], factors)):
            matrix = _IntegerMatrix(self.weight.addmm(up, down))
            self._merged = [factor.clone() for factor in factors], matrix
        return self._merged[1]


def fix_linear_layers(module: nn.Module, *, adapter_size: int = 0, int8: bool) -> None:
    """Layers that are fixed already stay as they are."""
    for name, child in module.named_children():
        if isinstance(child, nn.Linear):
            setattr(module, name, FixedLinear(child, adapter_size=adapter_size, int8=int8))
        elif not isinstance(child, FixedLinear):
            fix_linear_layers(child, adapter_size=adapter_size, int8=int8)


class _IntegerMatrix:
    """`(outputs, inputs)` weights, as oneDNN multiplies them."""

    def __init__(self, weights: Tensor) -> None:
        weights = _rotate(weights)
        # Without VNNI, x86 sums two 8-bit products in 16 bits, which larger weights would overflow.
        self.scales = _peaks(weights)[:, 0] / (127 if has_instructions("avx512_vnni") else 64)
        integers = (weights / self.scales[:, None]).round_().to(torch.int8).contiguous()
        self.packed = torch.ops.onednn.qlinear_prepack(integers, None)
        self.zero_points = torch.zeros(len(weights), dtype=torch.int64)

    def multiply(self, rows: Tensor, bias: Tensor | None = None) -> Tensor:
        """Each row has a scale of its own, so a sentence's result does not depend on the others."""
        rows = _rotate(rows)
        steps = _peaks(rows) / 127
        # The half makes the conversion round, which NumPy does four times as fast as torch.
        shifted = rows.mul_(1 / steps).add_(_ZERO_POINT + 0.5)
        integers = torch.from_numpy(shifted.numpy(force=True).astype("uint8"))
        weights = self.packed, self.scales, self.zero_points
        products = torch.ops.onednn.qlinear_pointwise(
            integers, 1.0, _ZERO_POINT, *weights, None, 1.0, 0, torch.float32, "none", [], ""
        )
        if bias is None:
            return products.mul_(steps)
        return torch.addcmul(bias, products, steps, out=products)


class _IntegerLinear(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, rows: Tensor, layer: FixedLinear) -> Tensor:
        ctx.layer = layer
        return layer.integers(transposed=False).multiply(rows, layer.bias)

    @staticmethod
    def backward(ctx: Any, *gradients: Tensor) -> tuple[Tensor, None]:
        return ctx.layer.integers(transposed=True).multiply(gradients[0]), None


def _rotate(rows: Tensor) -> Tensor:
    """Spread each feature over its block. Products stay the same if both sides are rotated.

    A few of a transformer's features are huge, and would leave the others hardly any bits.
    """
    size = math.gcd(rows.shape[1], _BLOCK_SIZE)
    # oneDNN takes two thirds of the time that `@` does for so narrow a product.
    blocks = rows.reshape(-1, size).contiguous()
    rotated = torch.ops.mkldnn._linear_pointwise(blocks, _hadamard(size), None, "none", [], "")
    return rotated.view(rows.shape)


@cache
def _hadamard(size: int) -> Tensor:
    return torch.tensor(hadamard(size) / math.sqrt(size), dtype=torch.float32, device="cpu")


def _peaks(rows: Tensor) -> Tensor:
    """`(rows, 1)`"""
    peaks = torch.maximum(rows.amax(1, keepdim=True), -rows.amin(1, keepdim=True))
    return peaks.clamp_(min=1e-20)
