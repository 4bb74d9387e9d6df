"""Labels for single words."""

from collections.abc import Mapping

import torch
from torch import Tensor, nn
from torch.nn import functional

from ...decoding.arrays import Ints
from ...decoding.scores import ALL, Columns, Logits, Rows
from .growth import grow
from .linear import Linear


class WordLogits(dict[str, Tensor]):
    """Each column's `(words, labels)`, which are `WordScores`."""

    def label_logits(self, rows: Rows = ALL, columns: Columns = None) -> Logits:
        return {column: self[column][rows].numpy(force=True) for column in columns or self}


class WordClassifier(nn.Module):
    """A softmax layer for each column of labels, over an optional hidden layer."""

    def __init__(self, *, input_size: int, n_labels: Mapping[str, int], hidden_size: int) -> None:
        super().__init__()
        self.n_labels = dict(n_labels)
        self.hidden = Linear(input_size, hidden_size) if hidden_size else None
        self.output = Linear(hidden_size or input_size, sum(n_labels.values()))
        nn.init.zeros_(self.output.weight)

    def grow(self, n_labels: Mapping[str, int]) -> None:
        grow(self.output, self.n_labels, n_labels)
        self.n_labels = {column: n_labels[column] for column in self.n_labels}

    def forward(self, vectors: Tensor, *, dropout: float = 0.0) -> WordLogits:
        """From `(words, input_size)`."""
        vectors = functional.dropout(vectors, dropout, self.training)
        if self.hidden is not None:
            vectors = functional.elu(self.hidden(vectors))
        logits = self.output(vectors).split(list(self.n_labels.values()), dim=-1)
        return WordLogits(zip(self.n_labels, logits, strict=True))


def label_loss(logits: Tensor, targets: Ints) -> Tensor:
    """The mean cross-entropy of `(words, labels)` over the `(words,)` targets that are not -1."""
    return summed_loss(logits, targets) / max(1, int((targets >= 0).sum()))


def summed_loss(logits: Tensor, targets: Ints) -> Tensor:
    indices = torch.as_tensor(targets, device=logits.device)
    return functional.cross_entropy(logits, indices, ignore_index=-1, reduction="sum")
