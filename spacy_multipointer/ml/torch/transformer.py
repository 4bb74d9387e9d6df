"""A vector for each word from a pretrained transformer, which reads one sentence at a time."""

from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from ...decoding.arrays import Flags, Ints
from ..fast.transformer_weights import FIRST_POSITIONS
from ..inputs.groups import Grouping, group_by_length
from ..inputs.pieces import PieceSplitter, Windows
from .adapters import FixedLinear, has_integers
from .hardware import has_bfloat16, has_instructions
from .packing import pack

__all__ = ["WordTransformer"]

# Padding costs a transformer as much as words do, so its groups are tighter than an LSTM's.
_GROUPING = Grouping(cost=1, words=512)

_Layout = dict[str, NDArray[Any]]
_Batch = tuple[Ints, Flags, _Layout]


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
        """Return `(words, width)` vectors. The model keeps the dropout of its pretraining."""
        device = next(self.parameters()).device
        windows = self.splitter(sentences)
        n_pieces = np.bincount(windows.words[windows.words >= 0])
        sums = torch.zeros(len(n_pieces), self.width, device=device)
        for pieces, is_piece, layout in self._batches(windows, device):
            words = np.where(is_piece, windows.words[pieces], -1).reshape(-1)
            places = np.flatnonzero(words >= 0)
            states = self._states(windows, pieces, layout, device).flatten(0, 1)
            counted = states.index_select(0, torch.as_tensor(places, device=device))
            sums.index_add_(0, torch.as_tensor(words[places], device=device), counted)
        return sums / torch.as_tensor(n_pieces[:, None], device=device)

    def read(self, sentences: Sequence[Sequence[str]], *, is_train: bool, learns: bool) -> Tensor:
        """Return the vectors, with a gradient if it `learns`. Only training uses integers."""
        for layer in self.modules():
            if isinstance(layer, FixedLinear):
                layer.in_integers = is_train and layer.int8 and has_integers()
        with torch.set_grad_enabled(learns):
            return self(sentences)

    def _batches(self, windows: Windows, device: torch.device) -> Iterator[_Batch]:
        # Only these kinds of model are known to take several sentences in one row.
        first = FIRST_POSITIONS.get(self.model.config.model_type)
        if first is None or device.type != "cpu":
            for group in group_by_length(windows.bounds, _GROUPING):
                yield group.words, group.mask, {"attention_mask": group.mask.astype(np.int64)}
            return
        for pieces, owners, positions in pack(windows.bounds):
            is_apart = owners[:, None, :, None] != owners[:, None, None, :]
            mask = is_apart * np.finfo(np.float32).min
            yield pieces, owners >= 0, {"attention_mask": mask, "position_ids": positions + first}

    def _states(
        self, windows: Windows, pieces: Ints, layout: _Layout, device: torch.device
    ) -> Tensor:
        """Return the pieces' vectors, `(batch, length, width)`."""
        arrays = {"input_ids": windows.ids[pieces], **layout}
        if windows.segments.any():
            arrays["token_type_ids"] = windows.segments[pieces]
        inputs = {name: torch.as_tensor(array, device=device) for name, array in arrays.items()}
        with self._precision(device):
            states = self.model(**inputs, output_hidden_states=True).hidden_states
        return torch.stack([states[layer].float() for layer in self.layers]).mean(0)

    def _precision(self, device: torch.device) -> AbstractContextManager[Any]:
        # bfloat16 has the range of float32, so gradients need no scaling.
        # A CPU only trains in it, since its parses should not depend on having that type.
        is_training = device.type == "cpu" and torch.is_grad_enabled()
        is_offered = has_instructions("avx512_bf16") if is_training else has_bfloat16(device)
        if self.mixed_precision and is_offered:
            return torch.autocast(device.type, torch.bfloat16)
        return nullcontext()
