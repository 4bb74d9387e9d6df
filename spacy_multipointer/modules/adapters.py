"""A transformer's linear layers with fixed weights: in 8-bit integers, and with small adapters.

Adapters are low-rank updates (Hu et al., 2022). Since the weights under them never change, both
the forward and the backward pass can multiply integers.
"""

from functools import cache
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

__all__ = ["FixedLinear", "fix_linear_layers"]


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
        self._integers: tuple[Tensor, Tensor] | None = None

    def forward(self, inputs: Tensor) -> Tensor:
        rows = inputs.flatten(0, -2)
        if self.int8 and self.bias is not None and _multiplies_integers(inputs.device):
            self._integers = self._integers or _quantize(self.weight)
            outputs = _IntegerLinear.apply(rows, *self._integers, self.bias)
        else:
            outputs = functional.linear(rows, self.weight, self.bias)
        if self.adapter is not None:
            down, up = self.adapter
            outputs = outputs.addmm_(down(rows), up.weight.T.to(outputs.dtype))
        return outputs.unflatten(0, inputs.shape[:-1])


def fix_linear_layers(module: nn.Module, *, adapter_size: int = 0, int8: bool) -> None:
    """Layers that are fixed already stay as they are."""
    for name, child in module.named_children():
        if isinstance(child, nn.Linear):
            setattr(module, name, FixedLinear(child, adapter_size=adapter_size, int8=int8))
        elif not isinstance(child, FixedLinear):
            fix_linear_layers(child, adapter_size=adapter_size, int8=int8)


class _IntegerLinear(torch.autograd.Function):
    """Each row has a scale of its own, so a sentence's result does not depend on the others."""

    @staticmethod
    def forward(ctx: Any, rows: Tensor, weights: Tensor, scales: Tensor, bias: Tensor) -> Tensor:
        ctx.save_for_backward(weights, scales)
        products = _multiply(rows, weights.T)
        return torch.addcmul(bias, products, scales.T, out=products)

    @staticmethod
    def backward(ctx: Any, *gradients: Tensor) -> tuple[Tensor, None, None, None]:
        weights, scales = ctx.saved_tensors
        return _multiply(gradients[0] * scales.T, weights), None, None, None


def _multiply(rows: Tensor, weights: Tensor) -> Tensor:
    integers, scales = _quantize(rows)
    return torch._int_mm(integers, weights).float().mul_(scales)


def _quantize(rows: Tensor) -> tuple[Tensor, Tensor]:
    """`(rows, width)` to integers, and the scales `(rows, 1)` that bring them back."""
    peaks = torch.maximum(rows.amax(1, keepdim=True), -rows.amin(1, keepdim=True))
    scales = peaks.clamp_(min=1e-20) / 127
    return (rows * scales.reciprocal()).round_().to(torch.int8), scales


@cache
def _multiplies_integers(device: torch.device) -> bool:
    """Without AVX-512 VNNI, torch multiplies integers far more slowly than floats."""
    # Older releases of torch cannot tell.
    capabilities: Any = getattr(torch.cpu, "get_capabilities", dict)()
    return device.type == "cpu" and bool(capabilities.get("avx512_vnni"))
