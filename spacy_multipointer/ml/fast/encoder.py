"""The fast path of `SentenceEncoder`."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from ...decoding.arrays import Flags, Floats, Ints
from ...kernels import mix, pool_windows, run_lstm
from ...settings import EncoderSettings
from ..inputs.batch import EncoderBatch
from ..inputs.lexicon import PADDING, Lexicon, Tagset
from .rows import longest_first
from .threads import map_on_threads, thread_count
from .type_cache import TypeCache
from .weights import WeightReader

# Starting a thread does not pay for fewer words.
_THREAD_WORDS = 200


class FastSentenceEncoder:
    """Gives each word of an `EncoderBatch` a vector."""

    def __init__(
        self,
        settings: EncoderSettings,
        weights: WeightReader,
        *,
        lexicon: Mapping[str, Any],
        tags: Sequence[str],
        context_size: int = 0,
    ) -> None:
        self.lexicon, self.tagset = Lexicon(**lexicon), Tagset(tags)
        # This is the largest array by far, and few of its rows are ever read.
        self.words = weights.stored("words.weight", self.lexicon.n_words, settings.word_size)
        self.tags = None
        if settings.tag_size:
            self.tags = weights.array("tags.weight", len(tags) + 1, settings.tag_size)
        self.spell = _CharacterCNN(settings, weights.part("characters"), self.lexicon.n_characters)
        type_size = settings.word_size + settings.char_filters
        self.optional_tags = None
        if settings.optional_tags:
            self.optional_tags = weights.array("optional_tags.weight", len(tags) + 1, type_size)
        self.cache = TypeCache(type_size)
        self.residual = settings.residual
        self.context = None
        if context_size:
            own = weights.part("context")
            self.context = own.array("mean", context_size), own.array("scale", 1)
        input_size, size = type_size + settings.tag_size + context_size, settings.width // 2
        input_sizes = [input_size] + [settings.width] * (settings.depth - 1)
        self.layers = [
            [
                weights.lstm(f"lstm.{direction}.{depth}", n, size, bool(context_size) and not depth)
                for direction in ("rightward", "leftward")
            ]
            for depth, n in enumerate(input_sizes)
        ]

    def __call__(self, batch: EncoderBatch) -> Floats:
        table, type_rows = self.cache.look_up(batch.types, self._embed)
        inputs = table.take(type_rows[batch.type_indices], axis=0)
        if self.tags is not None:
            inputs = np.hstack([inputs, self.tags[self.tagset.look_up(batch.tags or ())]])
        elif self.optional_tags is not None and batch.tags is not None:
            inputs += self.optional_tags[self.tagset.look_up(batch.tags)]
        if self.context is not None:
            mean, scale = self.context
            inputs = mix(np.hstack([inputs, (batch.context - mean) * scale], dtype=np.float32))
        firsts, lengths = longest_first(batch.groups)
        if (n_parts := min(thread_count(), len(inputs) // _THREAD_WORDS)) <= 1:
            return self._read(inputs, firsts, lengths)

        def read_part(own: Flags) -> Floats:
            start = firsts[own].min()
            rows = inputs[start : start + lengths[own].sum()]
            return self._read(rows, firsts[own] - start, lengths[own])

        parts = firsts * n_parts // len(inputs)
        return np.concatenate(map_on_threads(read_part, [parts == n for n in np.unique(parts)]))

    def _read(self, inputs: Floats, *sentences: Ints) -> Floats:
        for depth, directions in enumerate(self.layers):
            states = run_lstm(directions, inputs, *sentences)
            inputs = np.add(states, inputs, out=states) if depth and self.residual else states
        return inputs

    def _embed(self, texts: Sequence[str], inputs: Floats) -> None:
        """Fill in the part of the LSTM's inputs that depends on a word's text alone."""
        words, characters = self.lexicon.look_up(texts)
        size = self.words.shape[1]
        inputs[:, :size], inputs[:, size:] = self.words.take(words, axis=0), self.spell(characters)


class _CharacterCNN:
    """What a character adds at each place in a window is looked up rather than computed."""

    def __init__(self, settings: EncoderSettings, weights: WeightReader, n_characters: int) -> None:
        size, window, n_filters = settings.char_size, settings.char_window, settings.char_filters
        embeddings = weights.array("embedding.weight", n_characters, size)
        filters, self.biases = weights.linear("filters", window * size, n_filters)
        self.tables = np.zeros((window, n_characters, n_filters), np.float32)
        # A matrix product would add these up in an order that depends on the processor.
        for values, factors in zip(embeddings.T, filters.reshape(-1, window, size).T, strict=True):
            self.tables += values[:, None] * factors[:, None]

    def __call__(self, characters: Ints) -> Floats:
        return np.tanh(pool_windows(self.tables, characters, PADDING) + self.biases)
