"""A transformer's linear layers with fixed weights: in 8-bit integers, and with small adapters.

Adapters are low-rank updates (Hu et al., 2022). Since the weights under them never change, both
the forward and the backward pass of training can multiply integers.
"""

from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from ...decoding.arrays import Floats
from ...kernels import MIXED, mix, quantize_mixed
from ..saved import Arrays
from .hardware import has_instructions

_ZERO_POINT = 128


class FixedLinear(nn.Module):
    """Takes the place of `linear`, whose weights keep their names."""

    def __init__(self, linear: nn.Linear, *, adapter_size: int, int8: bool) -> None:
        super().__init__()
        linear.requires_grad_(False)
        self.weight, self.bias = linear.weight, linear.bias
        self.int8 = int8
        self.in_integers = False
        self.adapter: nn.Sequential | None = None
        if adapter_size:
            down = nn.Linear(linear.in_features, adapter_size, bias=False)
            up = nn.Linear(adapter_size, linear.out_features, bias=False)
            nn.init.zeros_(up.weight)
            self.adapter = nn.Sequential(down, up)
        self._integers: dict[bool, _IntegerMatrix] = {}

    def __getstate__(self) -> dict[str, Any]:
        return super().__getstate__() | {"_integers": {}}

    def integers(self, *, transposed: bool) -> "_IntegerMatrix":
        if transposed not in self._integers:
            self._integers[transposed] = _IntegerMatrix(
                self.weight.T if transposed else self.weight
            )
        return self._integers[transposed]

    def forward(self, inputs: Tensor) -> Tensor:
        rows = inputs.flatten(0, -2)
        if rows.is_cpu and torch.is_autocast_enabled("cpu"):
            # Autocast does not know the integer product, which keeps the type of its input.
            rows = rows.to(torch.get_autocast_dtype("cpu"))
        if self.in_integers and self.bias is not None and inputs.is_cpu:
            outputs = _IntegerLinear.apply(rows, self)
        else:
            outputs = functional.linear(rows, self.weight, self.bias)
        if self.adapter is not None:
            down, up = self.adapter.parameters()
            outputs = outputs.addmm_(functional.linear(rows, down), up.T.to(outputs.dtype))
        return outputs.unflatten(0, inputs.shape[:-1])


def has_integers() -> bool:
    """Return whether torch can multiply 8-bit integers on this processor."""
    return has_instructions("avx2")


def fix_linear_layers(module: nn.Module, *, adapter_size: int = 0, int8: bool) -> None:
    """Layers that are fixed already stay as they are."""
    for name, child in module.named_children():
        if isinstance(child, nn.Linear):
            setattr(module, name, FixedLinear(child, adapter_size=adapter_size, int8=int8))
        elif not isinstance(child, FixedLinear):
            fix_linear_layers(child, adapter_size=adapter_size, int8=int8)


def load_adapters(network: nn.Module, arrays: Arrays) -> None:
    """Give a network's adapters the weights that `arrays` has for them."""
    adapters = {name: torch.tensor(array) for name, array in arrays.items() if ".adapter." in name}
    if adapters.keys() != {name for name in network.state_dict() if ".adapter." in name}:
        raise ValueError("it was saved with other adapters")
    network.load_state_dict(adapters, strict=False)


class _IntegerMatrix:
    """`(outputs, inputs)` weights, as oneDNN multiplies them.

    A few of a transformer's features are huge, and would leave the others hardly any bits. So the
    features are mixed before they are rounded, on both sides of the product.
    """

    def __init__(self, weights: Tensor) -> None:
        weights = torch.from_numpy(mix(_in_blocks(weights))) / MIXED
        # Without VNNI, x86 sums two 8-bit products in 16 bits, which larger weights would overflow.
        largest = 127 if has_instructions("avx512_vnni") else 64
        self.scales = weights.abs().amax(1).clamp_(min=1e-20) / largest
        integers = (weights / self.scales[:, None]).round_().to(torch.int8)
        self.packed = torch.ops.onednn.qlinear_prepack(integers, None)
        self.zero_points = torch.zeros(len(weights), dtype=torch.int64)

    def multiply(self, rows: Tensor, bias: Tensor | None = None) -> Tensor:
        """Each row has a scale of its own, so a sentence's result does not depend on the others."""
        integers, steps = map(torch.from_numpy, quantize_mixed(_in_blocks(rows)))
        weights = self.packed, self.scales, self.zero_points
        products = torch.ops.onednn.qlinear_pointwise(
            integers, 1.0, _ZERO_POINT, *weights, None, 1.0, 0, rows.dtype, "none", [], ""
        )
        if bias is None:
            return products.mul_(steps.to(rows.dtype))
        return torch.addcmul(bias.to(rows.dtype), products, steps.to(rows.dtype), out=products)


class _IntegerLinear(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, rows: Tensor, layer: FixedLinear) -> Tensor:
        ctx.layer = layer
        return layer.integers(transposed=False).multiply(rows, layer.bias)

    @staticmethod
    def backward(ctx: Any, *gradients: Tensor) -> tuple[Tensor, None]:
        return ctx.layer.integers(transposed=True).multiply(gradients[0]), None


def _in_blocks(rows: Tensor) -> Floats:
    """Return the rows in single precision, with zeros up to a whole number of mixed blocks."""
    if missing := -rows.shape[1] % MIXED:
        rows = functional.pad(rows, (0, missing))
    return rows.detach().float().contiguous().numpy()
