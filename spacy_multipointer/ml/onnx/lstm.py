"""LSTMs in ONNX graphs.

ONNX Runtime's 8-bit LSTM scales its inputs, and its states at each step, by the range that it finds
in the whole batch. A sentence's result would then depend on the others. So that range is pinned:
the inputs and the states get two features that are always 1 and -1. No weight reads them.
"""

from collections.abc import Sequence

import numpy as np

from ...decoding.arrays import Floats
from ..torch.lstm import LSTM, BiLSTM
from .graph import Graph, Operand, Run
from .integers import quantize_weights

# ONNX orders the gates input, output, forget, cell.
_GATE_ORDER = [0, 3, 1, 2]
PINS = np.array([1, -1], np.float32)
# A pin's cell starts this far from zero, and its gates are this wide open.
_SATURATED = np.float32(30)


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


def compile_bilstm(lstm: BiLSTM, scales: Floats) -> Run:
    """From `(length, batch, width)` and lengths to `(length, batch, 2, size + 2)`, the pins last.

    The inputs are divided by `scales`, which must bring them between the pins that follow them.
    """
    graph = Graph()
    states, lengths = graph.input(), graph.input("int32")
    size: int = lstm.rightward[0].state_weight.shape[1]  # type: ignore[index, assignment]
    shape = graph.add("Concat", [2], graph.add("Shape", lengths), [1], axis=0)
    cells = graph.add("Expand", np.pad(_SATURATED * PINS, (size, 0)), shape)
    scales = scales[None]
    for depth, directions in enumerate(zip(lstm.rightward, lstm.leftward, strict=True)):
        weights, state_weights, biases = _by_gate(directions)  # type: ignore[arg-type]
        weights = weights.reshape(*biases.shape, *scales.shape) * scales
        outputs = graph.add(
            "com.microsoft.DynamicQuantizeLSTM",
            graph.add("Reshape", states, [0, 0, -1]),
            *_layer_operands(weights, state_weights, biases, lengths, cells),
            hidden_size=size + len(PINS),
            direction="bidirectional",
        )
        outputs = graph.add("Transpose", outputs, perm=[0, 2, 1, 3])
        states = graph.add("Add", outputs, states) if depth and lstm.residual else outputs
        scales = np.ones((2, size), np.float32)
    return graph.compile(states)


def _layer_operands(
    weights: Floats, state_weights: Floats, biases: Floats, lengths: str, cells: str
) -> list[Operand]:
    """What the 8-bit LSTM takes after its inputs."""
    biases = _with_pins(biases, 2)
    biases[:, :-1, -len(PINS) :] = _SATURATED
    (integers, scales), (state_integers, state_scales) = (
        quantize_weights(_with_pins(matrix, 2, -1).reshape(len(biases), biases[0].size, -1))
        for matrix in (weights, state_weights)
    )
    zero_points = np.zeros(scales.shape, np.int8)
    return [
        *(integers, state_integers, _two_biases(biases), lengths, "", cells, ""),
        *(scales, zero_points, state_scales, zero_points),
    ]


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
    widths[list(axes), 1] = len(PINS)
    return np.pad(array, widths)
