"""Small ONNX graphs, run by ONNX Runtime on one thread. Field numbers are those of `onnx.proto`."""

import os
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from torch import Tensor, nn

# ONNX Runtime reports its use to Microsoft unless this is set before it starts.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")

import onnxruntime

Run = Callable[..., list[NDArray[Any]]]
Operand = str | list[int] | NDArray[Any] | Tensor
Attribute = int | str | list[int]

_ELEMENT_TYPES = {"float32": 1, "uint8": 2, "int8": 3, "int32": 6, "int64": 7, "bool": 9}
_OPERATOR_SETS = {"": 17, "com.microsoft": 1}
_IR_VERSION = 8


class Graph:
    """Values go by their names. An operand is such a name, a constant, or "" for none."""

    def __init__(self) -> None:
        self._inputs: dict[str, str] = {}
        self._nodes: list[bytes] = []
        self._constants: list[bytes] = []

    def input(self, dtype: str = "float32") -> str:
        """The next argument of the compiled graph."""
        name = f"input{len(self._inputs)}"
        self._inputs[name] = dtype
        return name

    def add(self, operator: str, *operands: Operand, **attributes: Attribute) -> str:
        return self._node(operator, operands, attributes, n_results=1)[0]

    def split(self, value: str, sizes: Sequence[int]) -> list[str]:
        """Along the last axis."""
        return self._node("Split", [value, list(sizes)], {"axis": -1}, n_results=len(sizes))

    def linear(self, value: str, layer: nn.Linear, outputs: slice = slice(None)) -> str:
        product = self.add("MatMul", value, layer.weight[outputs].T)
        return product if layer.bias is None else self.add("Add", product, layer.bias[outputs])

    def elu(self, value: str) -> str:
        """ONNX Runtime's own takes three times as long."""
        below = self.add("Exp", self.add("Clip", value, "", np.zeros((), np.float32)))
        return self.add("Max", self.add("Sub", below, np.ones((), np.float32)), value)

    def compile(self, *results: str) -> Run:
        """A function from the inputs to these results, which are floats."""
        graph = _message(
            *((1, node) for node in self._nodes),
            (2, "network"),
            *((5, constant) for constant in self._constants),
            *((11, _value(name, dtype)) for name, dtype in self._inputs.items()),
            *((12, _value(name, "float32")) for name in results),
        )
        sets = ((8, _message((1, name), (2, version))) for name, version in _OPERATOR_SETS.items())
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
        # It would be planned, and kept, for every shape of batch.
        options.enable_mem_pattern = False
        model = _message((1, _IR_VERSION), (7, graph), *sets)
        session = onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])
        names = list(self._inputs)
        return lambda *arrays: session.run(results, dict(zip(names, arrays, strict=True)))

    def _node(
        self,
        operator: str,
        operands: Sequence[Operand],
        attributes: dict[str, Attribute],
        *,
        n_results: int,
    ) -> list[str]:
        names = [value if isinstance(value, str) else self._constant(value) for value in operands]
        results = [f"node{len(self._nodes)}_{number}" for number in range(n_results)]
        domain, _, operator = operator.rpartition(".")
        node = _message(
            *((1, name) for name in names),
            *((2, name) for name in results),
            (4, operator),
            *((5, _attribute(name, value)) for name, value in attributes.items()),
            (7, domain),
        )
        self._nodes.append(node)
        return results

    def _constant(self, value: Operand) -> str:
        array = value.detach().numpy() if isinstance(value, Tensor) else np.asarray(value)
        name = f"constant{len(self._constants)}"
        shape = ((1, size) for size in array.shape)
        data = array.astype(array.dtype.newbyteorder("<"), copy=False).tobytes()
        element_type = _ELEMENT_TYPES[array.dtype.name]
        self._constants.append(_message(*shape, (2, element_type), (8, name), (9, data)))
        return name


def _value(name: str, dtype: str) -> bytes:
    return _message((1, name), (2, _message((1, _message((1, _ELEMENT_TYPES[dtype]))))))


def _attribute(name: str, value: Attribute) -> bytes:
    if isinstance(value, list):
        return _message((1, name), *((8, item) for item in value), (20, 7))
    if isinstance(value, str):
        return _message((1, name), (4, value), (20, 3))
    return _message((1, name), (3, value), (20, 2))


def _message(*fields: tuple[int, int | str | bytes]) -> bytes:
    """Protocol Buffers, from each field's number and its integer, string or message.

    Importing `onnx.helper` for this would take longer than loading a whole pipeline.
    """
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
