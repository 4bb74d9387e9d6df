"""Weights, and linear layers, in 8-bit integers."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from torch import nn

from ...decoding.arrays import Floats
from .graph import Graph

# Without VNNI, x86 sums two 8-bit products in 16 bits, which larger weights would overflow.
_LARGEST_WEIGHT = np.float32(64)
_TINY = np.array(1e-20, np.float32)
_ONE = np.array(1, np.float32)
_STEP = np.array(1 / 127, np.float32)
_ZERO_POINT = np.array(128, np.uint8)


class Quantized(NamedTuple):
    """Vectors in a graph, each with a scale of its own."""

    integers: str
    steps: str


def quantize_weights(weights: Floats) -> tuple[NDArray[np.int8], Floats]:
    """`(..., outputs, inputs)` to integers `(..., inputs, outputs)`, and each output's scale."""
    scales = np.maximum(np.abs(weights).max(-1), _TINY) / _LARGEST_WEIGHT
    return np.rint(weights / scales[..., None]).astype(np.int8).swapaxes(-1, -2), scales


def quantize_rows(graph: Graph, vectors: str) -> Quantized:
    """From `(rows, width)`."""
    highest, lowest = (
        graph.add(reduce, vectors, axes=[1]) for reduce in ("ReduceMax", "ReduceMin")
    )
    steps = graph.add("Mul", graph.add("Max", highest, graph.add("Neg", lowest), _TINY), _STEP)
    flat = graph.add("Reshape", steps, [-1])
    zero_points = graph.add("Expand", _ZERO_POINT, graph.add("Shape", flat))
    return Quantized(graph.add("QuantizeLinear", vectors, flat, zero_points, axis=0), steps)


def quantized_linear(
    graph: Graph, vectors: Quantized, layer: nn.Linear, outputs: slice = slice(None)
) -> str:
    weights, scales = quantize_weights(layer.weight.detach().numpy()[outputs])
    product = graph.add(
        "com.microsoft.MatMulIntegerToFloat", vectors.integers, weights, _ONE, scales, _ZERO_POINT
    )
    return graph.add("Add", graph.add("Mul", product, vectors.steps), layer.bias[outputs])
