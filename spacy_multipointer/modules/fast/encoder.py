"""The stand-in for `SentenceEncoder`."""

import numpy as np
import torch
from numpy.typing import NDArray

from ..encoder import CharacterCNN, EncoderBatch, SentenceEncoder
from ..lexicon import PADDING
from .graph import Graph, Run
from .lstm import add_quantized_bilstm

__all__ = ["FastSentenceEncoder"]

# Words of like length are spelled out together, to save on padding.
_TYPES_AT_ONCE = 64


class FastSentenceEncoder:
    def __init__(self, encoder: SentenceEncoder) -> None:
        self.encoder = encoder
        self.words = encoder.words.weight.detach().numpy()
        self.tags = None if encoder.tags is None else encoder.tags.weight.detach().numpy()
        self.spell = _compile_cnn(encoder.characters)
        ones = np.ones((1, encoder.characters.filters.out_features), np.float32)
        tables = [table for table in (self.words, ones, self.tags) if table is not None]
        bounds = np.concatenate([np.abs(table).max(0, initial=1e-6) for table in tables])
        graph = Graph()
        inputs, lengths = graph.input(), graph.input("int32")
        self.encode = graph.compile(
            add_quantized_bilstm(graph, inputs, lengths, encoder.lstm, bounds)
        )

    def __call__(self, batch: EncoderBatch) -> NDArray[np.float32]:
        words, characters = self.encoder.lexicon.look_up(batch.types)
        types = np.concatenate([self.words[words], self._spellings(characters)], axis=1)
        tags = np.array(self.encoder.look_up_tags(batch.tags or ()))
        vectors = np.empty((len(batch.type_indices), self.encoder.width), np.float32)
        for group in batch.groups:
            rows = group.words.T
            inputs = types[batch.type_indices[rows]]
            if self.tags is not None:
                inputs = np.concatenate([inputs, self.tags[tags[rows]]], axis=-1)
            (states,) = self.encode(inputs, group.lengths.astype(np.int32))
            vectors[group.rows] = states.swapaxes(0, 1)[group.mask]
        return vectors

    def _spellings(self, characters: NDArray[np.int64]) -> NDArray[np.float32]:
        if len(characters) <= _TYPES_AT_ONCE:
            return self.spell(characters)[0]
        lengths = np.count_nonzero(characters != PADDING, axis=1)
        order = np.argsort(lengths)
        chunks = np.split(order, range(_TYPES_AT_ONCE, len(order), _TYPES_AT_ONCE))
        spellings = [self.spell(characters[rows, : lengths[rows[-1]]])[0] for rows in chunks]
        return np.concatenate(spellings)[np.argsort(order)]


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
