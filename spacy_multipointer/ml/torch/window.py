"""A very small encoder that sees a few words each way, for finding sentences."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from ...decoding.arrays import Ints
from ...settings import WindowSettings


class WindowEncoder(nn.Module):
    """Summed embeddings of hashed features, under convolutions."""

    def __init__(self, settings: WindowSettings) -> None:
        super().__init__()
        width, window, rows = settings.width, settings.window, settings.rows
        self.window = window
        self.embedding = nn.EmbeddingBag(rows, width, mode="sum")
        # Small, so that a feature that training never saw says little.
        nn.init.normal_(self.embedding.weight, std=0.02)
        self.layers = nn.ModuleList(
            nn.Linear((2 * window + 1) * width, width) for _ in range(settings.depth)
        )

    def forward(self, rows: Ints, docs: Ints, *, dropout: float = 0.0) -> Tensor:
        """Return `(words, width)`, given each word's embedding rows and the number of its Doc."""
        features, doc_numbers = (
            torch.as_tensor(array, device=self.embedding.weight.device) for array in (rows, docs)
        )
        n_words = len(features)
        offsets = torch.arange(-self.window, self.window + 1, device=features.device)
        neighbours = torch.arange(n_words, device=features.device)[:, None] + offsets
        clamped = neighbours.clamp(0, n_words - 1)
        in_doc = (neighbours == clamped) & (doc_numbers[clamped] == doc_numbers[:, None])
        # Beyond its Doc, a word sees the row of zeros that follows the last word.
        neighbours = torch.where(in_doc, neighbours, n_words).flatten()

        states = self.embedding(features)
        for layer in self.layers:
            dropped = functional.dropout(states, dropout, self.training)
            windows = functional.pad(dropped, (0, 0, 0, 1)).index_select(0, neighbours)
            states = states + layer(windows.view(n_words, -1)).relu()
        return states
