"""Linear layers and LSTMs in 8-bit integers, from torch's weights."""

from collections.abc import Iterable, Sequence
from itertools import accumulate, pairwise
from typing import Any

import numpy as np
from torch import Tensor, nn

from ...decoding.arrays import Floats, Ints
from ...decoding.scores import ALL, Group
from ..kernels import Matrix, run_lstm
from ..torch.lstm import BiLSTM

# Without VNNI, x86 sums two 8-bit products in 16 bits, which larger weights would overflow.
_LARGEST_WEIGHT = 64


def to_matrix(weight: Tensor, bias: Tensor | None = None) -> Matrix:
    """From `(outputs, inputs)`. Each output has a scale of its own."""
    weights = weight.detach().numpy()
    scales = np.abs(weights).max(axis=1, initial=1e-20) / _LARGEST_WEIGHT
    biases = np.zeros_like(scales) if bias is None else bias.detach().numpy().copy()
    return Matrix(np.rint(weights / scales[:, None]).astype(np.int8), scales, biases)


def fast_linear(layer: nn.Linear, outputs: slice = ALL) -> Matrix:
    return to_matrix(layer.weight[outputs], None if layer.bias is None else layer.bias[outputs])


def split_linear(layer: nn.Linear, sizes: Iterable[int]) -> list[Matrix]:
    """A matrix for each part of the outputs."""
    return [fast_linear(layer, slice(*ends)) for ends in pairwise(accumulate(sizes, initial=0))]


def longest_first(groups: Sequence[Group]) -> tuple[Ints, Ints]:
    """The first word and the length of each sentence."""
    firsts = np.concatenate([group.words[:, 0] for group in groups])
    return firsts, np.concatenate([group.lengths for group in groups])


def windows(rows: Floats, size: int) -> Floats:
    """A view of a contiguous table, in which each row is followed by the next `size - 1`."""
    shape = len(rows) - size + 1, size * rows.shape[1]
    return np.ndarray(shape, rows.dtype, rows.data, strides=rows.strides)


def lstm_matrices(*directions: Any) -> list[tuple[Matrix, Matrix]]:
    """What `run_lstm` takes, from one `LSTM` or two."""
    return [(to_matrix(d.input_weight, d.bias), to_matrix(d.state_weight)) for d in directions]


class FastBiLSTM:
    def __init__(self, lstm: BiLSTM) -> None:
        self.residual = lstm.residual
        self.layers = list(map(lstm_matrices, lstm.rightward, lstm.leftward))

    def __call__(self, inputs: Floats, firsts: Ints, lengths: Ints) -> Floats:
        for depth, directions in enumerate(self.layers):
            states = run_lstm(directions, inputs, firsts, lengths)
            inputs = np.add(states, inputs, out=states) if depth and self.residual else states
        return inputs
