"""The fast path of `SentenceEncoder`."""

import threading
from collections.abc import Callable, Sequence

import numpy as np
import torch

from ...decoding.arrays import Floats, Ints
from ..kernels import pool_windows
from ..torch.encoder import CharacterCNN, EncoderBatch, SentenceEncoder
from ..torch.lexicon import PADDING
from .layers import FastBiLSTM, longest_first

# About 12 MB for the built-in models. Zipf's law leaves little to gain from more.
_CACHED_TYPES = 16_384


class FastSentenceEncoder:
    def __init__(self, encoder: SentenceEncoder) -> None:
        self.encoder = encoder
        self.words = encoder.words.weight.detach().numpy()
        self.tags = encoder.tags.weight.detach().numpy() if encoder.tags else None
        self.spell = _FastCharacterCNN(encoder.characters)
        self.cache = _TypeCache(self.words.shape[1] + encoder.characters.filters.out_features)
        self.lstm = FastBiLSTM(encoder.lstm)

    def __call__(self, batch: EncoderBatch) -> Floats:
        table, type_rows = self.cache.look_up(batch.types, self._embed)
        inputs = table.take(type_rows[batch.type_indices], axis=0)
        if self.tags is not None:
            inputs = np.hstack([inputs, self.tags[self.encoder.look_up_tags(batch.tags or ())]])
        return self.lstm(inputs, *longest_first(batch.groups))

    def _embed(self, texts: Sequence[str], inputs: Floats) -> None:
        """Fill in the LSTM's inputs for these words, but for their tags."""
        words, characters = self.encoder.lexicon.look_up(texts)
        size = self.words.shape[1]
        inputs[:, :size], inputs[:, size:] = self.words.take(words, axis=0), self.spell(characters)


class _FastCharacterCNN:
    """What a character adds at each place in a window is looked up rather than computed."""

    def __init__(self, cnn: CharacterCNN) -> None:
        filters = cnn.filters.weight.detach().unflatten(1, (cnn.window, -1))
        tables = torch.einsum("cs,fws->wcf", cnn.embedding.weight.detach(), filters)
        self.tables, self.biases = tables.contiguous().numpy(), cnn.filters.bias.detach().numpy()
        self.before = cnn.margins[0]

    def __call__(self, characters: Ints) -> Floats:
        n_words, length = characters.shape
        padded = np.full((n_words, length + len(self.tables) - 1), PADDING)
        padded[:, self.before : self.before + length] = characters
        lengths = (characters != PADDING).sum(axis=1)
        return np.tanh(pool_windows(self.tables, padded, lengths) + self.biases)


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
