"""The chart parser's search over words in a given order, and the trees that it gives."""

from collections.abc import Callable, Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ...trees import Tree
from ...trees.transforms.spans import LabelledSpan, from_spans
from ..arrays import Floats, Ints
from ..confidence import logit
from ..guesses import look_up
from ..scores import Group
from ..search.cky import best_spans


class Chart(NamedTuple):
    """Slices of the batch's arranged words, in the order of `to_spans`. Label 0 is no phrase."""

    sources: Ints
    """The word at each place that the spans count."""
    starts: Ints
    ends: Ints
    labels: Ints
    functions: Ints
    probabilities: Floats

    def evidence(self) -> Floats:
        """`(spans, 4)`. The chart takes the order for granted, so is too sure where words moved."""
        sources, starts, ends = self[:3]
        jumps = np.cumsum(np.diff(sources, prepend=-1, append=len(sources)) != 1)
        is_broken = jumps[ends - 1] > jumps[starts]
        is_moved = sources[starts] != starts
        features = [logit(self.probabilities), np.log(ends - starts), is_broken, is_moved]
        return np.stack(features, axis=-1).astype(np.float32)

    def trees(
        self, bounds: Ints, names: Mapping[str, Sequence[str]], confidences: Sequence[float]
    ) -> list[Tree]:
        """Those of the sentences between consecutive `bounds`, in the original order."""
        firsts = bounds[:-1].repeat(np.diff(bounds))
        starts, ends = (np.stack([self.starts, self.ends]) - firsts[self.starts]).tolist()
        labels = look_up(names["labels"], self.labels)
        functions = look_up(names["functions"], self.functions)
        spans = list(map(LabelledSpan, starts, ends, labels, functions, confidences))
        sources = (self.sources - firsts).tolist()
        edges = zip(np.searchsorted(self.starts, bounds), bounds, strict=True)
        return [
            from_spans(spans[first:last], sources[start:end])
            for (first, start), (last, end) in pairwise(edges)
        ]


def find_spans(
    groups: Sequence[Group], label_logits: Callable[[Ints, Ints], Floats]
) -> tuple[Ints, Ints, Floats]:
    """The starts, ends and label logits of the most probable spans that do not cross."""
    found = zip(*(_search(label_logits, group) for group in groups), strict=True)
    starts, ends, logits = map(np.concatenate, found)
    order = np.lexsort((-ends, starts))
    return starts[order], ends[order], logits[order]


def all_spans(group: Group) -> Ints:
    """`(3, spans)`: each one's sentence in the group, and its start and end in the batch."""
    length = group.words.shape[1]
    sentences, firsts, lasts = (np.tri(length, dtype=bool).T & group.mask[:, None]).nonzero()
    offsets = group.words[sentences, 0]
    return np.stack([sentences, offsets + firsts, offsets + lasts + 1])


def _search(
    label_logits: Callable[[Ints, Ints], Floats], group: Group
) -> tuple[Ints, Ints, Floats]:
    sentences, starts, ends = all_spans(group)
    logits = label_logits(starts, ends)
    labels = logits.argmax(-1)
    batch, length = group.words.shape
    firsts = group.words[:, 0]
    numbers = np.zeros((batch, length + 1, length + 1), np.int64)
    numbers[sentences, starts - firsts[sentences], ends - firsts[sentences]] = range(len(starts))
    # Every span has a label, if only the empty one, so a tree gains what its labels have over that.
    gains = logits[np.arange(len(logits)), labels] - logits[:, 0]
    chosen = numbers[*best_spans(gains[numbers], group.lengths)]
    return starts[chosen], ends[chosen], logits[chosen]
