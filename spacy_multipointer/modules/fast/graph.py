"""Small ONNX graphs, run by ONNX Runtime on one thread.

The few messages needed are written out here, since importing the `onnx` package would take longer
than loading a model. Field numbers are those of `onnx.proto`.
"""

import os
from typing import Any

import numpy as np
from numpy.typing import NDArray

# ONNX Runtime reports its use to Microsoft unless this is set before it starts.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")

import onnxruntime

__all__ = ["INPUT", "Graph"]

INPUT = "input"

_ELEMENT_TYPES = {"float32": 1, "uint8": 2, "int8": 3, "int64": 7}
_CONTRIBUTED = "com.microsoft"
_OPERATOR_SETS = {"": 17, _CONTRIBUTED: 1}
_IR_VERSION = 8

Attribute = int | str | list[int]


class Graph:
    """From one float array, `INPUT`, to the result of the last node."""

    def __init__(self) -> None:
        self._nodes: list[bytes] = []
        self._constants: list[bytes] = []

    def add(
        self,
        operator: str,
        *inputs: str | NDArray[Any],
        contributed: bool = False,
        **attributes: Attribute,
    ) -> str:
        """Add a node and return its result's name. An input is a name, a constant or empty."""
        names = [value if isinstance(value, str) else self._constant(value) for value in inputs]
        result = f"node{len(self._nodes) + 1}"
        fields = [*((1, name) for name in names), (2, result), (4, operator)]
        fields += [(7, _CONTRIBUTED if contributed else "")]
        self._nodes.append(_message(*fields, *((5, _attribute(*a)) for a in attributes.items())))
        return result

    def compile(self) -> onnxruntime.InferenceSession:
        floats = _message((1, _message((1, _ELEMENT_TYPES["float32"]))))
        graph = _message(
            *((1, node) for node in self._nodes),
            (2, "layer"),
            *((5, constant) for constant in self._constants),
            (11, _message((1, INPUT), (2, floats))),
            (12, _message((1, f"node{len(self._nodes)}"), (2, floats))),
        )
        sets = ((8, _message((1, name), (2, version))) for name, version in _OPERATOR_SETS.items())
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
        # An arena for each layer would keep the memory of the largest batch for ever.
        options.enable_cpu_mem_arena = False
        options.enable_mem_pattern = False
        model = _message((1, _IR_VERSION), (7, graph), *sets)
        return onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])

    def _constant(self, array: NDArray[Any]) -> str:
        name = f"constant{len(self._constants)}"
        data = array.astype(array.dtype.newbyteorder("<")).tobytes()
        shape = ((1, size) for size in np.shape(array))
        element_type = _ELEMENT_TYPES[array.dtype.name]
        self._constants.append(_message(*shape, (2, element_type), (8, name), (9, data)))
        return name


def _attribute(name: str, value: Attribute) -> bytes:
    if isinstance(value, list):
        return _message((1, name), *((8, item) for item in value), (20, 7))
    if isinstance(value, str):
        return _message((1, name), (4, value), (20, 3))
    return _message((1, name), (3, value), (20, 2))


def _message(*fields: tuple[int, int | str | bytes]) -> bytes:
    parts = []
    for number, value in fields:
        if isinstance(value, int):
            parts += [_varint(number << 3), _varint(value)]
        else:
            data = value.encode() if isinstance(value, str) else value
            parts += [_varint(number << 3 | 2), _varint(len(data)), data]
    return b"".join(parts)


def _varint(value: int) -> bytes:
    value %= 1 << 64
    shifts = range(0, max(1, value.bit_length()), 7)
    return bytes(value >> shift & 127 | (128 if value >> shift > 127 else 0) for shift in shifts)
