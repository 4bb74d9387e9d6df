"""Between a chart network's scores and spans: the loss, and the search."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn import functional

from ..decoding import best_bracketings
from ..ml.torch.batching import Group
from ..ml.torch.chart import SpanScores
from ..ml.torch.classifier import label_loss
from ..trees.transforms.spans import LabelledSpan, find_parents

__all__ = ["FoundSpans", "chart_loss", "find_spans"]

Ints = NDArray[np.int64]


class FoundSpans(NamedTuple):
    """Slices of the batch's arranged words, in the order of `to_spans`. Label 0 is no phrase."""

    starts: Ints
    ends: Ints
    labels: Ints
    functions: Ints
    probabilities: NDArray[np.float32]


def chart_loss(
    scores: SpanScores, spans: Sequence[LabelledSpan], labels: Mapping[str, Sequence[str]]
) -> Tensor:
    """The cross-entropy of all spans, for each word, plus the mean of that of the functions.

    `spans` are slices of the batch's words. A sentence without any is unknown.
    """
    n_words, device = len(scores.openings), scores.openings.device
    ids = {column: {name: n for n, name in enumerate(names)} for column, names in labels.items()}
    rows = [
        (start, end, ids["labels"].get(chain, -1), ids["functions"].get(functions, -1))
        for start, end, chain, functions, _ in spans
    ]
    starts, ends, chains, functions = np.array(rows, np.int64).reshape(-1, 4).T
    # Each span's target, by start and width.
    targets = np.full((n_words, scores.groups[0].words.shape[1] + 1), -1)
    targets[starts] = 0
    targets[starts, ends - starts] = chains
    firsts, lasts = np.concatenate([_all_spans(group)[1:] for group in scores.groups], axis=1)
    total = functional.cross_entropy(
        scores.labels(firsts, lasts),
        torch.as_tensor(targets[firsts, lasts - firsts], device=device),
        ignore_index=-1,
        reduction="sum",
    )
    # The words of unknown sentences are left out of the count that `find_parents` keeps.
    known_ends = np.searchsorted(ends[ends - starts == 1], ends) + 1
    parents = np.array(find_parents(known_ends.tolist()), np.int64)
    logits = scores.functions(starts, ends, parents)
    n_known = max(1, int(np.count_nonzero(ends - starts == 1)))
    return total / n_known + label_loss(logits, torch.as_tensor(functions, device=device))


@torch.no_grad()
def find_spans(scores: SpanScores) -> FoundSpans:
    """The most probable spans that do not cross."""
    found = zip(*(_search(scores, group) for group in scores.groups), strict=True)
    starts, ends, labels, probabilities = map(np.concatenate, found)
    order = np.lexsort((-ends, starts))
    starts, ends = starts[order], ends[order]
    logits = scores.functions(starts, ends, np.array(find_parents(ends.tolist())))
    functions = logits.argmax(-1).cpu().numpy()
    return FoundSpans(starts, ends, labels[order], functions, probabilities[order])


def _search(scores: SpanScores, group: Group) -> tuple[Ints, Ints, Ints, NDArray[np.float32]]:
    sentences, starts, ends = _all_spans(group)
    logits = scores.labels(starts, ends).float()
    array = logits.cpu().numpy()
    labels = array.argmax(-1)
    batch, length = group.words.shape
    firsts = group.words[:, 0]
    numbers = np.zeros((batch, length + 1, length + 1), np.int64)
    numbers[sentences, starts - firsts[sentences], ends - firsts[sentences]] = range(len(starts))
    # Every span has a label, if only the empty one, so a tree gains what its labels have over that.
    gains = array[np.arange(len(array)), labels] - array[:, 0]
    best = best_bracketings(gains[numbers], group.lengths)
    chosen = numbers[np.arange(batch)[:, None], best.starts, best.ends][best.starts >= 0]
    chosen = chosen[(labels[chosen] > 0) | (ends[chosen] - starts[chosen] == 1)]
    probabilities = logits[chosen].softmax(-1).amax(-1).cpu().numpy()
    return starts[chosen], ends[chosen], labels[chosen], probabilities


def _all_spans(group: Group) -> Ints:
    """`(3, spans)`: each one's sentence in the group, and its start and end in the batch."""
    length = group.words.shape[1]
    sentences, firsts, lasts = (np.tri(length, dtype=bool).T & group.mask[:, None]).nonzero()
    offsets = group.words[sentences, 0]
    return np.stack([sentences, offsets + firsts, offsets + lasts + 1])
