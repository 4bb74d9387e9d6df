"""The kernels in NumPy, in single precision and in the order of operations that `loops.h` keeps.

Sums of integers are exact, and each row has a scale of its own. So a row's result depends neither
on the other rows nor on the processor.
"""

from collections.abc import Iterable, Sequence
from functools import reduce
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.signedinteger[Any]]

# Without VNNI, x86 sums the products of two neighbouring weights in 16 bits. So those two weights
# may add up to this at most.
LARGEST_PAIR = 128
MIXED = 32
_PANEL = 64
# A sum over a row is kept in this many parts, as a vector register would hold them.
_PARTS = 16
# A softmax takes no lower value for its peak, and no value that is further below the peak.
_LOWEST, _REACH = -1e30, 20


def instruction_set() -> str | None:
    """Return the name of the vector instructions in use, of which there are none here."""
    return None


def use_instructions(number: int) -> str | None:
    """Switch to the processor's fastest set (0) or a later one. Return its name, if it has one."""
    return None


def pack(integers: NDArray[np.int8]) -> tuple[NDArray[np.int8], NDArray[np.int32]]:
    """Return `(outputs, inputs)` weights as the panels and offsets that a `Matrix` takes.

    A panel has four weights for each of its outputs, then the next four, and so on. An output's
    offset takes the inputs' zero point out of its sum.
    """
    n_outputs, n_inputs = integers.shape
    padded = np.pad(integers, ((0, -n_outputs % _PANEL), (0, -n_inputs % 4)))
    quads = padded.view(np.int32).reshape(len(padded) // _PANEL, _PANEL, -1).swapaxes(1, 2)
    panels = np.ascontiguousarray(quads)[..., None].view(np.int8)
    return panels, -128 * padded.sum(axis=1, dtype=np.int32)


class Matrix:
    """A linear layer of packed integers, with a scale and a bias for each output."""

    def __init__(
        self,
        panels: NDArray[np.int8],
        offsets: NDArray[np.int32],
        scales: Floats,
        biases: Floats,
        n_inputs: int,
    ) -> None:
        integers = panels.swapaxes(1, 2).reshape(len(offsets), -1)[: len(scales), :n_inputs]
        self._weights, self._scales, self._biases = integers.T.astype(np.float64), scales, biases
        self.n_inputs = n_inputs

    def multiply(self, rows: Floats, elu: bool = False) -> Floats:
        """Return the `(rows, outputs)` products of `(rows, inputs)`."""
        integers, steps = _quantize(rows)
        products = ((integers - 128) @ self._weights).astype(np.float32)
        outputs = products * steps * self._scales + self._biases
        if elu:
            halves = _tanh(0.5 * outputs)
            with np.errstate(divide="ignore"):
                return np.where(outputs > 0, outputs, (halves + halves) / (1 - halves))
        return outputs


def multiply_each(matrices: Sequence[Matrix], rows: Floats, elu: bool = False) -> list[Floats]:
    """Return each matrix's products. In `native`, the rows are rounded only once for all."""
    return [matrix.multiply(rows, elu) for matrix in matrices]


def multiply_pairs(
    matrices: Sequence[Matrix], lefts: Floats, left_rows: Ints, rights: Floats, right_rows: Ints
) -> list[Floats]:
    """Multiply each pair of rows side by side, followed by their product. -1 is the last row."""
    left, right = lefts[left_rows], rights[right_rows]
    return multiply_each(matrices, np.concatenate([left, right, left * right], axis=1))


def multiply_fenceposts(
    matrices: Sequence[Matrix], rows: Floats, befores: Ints, elu: bool
) -> list[Floats]:
    """Multiply the rows on both sides of each fencepost, with zeros beyond a sentence's ends.

    `befores` numbers the fencepost before each row, and so skips one at the end of a sentence.
    """
    spaced = np.zeros((befores[-1] + 3, rows.shape[1]), np.float32)
    spaced[befores + 1] = rows
    return multiply_each(matrices, np.hstack([spaced[:-1], spaced[1:]]), elu)


def mix(rows: Floats) -> Floats:
    """Spread each feature over its block of `MIXED`, by a Walsh-Hadamard transform.

    The rows are first padded to whole blocks. The product of two mixed rows is `MIXED` times that
    of the rows themselves.
    """
    rows = np.pad(rows, ((0, 0), (0, -rows.shape[1] % MIXED)))
    blocks = rows.reshape(-1, MIXED)
    for _ in range(MIXED.bit_length() - 1):
        even, odd = blocks[:, ::2], blocks[:, 1::2]
        blocks = np.concatenate([even + odd, even - odd], axis=1)
    return blocks.reshape(rows.shape)


def quantize_mixed(rows: Floats) -> tuple[NDArray[np.uint8], Floats]:
    """Return the mixed rows as bytes in which 128 is zero, and each row's step as a column."""
    integers, steps = _quantize(mix(rows))
    return integers.astype(np.uint8), steps


def pool_windows(tables: Floats, characters: Ints, padding: int) -> Floats:
    """Return for each row of characters each feature's largest sum in a window around one of them.

    `tables`, `(window, characters, features)`, has what a character adds at each place in a
    window. The character `padding` fills up the rows, and lies on both sides of them.
    """
    n, before = characters.shape[1], (len(tables) - 1) // 2
    padded = np.pad(characters, ((0, 0), (before, len(tables))), constant_values=padding)
    sums = sum(table[padded[:, place : place + n]] for place, table in enumerate(tables))
    lengths = (characters != padding).sum(axis=1, keepdims=True)
    return np.where((np.arange(n) < lengths)[..., None], sums, -np.inf).max(axis=1)


def run_windows(
    layers: Sequence[Matrix], embeddings: Floats, features: Ints, docs: Ints, window: int
) -> Floats:
    """Return each word's summed embeddings, to which each layer adds what is positive of its own.

    A layer reads `window` words on each side, with zeros for those of another of the `docs`.
    """
    rows = np.arange(len(docs)) + window * (docs - docs[0])
    spaced = np.zeros((rows[-1] + 1 + 2 * window, embeddings.shape[1]), np.float32)
    states = _in_order(embeddings[features.T])
    for layer in layers:
        spaced[rows + window] = states
        around = spaced[rows[:, None] + np.arange(2 * window + 1)].reshape(len(rows), -1)
        states = states + np.maximum(layer.multiply(around), 0)
    return states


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


def score_heads(
    queries: Floats, targets: Floats, firsts: Ints, lengths: Ints, permutes: bool
) -> Floats:
    """Return `(sentences, longest, 1 + longest)` log-probabilities of heads, the root first.

    The scores are those of `score_pairs`, and a query's last column is that for the root. With
    `permutes`, a word can point at itself and none at the root. Padding is minus infinity.
    """
    pairs, places = score_pairs(queries[:, :-1], targets, firsts, lengths), np.arange(lengths.max())
    is_word = places < lengths[:, None]
    scores = np.concatenate([queries[firsts[:, None] + places * is_word, -1:], pairs], axis=2)
    scores[:, :, 1:][~(is_word[:, None] & ((places[:, None] != places) | permutes))] = -np.inf
    if permutes:
        scores[:, :, 0] = -np.inf
    peaks, totals = _softmax(scores.reshape(-1, scores.shape[2]))
    logs = (peaks + np.log(totals, dtype=np.float64)).astype(np.float32)
    return np.where(is_word[:, :, None], scores - logs.reshape(*is_word.shape, 1), -np.inf)


def best_in_rows(logits: Floats) -> tuple[Ints, Floats]:
    """Return the first column with each row's highest logit, and its softmax probability."""
    peaks, totals = _softmax(logits)
    return (logits == peaks).argmax(axis=1), 1 / totals[:, 0]


def gelu(rows: Floats) -> Floats:
    """Return the GELU of each value, by the approximation with tanh. `native` works in place."""
    return 0.5 * rows * (1 + _tanh(rows * (0.7978846 + 0.0356774 * (rows * rows))))


def normalize(rows: Floats, added: Floats, gains: Floats, biases: Floats, epsilon: float) -> Floats:
    """Return the layer normalization of `rows + added`. `native` writes it over `rows`."""
    centred = rows + added
    centred -= _sum_rows(centred) / rows.shape[1]
    factors = 1 / np.sqrt(_sum_rows(centred * centred) / rows.shape[1] + np.float32(epsilon))
    return centred * factors * gains + biases


def attend(rows: Floats, bounds: Ints, n_heads: int) -> Floats:
    """Return what each row gathers from its sequence, which lies between two of the `bounds`.

    A row holds a query, a key and a value side by side, each with a part for each head. The
    queries are already scaled.
    """
    outputs = []
    for start, end in pairwise(bounds):
        queries, keys, values = rows[start:end].reshape(end - start, 3, n_heads, -1).swapaxes(0, 1)
        features = range(queries.shape[2])
        # The scores are (keys, queries, heads).
        scores = _in_order(keys[:, None, :, f] * queries[:, :, f] for f in features)
        weights = _exp(scores - scores.max(axis=0))
        weights *= 1 / _in_order(weights)
        gathered = _in_order(w[..., None] * own for w, own in zip(weights, values, strict=True))
        outputs.append(gathered.reshape(end - start, -1))
    return np.concatenate(outputs)


def _softmax(rows: Floats) -> tuple[Floats, Floats]:
    """Return each row's highest value, and the sum of the exponentials relative to that."""
    peaks = np.fmax.reduce(rows, axis=1, keepdims=True, initial=_LOWEST)
    with np.errstate(invalid="ignore", over="ignore"):
        below = rows - peaks
    return peaks, np.maximum(_sum_rows(np.where(below > -_REACH, _exp(below), 0)), 1)


def _sum_rows(rows: Floats) -> Floats:
    padded = np.pad(rows, ((0, 0), (0, -rows.shape[1] % _PARTS)))
    parts = padded.reshape(len(rows), padded.shape[1] // _PARTS, _PARTS)
    return _in_order(_in_order(parts.swapaxes(0, 1)).T)[:, None]


def _in_order(terms: Iterable[Floats]) -> Floats:
    """Add one term after the other. NumPy's own sums go in pairs."""
    return reduce(np.add, terms)


def _exp(values: Floats) -> Floats:
    """Return the exponential of values up to 0, as the 32nd power of a Taylor series."""
    x = np.maximum(values, -_REACH) * 0.03125
    power = ((((x * 0.008333333 + 0.041666668) * x + 0.16666667) * x + 0.5) * x + 1) * x + 1
    for _ in range(5):
        power = power * power
    return power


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
