"""How far a network's scores are from those that its base gives the same words."""

from collections.abc import Mapping, Sequence
from functools import singledispatch
from typing import Any

import numpy as np
import torch
from torch import Tensor

from ..decoding.arrays import Ints
from ..decoding.reordering.charts import all_spans, find_spans
from ..decoding.reordering.transitions import ActionScores, PartialTree, search
from ..decoding.search.inside_outside import span_marginals
from ..ml.reordering.attach_juxtapose import TransitionScores
from ..ml.reordering.chart import ChartScores
from ..ml.torch.pointer import PointerScores
from ..ml.torch.spans import BracketScores
from ..tokens.words import Words
from ..trees import NO_HEAD
from ..trees.transforms.spans import find_parents

# The labels of a span are compared if the base gives it at least this probability.
_LIKELY_SPAN = 0.3


@singledispatch
def divergence(logits: Any, base: Any, words: Words) -> Tensor:
    """Return a loss with the gradient of the Kullback-Leibler divergence, summed over all choices.

    Labels that the base lacks are left out, so that a new label is free to replace an old one.
    """
    expected = base.detach().softmax(-1)
    own = logits[..., : expected.shape[-1]].log_softmax(-1)
    return -(expected * own.masked_fill(expected == 0, 0)).sum()


@divergence.register(Mapping)
def _of_columns(scores: Mapping[str, Any], base: Mapping[str, Any], words: Words) -> Tensor:
    return torch.stack([divergence(scores[name], base[name], words) for name in base]).sum()


@divergence.register
def _of_arcs(scores: PointerScores, base: PointerScores, words: Words) -> Tensor:
    losses, places = [], np.zeros(len(words), np.int64)
    for group, own, expected in zip(scores.groups, scores.arcs, base.arcs, strict=True):
        mask = torch.as_tensor(group.mask, device=own.device)
        losses.append(divergence(own[mask], expected[mask], words))
        places[group.words[group.mask]] = expected[mask].argmax(-1).numpy(force=True)
    heads = np.where(places > 0, words.part_firsts + places - 1, NO_HEAD)
    return torch.stack([*losses, divergence(scores.labels(heads), base.labels(heads), words)]).sum()


@divergence.register
def _of_brackets(scores: BracketScores, base: BracketScores, words: Words) -> Tensor:
    losses, spans = [], [np.arange(len(words)) + np.array([[0], [1]])]
    for group, own, *charts in zip(
        scores.groups, scores.spans, scores.charts(), base.charts(), strict=True
    ):
        found, expected = (span_marginals(chart, group.lengths).probabilities for chart in charts)
        losses.append((own * torch.as_tensor(found - expected, device=own.device)).sum())
        sentences, *edges = (expected > _LIKELY_SPAN).nonzero()
        spans.append(group.words[sentences, 0] + np.array(edges))
    starts, ends = np.concatenate(spans, axis=1)
    labels = divergence(scores.labels(starts, ends), base.labels(starts, ends), words)
    return torch.stack([*losses, labels]).sum()


@divergence.register
def _of_chart(scores: ChartScores, base: ChartScores, words: Words) -> Tensor:
    every = np.concatenate([all_spans(group)[1:] for group in scores.groups], axis=1)
    labels = divergence(scores.labels(*every), base.labels(*every), words)
    starts, ends, _ = find_spans(base.groups, base.label_logits)
    tree = starts, ends, np.array(find_parents(ends.tolist()))
    return labels + divergence(scores.functions(*tree), base.functions(*tree), words)


@divergence.register
def _of_transitions(scores: TransitionScores, base: TransitionScores, words: Words) -> Tensor:
    losses: list[Tensor] = []

    def follow_base(trees: Sequence[PartialTree], firsts: Ints) -> ActionScores:
        pairs = zip(scores.actions(trees, firsts), base.actions(trees, firsts), strict=True)
        losses.extend(divergence(own, expected, words) for own, expected in pairs)
        return base.log_probabilities(trees, firsts)

    bounds = words.part_bounds
    parses = zip(bounds.tolist(), search(follow_base, bounds, 1), strict=False)
    spans = [(first + s, first + e) for first, parse in parses for s, e, _ in parse.tree.spans()]
    starts, ends = np.array(spans).T
    tree = starts, ends, np.array(find_parents(ends.tolist()))
    losses.append(divergence(scores.functions(*tree), base.functions(*tree), words))
    return torch.stack(losses).sum()
