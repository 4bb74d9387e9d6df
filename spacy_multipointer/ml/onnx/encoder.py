"""The fast path of `SentenceEncoder`."""

import threading
from collections.abc import Callable, Sequence

import numpy as np
import torch

from ...decoding.arrays import Floats, Ints
from ..torch.encoder import CharacterCNN, EncoderBatch, SentenceEncoder
from ..torch.lexicon import PADDING
from .graph import Graph, Run
from .lstm import PINS, compile_bilstm

# Words of like length are spelled out together, to save on padding.
_TYPES_AT_ONCE = 32
# Keeps the largest input just within the pins.
_MARGIN = np.float32(1.001)

# About 15 MB for the built-in models. Zipf's law leaves little to gain from more.
_CACHED_TYPES = 16_384


class FastSentenceEncoder:
    def __init__(self, encoder: SentenceEncoder) -> None:
        self.encoder = encoder
        self.words = encoder.words.weight.detach().numpy()
        self.spell = _compile_cnn(encoder.characters)
        ones = np.ones((1, encoder.characters.filters.out_features), np.float32)
        tags = None if encoder.tags is None else encoder.tags.weight.detach().numpy()
        tables = [table for table in (self.words, ones, tags) if table is not None]
        self.scales = _MARGIN * np.concatenate([np.abs(t).max(0, initial=1e-6) for t in tables])
        self.tag_columns = slice(self.words.shape[1] + ones.size, len(self.scales))
        self.tags = None if tags is None else tags / self.scales[self.tag_columns]
        self.cache = _TypeCache(len(self.scales) + len(PINS))
        self.encode = compile_bilstm(encoder.lstm, self.scales)

    def __call__(self, batch: EncoderBatch) -> Floats:
        table, type_rows = self.cache.look_up(batch.types, self._embed)
        rows = type_rows[batch.type_indices]
        tags = np.array(self.encoder.look_up_tags(batch.tags or ()))
        vectors = np.empty((len(rows) + 1, 2, self.encoder.width // 2), np.float32)
        for group in batch.groups:
            inputs = table.take(rows[group.words.T], axis=0)
            if self.tags is not None:
                inputs[..., self.tag_columns] = self.tags[tags[group.words.T]]
            (states,) = self.encode(inputs, group.lengths.astype(np.int32))
            vectors[group.destinations.T] = states[..., : -len(PINS)]
        return vectors[:-1].reshape(len(rows), -1)

    def _embed(self, texts: Sequence[str], inputs: Floats) -> None:
        """Fill in the LSTM's inputs for these words, but for their tags."""
        words, characters = self.encoder.lexicon.look_up(texts)
        vectors = np.concatenate([self.words[words], self._spellings(characters)], axis=1)
        np.divide(vectors, self.scales[: vectors.shape[1]], out=inputs[:, : vectors.shape[1]])
        inputs[:, -len(PINS) :] = PINS

    def _spellings(self, characters: Ints) -> Floats:
        if len(characters) <= _TYPES_AT_ONCE:
            return self.spell(characters)[0]
        lengths = np.count_nonzero(characters != PADDING, axis=1)
        order = np.argsort(lengths)
        chunks = np.split(order, range(_TYPES_AT_ONCE, len(order), _TYPES_AT_ONCE))
        spellings = [self.spell(characters[rows, : lengths[rows[-1]]])[0] for rows in chunks]
        return np.concatenate(spellings)[np.argsort(order)]


class _TypeCache:
    """Vectors that depend on a word's text alone, kept from batch to batch.

    Starts afresh when it is full. A row is never written twice, so threads can share it.
    """

    def __init__(self, width: int) -> None:
        self._table = np.empty((0, width), np.float32)
        self._rows: dict[str, int] = {}
        self._lock = threading.Lock()

    def look_up(
        self, texts: Sequence[str], fill: Callable[[Sequence[str], Floats], None]
    ) -> tuple[Floats, Ints]:
        """A table, and each text's row in it. `fill` writes the rows of texts that are new."""
        with self._lock:
            new = [text for text in texts if text not in self._rows]
            if len(self._rows) + len(new) > len(self._table):
                shape = max(_CACHED_TYPES, len(texts)), self._table.shape[1]
                self._table, self._rows, new = np.empty(shape, np.float32), {}, list(texts)
            if new := list(dict.fromkeys(new)):
                start, end = len(self._rows), len(self._rows) + len(new)
                fill(new, self._table[start:end])
                self._rows.update(zip(new, range(start, end), strict=True))
            return self._table, np.fromiter(map(self._rows.get, texts), np.int64, len(texts))


def _compile_cnn(cnn: CharacterCNN) -> Run:
    """What a character adds at each place in a window is looked up rather than computed."""
    filters = cnn.filters.weight.detach().unflatten(1, (cnn.window, -1))
    tables = torch.einsum("cs,fws->wcf", cnn.embedding.weight.detach(), filters)
    before, after = cnn.margins
    tables[before, PADDING] = -1e9
    graph = Graph()
    padded = graph.add("Pad", graph.input("int64"), [0, before, 0, after], np.array(PADDING))
    parts = []
    for place, table in enumerate(tables):
        end = place + 1 - cnn.window or np.iinfo(np.int32).max
        parts.append(graph.add("Gather", table, graph.add("Slice", padded, [place], [end], [1])))
    largest = graph.add("ReduceMax", graph.add("Sum", *parts), axes=[1], keepdims=0)
    return graph.compile(graph.add("Tanh", graph.add("Add", largest, cnn.filters.bias)))
