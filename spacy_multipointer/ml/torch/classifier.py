"""Labels for single words."""

from collections.abc import Mapping

from torch import Tensor, nn
from torch.nn import functional

__all__ = ["WordClassifier", "label_loss"]


class WordClassifier(nn.Module):
    """A softmax layer for each column of labels, over an optional hidden layer."""

    def __init__(self, *, input_size: int, n_labels: Mapping[str, int], hidden_size: int) -> None:
        super().__init__()
        self.n_labels = dict(n_labels)
        self.hidden = nn.Linear(input_size, hidden_size) if hidden_size else None
        self.output = nn.Linear(hidden_size or input_size, sum(n_labels.values()))
        nn.init.zeros_(self.output.weight)

    def forward(self, vectors: Tensor, *, dropout: float = 0.0) -> dict[str, Tensor]:
        """`(words, input_size)` to each column's logits, `(words, labels)`."""
        vectors = functional.dropout(vectors, dropout, self.training)
        if self.hidden is not None:
            vectors = functional.elu(self.hidden(vectors))
        logits = self.output(vectors).split(list(self.n_labels.values()), dim=-1)
        return dict(zip(self.n_labels, logits, strict=True))


def label_loss(logits: Tensor, targets: Tensor) -> Tensor:
    """The mean cross-entropy of `(words, labels)` over the `(words,)` targets that are not -1."""
    total = functional.cross_entropy(logits, targets, ignore_index=-1, reduction="sum")
    return total / (targets >= 0).sum().clamp(min=1)
