"""LSTMs in ONNX graphs.

ONNX Runtime's 8-bit LSTM scales its inputs, and its states at each step, by the range that it finds
in the whole batch. A sentence's result would then depend on the others. So that range is pinned:
the inputs get two features that are always 1 and -1, and the states two units that run up and
down as fast as any unit can. No weight reads them.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from ..lstm import LSTM, BiLSTM
from .graph import Graph
from .integers import quantize_weights

__all__ = ["add_lstm", "add_quantized_bilstm"]

Floats = NDArray[np.float32]

# ONNX orders the gates input, output, forget, cell.
_GATE_ORDER = [0, 3, 1, 2]
_PINS = np.array([1, -1], np.float32)
_PIN_BIASES = 30 * np.array([[1, 1], [1, 1], [1, 1], [1, -1]], np.float32)


def add_lstm(graph: Graph, inputs: str, lstm: LSTM) -> str:
    """In single precision, from `(batch, length, width)` to `(batch, length, size)`."""
    weights, state_weights, biases = _by_gate([lstm])
    size = state_weights.shape[-1]
    states = graph.add(
        "LSTM",
        graph.add("Transpose", inputs, perm=[1, 0, 2]),
        weights.reshape(1, 4 * size, -1),
        state_weights.reshape(1, 4 * size, -1),
        _two_biases(biases),
        hidden_size=size,
    )
    return graph.add("Transpose", graph.add("Squeeze", states, [1]), perm=[1, 0, 2])


def add_quantized_bilstm(
    graph: Graph, inputs: str, lengths: str, lstm: BiLSTM, bounds: Floats
) -> str:
    """From `(length, batch, width)` to `(length, batch, 2 * size)`.

    `bounds` is the largest magnitude that each input feature can have.
    """
    # The states are `(length, batch, parts, features)`, and each part ends in its pins.
    states = graph.add("Pad", graph.add("Unsqueeze", inputs, [2]), [0] * 7 + [len(_PINS)])
    bounds = bounds[None]
    for depth, directions in enumerate(zip(lstm.rightward, lstm.leftward, strict=True)):
        outputs = _add_layer(graph, states, lengths, _by_gate(directions), bounds)  # type: ignore[arg-type]
        size = directions[0].state_weight.shape[1]  # type: ignore[index]
        if depth and lstm.residual:
            states, bounds = graph.add("Add", states, outputs), bounds + 1
        else:
            states, bounds = outputs, np.ones((2, size), np.float32)
    return graph.add("Reshape", graph.add("Slice", states, [0], [-len(_PINS)], [3]), [0, 0, -1])


def _add_layer(
    graph: Graph, states: str, lengths: str, parameters: Sequence[Floats], bounds: Floats
) -> str:
    weights, state_weights, biases = parameters
    n_directions, _, size = biases.shape
    # Inputs are brought to just within the pins, and the weights make up for it.
    bounds = bounds * np.float32(1.001)
    pins = np.zeros_like(_with_pins(bounds, -1))
    pins[:, -len(_PINS) :] = _PINS
    inputs = graph.add("Add", graph.add("Mul", states, _with_pins(np.reciprocal(bounds), -1)), pins)
    weights = _with_pins(weights.reshape(*biases.shape, *bounds.shape) * bounds, 2, -1)
    (integers, scales), (state_integers, state_scales) = (
        quantize_weights(matrix.reshape(n_directions, 4 * (size + len(_PINS)), -1))
        for matrix in (weights, _with_pins(state_weights, 2, -1))
    )
    biases = _with_pins(biases, 2)
    biases[..., size:] = _PIN_BIASES
    zero_points = np.zeros(scales.shape, np.int8)
    outputs = graph.add(
        "com.microsoft.DynamicQuantizeLSTM",
        graph.add("Reshape", inputs, [0, 0, -1]),
        *(integers, state_integers, _two_biases(biases), lengths, "", "", ""),
        *(scales, zero_points, state_scales, zero_points),
        hidden_size=size + len(_PINS),
        direction="bidirectional",
    )
    return graph.add("Transpose", outputs, perm=[0, 2, 1, 3])


def _by_gate(directions: Sequence[LSTM]) -> list[Floats]:
    """Input weights, state weights and biases, each `(directions, 4, size, ...)`."""
    stacks = (
        np.stack([getattr(lstm, name).detach().numpy() for lstm in directions])
        for name in ("input_weight", "state_weight", "bias")
    )
    return [s.reshape(len(s), 4, -1, *s.shape[2:])[:, _GATE_ORDER] for s in stacks]


def _two_biases(biases: Floats) -> Floats:
    """ONNX has a second bias, for the state."""
    return np.concatenate([biases, np.zeros_like(biases)], axis=1).reshape(len(biases), -1)


def _with_pins(array: Floats, *axes: int) -> Floats:
    widths = np.zeros((array.ndim, 2), np.int64)
    widths[list(axes), 1] = len(_PINS)
    return np.pad(array, widths)
