"""A biaffine score for each span, and labels for the chosen ones (Zhang, Zhou and Li, 2020)."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from ...decoding.arrays import Floats, Ints
from ...decoding.scores import Columns, Group, Logits
from ...decoding.search.inside_outside import span_marginals
from ..fast.pointer import MAX_SPAN_WIDTH
from .biaffine import ArcLabeller, BiaffinePointer
from .dropout import sentence_dropout
from .linear import Linear
from .padding import pad, unpad


class BracketScores(NamedTuple):
    """Spans are slices, `starts` and `ends`, of the batch's words."""

    groups: Sequence[Group]
    spans: Sequence[Tensor]
    """Each group's scores, `(batch, length + 1, length + 1)` as `[sentence, start, end]`."""
    openings: Tensor
    """`(words, label_size)`: each word as the first of a span."""
    closings: Tensor
    """The same as the last."""
    labeller: ArcLabeller

    def charts(self) -> list[Floats]:
        return [scores.numpy(force=True) for scores in self.spans]

    def labels(self, starts: Ints, ends: Ints) -> dict[str, Tensor]:
        """Each column's logits, `(spans, labels)`."""
        return self.labeller(pad(self.openings, starts), pad(self.closings, ends - 1))

    @torch.no_grad()
    def label_logits(self, starts: Ints, ends: Ints, columns: Columns = None) -> Logits:
        logits = self.labels(starts, ends)
        return {column: logits[column].numpy(force=True) for column in columns or logits}

    def span_loss(self, starts: Ints, ends: Ints) -> Tensor:
        """Minus the log-probability of each sentence's set of spans, for each word.

        The single words are among the spans. A sentence without any is unknown.
        """
        is_known = np.zeros(len(self.openings), bool)
        is_known[starts] = True
        total, is_wide = self.openings.new_zeros(()), ends - starts > 1
        for group, scores, chart in zip(self.groups, self.spans, self.charts(), strict=True):
            firsts = group.words[:, 0]
            if not (known := is_known[firsts]).any():
                continue
            gold = np.zeros_like(chart)
            is_own = (starts >= firsts[:, None]) & (ends <= (firsts + group.lengths)[:, None])
            sentences, own = (is_own & is_wide).nonzero()
            gold[sentences, starts[own] - firsts[sentences], ends[own] - firsts[sentences]] = 1
            marginals = span_marginals(chart[known], group.lengths[known])
            # The gradient is known, so torch need not go through the chart.
            gradient = -gold
            gradient[known] += marginals.probabilities
            linear = (scores * torch.as_tensor(gradient, device=scores.device)).sum()
            value = float(marginals.log_totals.sum() - (gold * chart).sum())
            total = total + (linear - linear.detach() + value)
        return total / max(1, int(is_known.sum()))


class SpanScorer(nn.Module):
    """A span is known by its two fenceposts, each the vectors of the words on either side."""

    def __init__(
        self, input_size: int, n_labels: Mapping[str, int], *, span_size: int, label_size: int
    ) -> None:
        super().__init__()
        self.sizes = [span_size, label_size]
        self.fenceposts = Linear(2 * input_size, 2 * sum(self.sizes))
        self.scorer = BiaffinePointer(span_size, max_distance=MAX_SPAN_WIDTH)
        self.labeller = ArcLabeller(label_size, n_labels, full=False)

    def forward(self, vectors: Tensor, groups: Sequence[Group], dropout: float) -> BracketScores:
        spans, openings, closings = [], [], []
        for group in groups:
            mask = torch.as_tensor(group.mask[:, :, None], device=vectors.device)
            states = sentence_dropout(pad(vectors, group.words), dropout) * mask
            states = functional.pad(states, (0, 0, 1, 1))
            hidden = self.fenceposts(torch.cat([states[:, :-1], states[:, 1:]], dim=-1))
            hidden = sentence_dropout(functional.elu(hidden), dropout)
            starts, opening, ends, closing = hidden.split(2 * self.sizes, dim=-1)
            spans.append(self.scorer.pair_scores(starts, ends))
            openings.append(opening[:, :-1])
            closings.append(closing[:, 1:])
        firsts, lasts = (unpad(states, groups) for states in (openings, closings))
        return BracketScores(groups, spans, firsts, lasts, self.labeller)
