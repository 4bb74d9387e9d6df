"""The chart parser's search for the best spans over words in a given order."""

from collections.abc import Callable, Sequence

import numpy as np

from ..arrays import Floats, Ints
from ..guesses import Guess
from ..scores import Group
from ..search.cky import best_spans
from .spans import ScoredSpans


def decode_chart(
    groups: Sequence[Group], label_logits: Callable[[Ints, Ints], Floats]
) -> ScoredSpans:
    """Return the best spans with their best labels. `label_logits(starts, ends)` scores spans."""
    starts, ends, logits = find_spans(groups, label_logits)
    best = Guess(logits)
    return ScoredSpans(starts, ends, best.indices, best.probabilities)


def find_spans(
    groups: Sequence[Group], label_logits: Callable[[Ints, Ints], Floats]
) -> tuple[Ints, Ints, Floats]:
    """Return the starts, ends and label logits of the most probable spans that do not cross."""
    found = zip(*(_search(label_logits, group) for group in groups), strict=True)
    starts, ends, logits = map(np.concatenate, found)
    order = np.lexsort((-ends, starts))
    return starts[order], ends[order], logits[order]


def all_spans(group: Group) -> Ints:
    """Return `(3, spans)`: every span's sentence in the group, and start and end in the batch."""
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
