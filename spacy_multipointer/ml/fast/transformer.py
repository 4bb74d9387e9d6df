"""The fast path of `WordTransformer`, for BERT and the models that have its layers."""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np

from ...decoding.arrays import Floats, Ints
from ...kernels import Matrix, attend, gelu, mix, normalize
from ..inputs.pieces import PieceSplitter, Windows
from ..saved import SavedNetwork
from .threads import map_on_threads, thread_count
from .transformer_weights import MATRICES, MATRIX_PARTS

# So many pieces go through the layers together. Their states then stay in the processor's cache.
_CHUNK_PIECES = 256


class FastTransformer:
    """Gives each word the mean of `layers` over its pieces, from `convert`'s arrays."""

    def __init__(self, converted: SavedNetwork, layers: Sequence[int]) -> None:
        learned, arrays = converted
        config = learned["config"]
        self.splitter = PieceSplitter(**learned["pieces"])
        self.width, self.n_heads = config["hidden_size"], config["num_attention_heads"]
        self.epsilon = config["layer_norm_eps"]
        self.words, self.positions, self.segments, self.norms = (
            arrays[name] for name in ("words", "positions", "segments", "norms")
        )
        depth = config["num_hidden_layers"]
        self.read_layers = [layer % (depth + 1) for layer in layers]
        self.layers = [
            [_matrix(arrays, name, layer) for name in MATRICES]
            for layer in range(max(self.read_layers))
        ]

    def __call__(self, sentences: Sequence[Sequence[str]]) -> Floats:
        """Return `(words, width)` vectors, which depend on nothing but a word's own sentence."""
        windows = self.splitter(sentences)
        states = map_on_threads(partial(self._read, windows), list(_chunks(windows.bounds)))
        return _word_means(np.concatenate(states), windows.words[windows.words >= 0])

    def _read(self, windows: Windows, bounds: Ints) -> Floats:
        """Return the states of those pieces between `bounds` that count for a word."""
        own, bounds = slice(bounds[0], bounds[-1]), bounds - bounds[0]
        places = np.arange(bounds[-1]) - np.repeat(bounds[:-1], np.diff(bounds))
        states = self.words[windows.ids[own]].astype(np.float32)
        added = self.positions[places] + self.segments[windows.segments[own]]
        states = self._normalize(states, added, 0)
        counts = windows.words[own] >= 0
        total = np.zeros((np.count_nonzero(counts), self.width), np.float32)
        for depth, (split, merge, widen, narrow) in enumerate(self.layers, start=1):
            gathered = attend(split.multiply(mix(states)), bounds, self.n_heads)
            states = self._normalize(merge.multiply(mix(gathered)), states, 2 * depth - 1)
            hidden = gelu(widen.multiply(mix(states)))
            states = self._normalize(narrow.multiply(mix(hidden)), states, 2 * depth)
            for _ in range(self.read_layers.count(depth)):
                total += states[counts]
        return total / np.float32(len(self.read_layers))

    def _normalize(self, rows: Floats, added: Floats, number: int) -> Floats:
        gains, biases = self.norms[number]
        return normalize(rows, added, gains, biases, self.epsilon)


def _matrix(arrays: Mapping[str, Any], name: str, layer: int) -> Matrix:
    panels, offsets, scales, biases = (arrays[f"{name}.{part}"][layer] for part in MATRIX_PARTS)
    return Matrix(panels, offsets, scales, biases, 4 * panels.shape[1])


def _chunks(bounds: Ints) -> Iterator[Ints]:
    """Yield the bounds of runs of whole windows, about as many and as long for each thread."""
    n_chunks = thread_count() * -(-bounds[-1] // (thread_count() * _CHUNK_PIECES))
    starts = np.flatnonzero(np.diff(bounds[:-1] * n_chunks // bounds[-1], prepend=-1))
    for first, last in pairwise([*starts, len(bounds) - 1]):
        yield bounds[first : last + 1]


def _word_means(states: Floats, words: Ints) -> Floats:
    counts = np.bincount(words)
    firsts = counts.cumsum() - counts
    sums = states[firsts]
    for rank in range(1, counts.max()):
        longer = np.flatnonzero(counts > rank)
        sums[longer] += states[firsts[longer] + rank]
    return sums / counts[:, None].astype(np.float32)
