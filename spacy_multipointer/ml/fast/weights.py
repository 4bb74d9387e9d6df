"""Reading a network's saved arrays into the fast path's layers."""

from typing import NamedTuple, Self

import numpy as np

from ...decoding.arrays import Floats
from ..kernels import LARGEST_WEIGHT, Matrix
from ..saved import Arrays


class Linear(NamedTuple):
    """A linear layer in floats, of which `weight` is `(outputs, inputs)`."""

    weight: Floats
    bias: Floats

    def quantize(self) -> Matrix:
        """Return the layer in 8-bit integers, with a scale for each output."""
        scales = np.abs(self.weight).max(axis=1, initial=1e-20) / LARGEST_WEIGHT
        integers = np.rint(self.weight / scales[:, None]).astype(np.int8)
        return Matrix(integers, scales, self.bias.copy())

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
        name = self._prefix + name
        if (array := self._arrays.get(name)) is None:
            raise ValueError(f"{name} is missing")
        if array.shape != shape:
            raise ValueError(f"{name} has the shape {array.shape}, and not {shape}")
        self._read.add(name)
        return array.astype(np.float32, copy=False)

    def linear(self, name: str, n_inputs: int, n_outputs: int, *, bias: bool = True) -> Linear:
        """Return the weights of a `torch.nn.Linear`."""
        weight = self.array(f"{name}.weight", n_outputs, n_inputs)
        zeros = np.zeros(n_outputs, np.float32)
        return Linear(weight, self.array(f"{name}.bias", n_outputs) if bias else zeros)

    def lstm(self, name: str, n_inputs: int, size: int) -> tuple[Matrix, Matrix]:
        """Return the matrices for the inputs and for the states of one direction of an LSTM."""
        own = self.part(name)
        inputs = Linear(own.array("input_weight", 4 * size, n_inputs), own.array("bias", 4 * size))
        states = Linear(own.array("state_weight", 4 * size, size), np.zeros_like(inputs.bias))
        return inputs.quantize(), states.quantize()

    def check_all_read(self) -> None:
        """Raise an error if there are arrays that the config has no place for."""
        if unread := self._arrays.keys() - self._read:
            raise ValueError(f"the config has no place for {min(unread)}")
