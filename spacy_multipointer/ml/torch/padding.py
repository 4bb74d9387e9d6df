"""Padding a flat list of words' vectors to groups of sentences, and undoing that."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor

from ...decoding.arrays import Ints
from ...decoding.scores import Group


def pad(vectors: Tensor, indices: Ints) -> Tensor:
    """Return the rows of `vectors` that `(batch, length)` indices name, in that shape."""
    rows = torch.as_tensor(indices.reshape(-1), device=vectors.device)
    return vectors.index_select(0, rows).unflatten(0, indices.shape)


def unpad(padded: Sequence[Tensor], groups: Sequence[Group]) -> Tensor:
    """Join each group's `(batch, length, width)` into one `(words, width)`, in word order."""
    mask = np.concatenate([group.mask.reshape(-1) for group in groups])
    words = np.concatenate([group.words.reshape(-1) for group in groups])
    places = np.empty(np.count_nonzero(mask), np.int64)
    places[words[mask]] = np.flatnonzero(mask)
    joined = torch.cat([tensor.flatten(0, 1) for tensor in padded])
    return joined.index_select(0, torch.as_tensor(places, device=joined.device))
