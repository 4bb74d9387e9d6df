"""Stand-ins for the heavy layers, with the same calls, for inference on a CPU."""

from collections.abc import Sequence

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn import functional

from ..encoder import CharacterCNN
from ..lexicon import PADDING
from ..lstm import LSTM, BiLSTM
from .graph import INPUT, Graph

__all__ = ["QuantizedBiLSTM", "QuantizedLSTM", "QuantizedLinear", "TabulatedCNN"]

# Without VNNI, x86 sums two 8-bit products in 16 bits, which larger weights would overflow.
_LARGEST_WEIGHT = 64
# ONNX orders an LSTM's gates input, output, forget, cell.
_GATE_ORDER = [0, 3, 1, 2]


class QuantizedLinear(nn.Module):
    """Each row of the input has a scale of its own."""

    def __init__(self, layer: nn.Linear) -> None:
        super().__init__()
        weights, scales = _quantize(layer.weight.detach().numpy())
        one, zero_point = np.array(1 / 127, np.float32), np.array(128, np.uint8)
        graph = Graph()
        peaks = graph.add("ReduceMax", graph.add("Abs", INPUT), axes=[-1])
        peaks = graph.add("Max", peaks, np.array(1e-20, np.float32))
        inputs = graph.add("QuantizeLinear", graph.add("Div", INPUT, peaks), one, zero_point)
        outputs = graph.add(
            "MatMulIntegerToFloat", inputs, weights, one, scales, zero_point, contributed=True
        )
        outputs = graph.add("Mul", outputs, peaks)
        if layer.bias is not None:
            graph.add("Add", outputs, layer.bias.detach().numpy())
        self.session = graph.compile()

    def forward(self, inputs: Tensor) -> Tensor:
        rows = np.ascontiguousarray(inputs.numpy()).reshape(-1, inputs.shape[-1])
        (outputs,) = self.session.run(None, {INPUT: rows})
        return torch.from_numpy(outputs.reshape(*inputs.shape[:-1], outputs.shape[-1]))


class QuantizedBiLSTM(nn.Module):
    """One sentence at a time: the weights stay in the cache, and no padding is computed."""

    def __init__(self, lstm: BiLSTM) -> None:
        super().__init__()
        self.width = 2 * lstm.rightward[0].state_weight.shape[1]  # type: ignore[index]
        graph, states = Graph(), INPUT
        for depth, directions in enumerate(zip(lstm.rightward, lstm.leftward, strict=True)):
            outputs = _add_lstm(graph, states, directions)  # type: ignore[arg-type]
            states = graph.add("Add", states, outputs) if depth and lstm.residual else outputs
        self.session = graph.compile()

    def forward(self, inputs: Tensor, lengths: Tensor, *, dropout: float = 0.0) -> Tensor:
        sentences = inputs.numpy()[:, :, None]
        states = np.zeros((*inputs.shape[:2], 1, self.width), np.float32)
        for number, length in enumerate(lengths.tolist()):
            (states[number, :length],) = self.session.run(None, {INPUT: sentences[number, :length]})
        return torch.from_numpy(states[:, :, 0])


class QuantizedLSTM(nn.Module):
    """The input's scale is per sentence, so padding must repeat a word, as in a `Group`."""

    def __init__(self, lstm: LSTM) -> None:
        super().__init__()
        graph = Graph()
        _add_lstm(graph, INPUT, [lstm])
        self.session = graph.compile()

    def forward(self, inputs: Tensor) -> Tensor:
        states = [self.session.run(None, {INPUT: s})[0] for s in inputs.numpy()[:, :, None]]
        return torch.from_numpy(np.stack(states)[:, :, 0])


class TabulatedCNN(nn.Module):
    """Looks up what each character adds at each place in a window, and skips the padding."""

    def __init__(self, cnn: CharacterCNN) -> None:
        super().__init__()
        self.windows = cnn.windows
        filters = cnn.filters.weight.detach().unflatten(1, (cnn.window, -1))
        table = torch.einsum("cs,fws->wcf", cnn.embedding.weight.detach(), filters)
        self.table = table.reshape(-1, table.shape[-1]).contiguous()
        self.table_starts = torch.arange(cnn.window) * cnn.embedding.num_embeddings
        self.bias = cnn.filters.bias.detach()

    def forward(self, characters: Tensor) -> Tensor:
        is_used = characters != PADDING
        rows = self.windows(characters)[is_used] + self.table_starts
        features = functional.embedding_bag(rows, self.table, mode="sum")
        lengths = is_used.sum(1)
        starts = lengths.cumsum(0) - lengths
        largest = np.maximum.reduceat(features.numpy(), starts.numpy())
        return (torch.from_numpy(largest) + self.bias).tanh()


def _add_lstm(graph: Graph, inputs: str, directions: Sequence[LSTM]) -> str:
    """From `(length, 1, width)` to `(length, 1, directions * size)`."""
    size = directions[0].state_weight.shape[1]

    def stack(name: str) -> NDArray[np.float32]:
        gates = torch.stack([getattr(lstm, name).detach() for lstm in directions]).numpy()
        by_gate = gates.reshape(len(directions), 4, -1)[:, _GATE_ORDER]
        return by_gate.reshape(gates.shape)

    (weights, scales), (state_weights, state_scales) = (
        _quantize(stack(name)) for name in ("input_weight", "state_weight")
    )
    biases = np.pad(stack("bias"), [(0, 0), (0, 4 * size)])
    zero_points = np.zeros(scales.shape, np.int8)
    states = graph.add(
        "DynamicQuantizeLSTM",
        *(inputs, weights, state_weights, biases, "", "", "", ""),
        *(scales, zero_points, state_scales, zero_points),
        contributed=True,
        hidden_size=size,
        direction="bidirectional" if len(directions) == 2 else "forward",
    )
    return graph.add("Reshape", states, np.array([0, 1, -1], np.int64))


def _quantize(weights: NDArray[np.float32]) -> tuple[NDArray[np.int8], NDArray[np.float32]]:
    """`(..., outputs, inputs)` to integers `(..., inputs, outputs)`, and each output's scale."""
    scales = np.maximum(np.abs(weights).max(-1), np.float32(1e-20)) / np.float32(_LARGEST_WEIGHT)
    return np.rint(weights / scales[..., None]).astype(np.int8).swapaxes(-1, -2), scales
