"""Biaffine scores for pairs of words (Dozat and Manning, 2017)."""

from collections.abc import Mapping

import torch
from torch import Tensor, nn

from .growth import grow
from .linear import Linear


class BiaffinePointer(nn.Module):
    """Scores each target for each word. Terms of the word alone would cancel in the softmax."""

    def __init__(self, size: int, *, max_distance: int) -> None:
        super().__init__()
        self.max_distance = max_distance
        # Its weight is the bilinear term, and its bias the term of the target alone.
        self.bilinear = Linear(size, size)
        self.distance = Linear(size, 2 * max_distance + 1) if max_distance else None
        for parameter in self.parameters():
            nn.init.zeros_(parameter)

    def forward(self, words: Tensor, targets: Tensor, root: Tensor) -> Tensor:
        """`(batch, length, size)` twice and `(size,)` to `(batch, length, 1 + length)`."""
        queries = self.bilinear(words)
        return torch.cat([queries @ root[:, None], self._scores(words, queries, targets)], dim=-1)

    def pair_scores(self, words: Tensor, targets: Tensor) -> Tensor:
        """The same without a root, `(batch, length, length)`."""
        return self._scores(words, self.bilinear(words), targets)

    def _scores(self, words: Tensor, queries: Tensor, targets: Tensor) -> Tensor:
        scores = queries @ targets.transpose(1, 2)
        if self.distance is not None:
            places = torch.arange(words.shape[1], device=words.device)
            distances = (places - places[:, None]).clamp(-self.max_distance, self.max_distance)
            columns = (distances + self.max_distance).expand(len(words), -1, -1)
            scores = scores + self.distance(words).gather(2, columns)
        return scores


class ArcLabeller(nn.Module):
    """Scores the labels of given arcs, in one or more columns.

    Each label's bilinear term is a diagonal matrix, which costs little. With `full`, those of the
    first column have a whole matrix, as in the papers.
    """

    def __init__(self, size: int, n_labels: Mapping[str, int], *, full: bool) -> None:
        super().__init__()
        self.n_labels = dict(n_labels)
        self.diagonal = Linear(3 * size, sum(n_labels.values()))
        n_first = next(iter(n_labels.values()))
        self.bilinear = Linear(size, n_first * size, bias=False) if full else None
        for parameter in self.parameters():
            nn.init.zeros_(parameter)

    def grow(self, n_labels: Mapping[str, int]) -> None:
        grow(self.diagonal, self.n_labels, n_labels)
        if self.bilinear is not None:
            first = dict([next(iter(self.n_labels.items()))])
            grow(self.bilinear, first, n_labels, rows=self.bilinear.in_features)
        self.n_labels = {column: n_labels[column] for column in self.n_labels}

    def forward(self, words: Tensor, targets: Tensor) -> dict[str, Tensor]:
        """`(arcs, size)` twice to each column's logits, `(arcs, labels)`."""
        joined = self.diagonal(torch.cat([words, targets, words * targets], dim=-1))
        logits = list(joined.split(list(self.n_labels.values()), dim=-1))
        if self.bilinear is not None:
            queries = self.bilinear(words).unflatten(1, (-1, words.shape[1]))
            logits[0] = logits[0] + (queries @ targets[..., None]).squeeze(-1)
        return dict(zip(self.n_labels, logits, strict=True))
