"""A vector for each word from a pretrained transformer, which reads one sentence at a time."""

from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from .batching import Group, group_by_length
from .pieces import PieceSplitter, Windows

__all__ = ["WordTransformer"]

# Padding costs a transformer as much as words do, so its groups are tighter than an LSTM's.
_GROUP_COST = 1


class WordTransformer(nn.Module):
    """The mean of a Hugging Face model's `layers` over a word's pieces. The first layer is 1."""

    def __init__(
        self, model: Any, splitter: PieceSplitter, *, layers: Sequence[int], mixed_precision: bool
    ) -> None:
        super().__init__()
        self.model = model
        self.splitter = splitter
        self.layers = list(layers)
        self.mixed_precision = mixed_precision
        self.width: int = model.config.hidden_size

    def forward(self, sentences: Sequence[Sequence[str]], *, dropout: float = 0.0) -> Tensor:
        """`(words, width)` in full precision. The model keeps the dropout of its pretraining."""
        device = next(self.parameters()).device
        windows = self.splitter(sentences)
        n_pieces = np.bincount(windows.words[windows.words >= 0])
        sums = torch.zeros(len(n_pieces), self.width, device=device)
        for group in group_by_length(windows.bounds, cpu_cost=_GROUP_COST):
            words = np.where(group.mask, windows.words[group.words], -1).reshape(-1)
            places = np.flatnonzero(words >= 0)
            states = self._read(windows, group, device).flatten(0, 1)
            counted = states.index_select(0, torch.as_tensor(places, device=device))
            sums.index_add_(0, torch.as_tensor(words[places], device=device), counted)
        return sums / torch.as_tensor(n_pieces[:, None], device=device)

    def _read(self, windows: Windows, group: Group, device: torch.device) -> Tensor:
        """`(batch, length, width)`"""
        arrays = {"input_ids": windows.ids[group.words], "attention_mask": group.mask}
        if windows.segments.any():
            arrays["token_type_ids"] = windows.segments[group.words]
        inputs = {name: torch.as_tensor(a, device=device).long() for name, a in arrays.items()}
        with self._precision(device):
            states = self.model(**inputs, output_hidden_states=True).hidden_states
        return torch.stack([states[layer].float() for layer in self.layers]).mean(0)

    def _precision(self, device: torch.device) -> AbstractContextManager[Any]:
        # bfloat16 has the range of float32, so gradients need no scaling.
        if self.mixed_precision and has_bfloat16(device):
            return torch.autocast(device.type, torch.bfloat16)
        return nullcontext()


def has_bfloat16(device: torch.device) -> bool:
    return device.type == "cuda" and torch.cuda.is_bf16_supported(including_emulation=False)
