"""The kernels in NumPy, in single precision and in the order of operations that `loops.h` keeps.

Sums of integers are exact, and each row has a scale of its own. So a row's result depends neither
on the other rows nor on the processor.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from ...decoding.arrays import Floats, Ints

# Without VNNI, x86 sums two 8-bit products in 16 bits, which larger weights would overflow.
LARGEST_WEIGHT = 64
MIXED = 32


class Matrix:
    """A linear layer: `(outputs, inputs)` integers up to 64, and each output's scale and bias."""

    def __init__(self, integers: NDArray[np.int8], scales: Floats, biases: Floats) -> None:
        self._weights, self._scales, self._biases = integers.T.astype(np.float64), scales, biases
        self.n_inputs = integers.shape[1]

    def multiply(self, rows: Floats, elu: bool = False) -> Floats:
        """`(rows, inputs)` to `(rows, outputs)`."""
        integers, steps = _quantize(rows)
        products = ((integers - 128) @ self._weights).astype(np.float32)
        outputs = products * steps * self._scales + self._biases
        if elu:
            halves = _tanh(0.5 * outputs)
            with np.errstate(divide="ignore"):
                return np.where(outputs > 0, outputs, (halves + halves) / (1 - halves))
        return outputs


def multiply_each(matrices: Sequence[Matrix], rows: Floats, elu: bool = False) -> list[Floats]:
    """In `native`, the matrices share the work on the rows."""
    return [matrix.multiply(rows, elu) for matrix in matrices]


def mix(rows: Floats) -> Floats:
    """Spread each feature over its block of `MIXED`, by a Walsh-Hadamard transform.

    The product of two mixed rows is `MIXED` times that of the rows themselves.
    """
    blocks = rows.reshape(-1, MIXED)
    for _ in range(MIXED.bit_length() - 1):
        even, odd = blocks[:, ::2], blocks[:, 1::2]
        blocks = np.concatenate([even + odd, even - odd], axis=1)
    return blocks.reshape(rows.shape)


def quantize_mixed(rows: Floats) -> tuple[NDArray[np.uint8], Floats]:
    """Return the mixed rows as bytes in which 128 is zero, and each row's step as a column."""
    integers, steps = _quantize(mix(rows))
    return integers.astype(np.uint8), steps


def pool_windows(tables: Floats, characters: Ints, lengths: Ints) -> Floats:
    """For each row of characters, each feature's largest sum in its first `lengths` windows.

    `tables`, `(window, characters, features)`, has what a character adds at each place in one.
    """
    n = characters.shape[1] - len(tables) + 1
    sums = sum(table[characters[:, place : place + n]] for place, table in enumerate(tables))
    return np.where((np.arange(n) < lengths[:, None])[..., None], sums, -np.inf).max(axis=1)


def run_lstm(
    directions: Sequence[tuple[Matrix, Matrix]], inputs: Floats, firsts: Ints, lengths: Ints
) -> Floats:
    """Each row's states side by side: from left to right, and with a second direction also back.

    A direction has a matrix for the inputs and one for the states. The sentences, from row `firsts`
    on, come longest first and cover all rows.
    """
    size = directions[0][1].n_inputs
    outputs = np.empty((len(inputs), len(directions), size), np.float32)
    for backward, (input_matrix, state_matrix) in enumerate(directions):
        cells: Floats = np.zeros((len(firsts), size), np.float32)
        states = cells
        for step in range(lengths.max(initial=0)):
            n = np.count_nonzero(lengths > step)
            rows = firsts[:n] + (lengths[:n] - 1 - step if backward else step)
            gates = input_matrix.multiply(inputs[rows]) + state_matrix.multiply(states[:n])
            enter, keep, candidate, show = np.split(gates, 4, axis=1)
            cells = _sigmoid(keep) * cells[:n] + _sigmoid(enter) * _tanh(candidate)
            outputs[rows, backward] = states = _sigmoid(show) * _tanh(cells)
    return outputs.reshape(len(inputs), -1)


def score_pairs(queries: Floats, targets: Floats, firsts: Ints, lengths: Ints) -> Floats:
    """`(sentences, longest, longest)` products of each query with each target; 0 for padding.

    Columns beyond the targets' are added as terms for each distance, with that of 0 in the middle.
    """
    size, places = targets.shape[1], np.arange(lengths.max())
    is_word = places < lengths[:, None]
    rows = firsts[:, None] + places * is_word
    lefts, rights = queries[rows], targets[rows]
    scores = np.zeros((*rows.shape, len(places)), np.float32)
    for feature in range(size):
        scores += lefts[:, :, None, feature] * rights[:, None, :, feature]
    if limit := (queries.shape[1] - size) // 2:
        columns = size + limit + (places - places[:, None]).clip(-limit, limit)
        scores += lefts[:, places[:, None], columns]
    return np.where(is_word[:, :, None] & is_word[:, None], scores, 0)


def _quantize(rows: Floats) -> tuple[Floats, Floats]:
    peaks = np.abs(rows).max(axis=1, keepdims=True, initial=1e-20)
    return np.trunc(rows * (127 / peaks) + 128.5), peaks / 127


def _tanh(values: Floats) -> Floats:
    """Lambert's continued fraction, cut off where it is within 0.0001."""
    x = values.clip(-4.97, 4.97)
    square = x * x
    above = ((square + 378) * square + 17325) * square + 135135
    return x * above / (((28 * square + 3150) * square + 62370) * square + 135135)


def _sigmoid(values: Floats) -> Floats:
    return 0.5 * _tanh(0.5 * values) + 0.5
