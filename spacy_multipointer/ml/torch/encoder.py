"""The shared encoder: a character CNN and embeddings under a BiLSTM (Ma and Hovy, 2016)."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import torch
from numpy.lib.stride_tricks import sliding_window_view
from torch import Tensor, nn
from torch.nn import functional

from ...decoding.arrays import Ints
from ...settings import EncoderSettings
from ..inputs.batch import EncoderBatch
from ..inputs.lexicon import PADDING, UNKNOWN, Lexicon, Tagset
from .linear import Linear
from .lstm import BiLSTM
from .padding import pad, unpad


class CharacterCNN(nn.Module):
    def __init__(self, n_characters: int, *, size: int, n_filters: int, window: int) -> None:
        super().__init__()
        self.window = window
        self.margins = ((window - 1) // 2, window // 2)
        self.embedding = nn.Embedding(n_characters, size, padding_idx=PADDING)
        self.filters = Linear(window * size, n_filters)

    def forward(self, characters: Ints) -> Tensor:
        """`(types, characters)` to `(types, n_filters)`."""
        padded = np.pad(characters, ((0, 0), self.margins), constant_values=PADDING)
        # Most of the table is padding, so only the characters' own windows are computed.
        is_character = characters != PADDING
        own, lengths = (
            sliding_window_view(padded, self.window, 1)[is_character],
            is_character.sum(1),
        )
        windows, rows, starts = (
            torch.as_tensor(array, device=self.embedding.weight.device)
            for array in (own, np.arange(len(own)), lengths.cumsum() - lengths)
        )
        features = self.filters(self.embedding(windows).flatten(1))
        return functional.embedding_bag(rows, features, starts, mode="max").tanh()


class _Standardizer(nn.Module):
    """Centres vectors, and scales them like the character features that stand beside them.

    A transformer's vectors share a large mean, which dropout would turn into noise.
    """

    mean: Tensor
    scale: Tensor

    def __init__(self, size: int) -> None:
        super().__init__()
        self.register_buffer("mean", torch.zeros(size))
        self.register_buffer("scale", torch.ones(1))

    def fit(self, sample: Tensor) -> None:
        """From `(words, size)`. A listener has only zeros to show before training."""
        mean = sample.mean(0)
        if (spread := (sample - mean).square().mean().sqrt()) > 1e-3:
            self.mean.copy_(mean)
            self.scale.copy_(0.5 / spread)

    def forward(self, vectors: Tensor) -> Tensor:
        return (vectors - self.mean) * self.scale


class SentenceEncoder(nn.Module):
    """See `multipointer.SentenceEncoder.v1` for the settings."""

    def __init__(
        self,
        settings: EncoderSettings,
        *,
        lexicon: Mapping[str, Any],
        tags: Sequence[str],
        context_size: int = 0,
    ) -> None:
        super().__init__()
        self.width = settings.width
        self.lexicon = Lexicon(**lexicon)
        self.tagset = Tagset(tags)
        self.unk_replacement = settings.unk_replacement
        self.word_dropout = settings.word_dropout
        self.words = nn.Embedding(self.lexicon.n_words, settings.word_size)
        nn.init.normal_(self.words.weight, std=0.1)
        self.characters = CharacterCNN(
            self.lexicon.n_characters,
            size=settings.char_size,
            n_filters=settings.char_filters,
            window=settings.char_window,
        )
        self.tags = nn.Embedding(len(tags) + 1, settings.tag_size) if settings.tag_size else None
        self.optional_tags = None
        if settings.optional_tags:
            # These are added to a word's vector, so a missing tag costs nothing.
            size = settings.word_size + settings.char_filters
            self.optional_tags = nn.Embedding(len(tags) + 1, size, padding_idx=UNKNOWN)
        self.context = _Standardizer(context_size) if context_size else None
        self.lstm = BiLSTM(
            settings.word_size + settings.char_filters + settings.tag_size + context_size,
            settings.width // 2,
            depth=settings.depth,
            residual=settings.residual,
            recurrent_dropout=settings.recurrent_dropout,
            shared_masks=settings.shared_masks,
        )

    def forward(self, batch: EncoderBatch, *, dropout: float = 0.0) -> Tensor:
        """A vector for each word, `(words, width)`."""
        vectors = functional.dropout(self._embed(batch), dropout, self.training)
        states = [
            self.lstm(pad(vectors, group.words), self._tensor(group.lengths), dropout=dropout)
            for group in batch.groups
        ]
        return unpad(states, batch.groups)

    def _embed(self, batch: EncoderBatch) -> Tensor:
        type_words, type_characters = self.lexicon.look_up(batch.types)
        words = self._tensor(type_words[batch.type_indices])
        if self.training:
            is_rare = words >= self.lexicon.first_rare
            rates = torch.where(is_rare, self.unk_replacement, self.word_dropout)
            words = words.masked_fill(torch.rand_like(rates) < rates, UNKNOWN)
        spellings = self.characters(type_characters)
        parts = [self.words(words), spellings.index_select(0, self._tensor(batch.type_indices))]
        if batch.tags is not None:
            tags = self._tensor(self.tagset.look_up(batch.tags))
            if self.tags is not None:
                parts.append(self.tags(tags))
            elif self.optional_tags is not None:
                parts = [torch.cat(parts, dim=-1) + self.optional_tags(tags)]
        if self.context is not None:
            parts.append(self.context(batch.context))
        return torch.cat(parts, dim=-1)

    def _tensor(self, indices: Any) -> Tensor:
        return torch.as_tensor(indices, device=self.words.weight.device)
