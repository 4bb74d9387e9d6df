"""Reading a network's saved arrays into the fast path's layers."""

from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from ...decoding.arrays import Floats
from ...kernels import LARGEST_PAIR, MIXED, Matrix, mix, pack
from ..saved import Arrays


class Linear(NamedTuple):
    """A linear layer in floats, of which `weight` is `(outputs, inputs)`."""

    weight: Floats
    bias: Floats

    def packed(self, *, mixed: bool = False) -> tuple[NDArray[Any], ...]:
        """Return the arrays of a `Matrix`: 8-bit integers, with a scale for each output.

        A `mixed` layer takes inputs that went through `mix`. A few of a transformer's features are
        huge, and would otherwise leave the others hardly any bits.
        """
        weight = mix(self.weight) / MIXED if mixed else self.weight
        peaks = np.abs(weight).max(axis=1, initial=1e-20)
        if mixed:
            # Over so many layers, the half bit counts that is gained by limiting only the pairs.
            pairs = np.abs(weight[:, ::2] + weight[:, 1::2]).max(axis=1)
            scales = np.maximum(peaks, pairs) / (LARGEST_PAIR - 1)
        else:
            scales = peaks / (LARGEST_PAIR // 2)
        integers = np.rint(weight / scales[:, None]).astype(np.int8)
        return *pack(integers), scales, self.bias.copy()

    def quantize(self, *, mixed: bool = False) -> Matrix:
        """Return the layer in 8-bit integers."""
        panels, offsets, scales, biases = self.packed(mixed=mixed)
        n_inputs = 4 * panels.shape[1] if mixed else self.weight.shape[1]
        return Matrix(panels, offsets, scales, biases, n_inputs)

    def split(self, sizes: list[int]) -> list[Matrix]:
        """Return a quantized layer for each part of the outputs."""
        parts = (np.split(array, np.cumsum(sizes)[:-1]) for array in self)
        return [Linear(*pair).quantize() for pair in zip(*parts, strict=True)]


class WeightReader:
    """Hands out arrays by name, and raises a `ValueError` for any that does not fit the config."""

    def __init__(self, arrays: Arrays, prefix: str = "", read: set[str] | None = None) -> None:
        self._arrays, self._prefix = arrays, prefix
        self._read = set() if read is None else read

    def part(self, name: str) -> Self:
        """Return a reader of the arrays of one submodule."""
        return type(self)(self._arrays, f"{self._prefix}{name}.", self._read)

    def array(self, name: str, *shape: int) -> Floats:
        """Return an array of this shape, in single precision."""
        return self.stored(name, *shape).astype(np.float32, copy=False)

    def stored(self, name: str, *shape: int) -> NDArray[Any]:
        """Return an array of this shape, in the precision that it was stored in."""
        name = self._prefix + name
        if (array := self._arrays.get(name)) is None:
            raise ValueError(f"{name} is missing")
        if array.shape != shape:
            raise ValueError(f"{name} has the shape {array.shape}, and not {shape}")
        self._read.add(name)
        return array

    def linear(self, name: str, n_inputs: int, n_outputs: int, *, bias: bool = True) -> Linear:
        """Return the weights of a `torch.nn.Linear`."""
        weight = self.array(f"{name}.weight", n_outputs, n_inputs)
        zeros = np.zeros(n_outputs, np.float32)
        return Linear(weight, self.array(f"{name}.bias", n_outputs) if bias else zeros)

    def lstm(
        self, name: str, n_inputs: int, size: int, mixed: bool = False
    ) -> tuple[Matrix, Matrix]:
        """Return the matrices for the inputs and for the states of one direction of an LSTM."""
        own = self.part(name)
        inputs = Linear(own.array("input_weight", 4 * size, n_inputs), own.array("bias", 4 * size))
        states = Linear(own.array("state_weight", 4 * size, size), np.zeros_like(inputs.bias))
        return inputs.quantize(mixed=mixed), states.quantize()

    def check_all_read(self) -> None:
        """Raise an error if there are arrays that the config has no place for."""
        if unread := self._arrays.keys() - self._read:
            raise ValueError(f"the config has no place for {min(unread)}")
