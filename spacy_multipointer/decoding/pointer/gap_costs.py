"""The cost of a gap, which rises with how surprising the training data makes it.

Most gaps that the network predicts in English are accidents: two choices that are each likely, but
do not go together. A treebank has few kinds of gap, and they come with words like *which* and *it*.
"""

import math
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from typing import Any

import numpy as np

from ...trees import NO_HEAD
from ...trees.transforms.augmented import joined_category, split_label
from ..arrays import Floats, Ints
from .phrases import NO_PHRASE
from .uncrossing import is_non_projective

# An arc makes a gap by passing a word that is not below its head, or a sister in a higher phrase.
_NON_PROJECTIVE, _MISORDERED = 0, 1
# These are added to the counts, to smooth the rates of rare kinds of arc and rare words.
_EXTRA_ARCS, _EXTRA_GAPS, _EXTRA_CUES = 100, 0.1, 2
# A word is kept as a cue if it changes the logarithm of the rate of gaps by this much.
_LEAST_CUE = 0.5


class GapCosts:
    """A gap costs `cost` plus `weight` times its surprise, by the `counts` of `count_gap_cues`.

    The surprise is minus the logarithm of the rate of gaps among arcs that join the same category
    on the same side of the head, adjusted for the words at both ends.
    """

    def __init__(
        self, counts: Mapping[str, Any] | None, labels: Sequence[str], *, cost: float, weight: float
    ) -> None:
        self._cost, self._weight = np.float32(cost), np.float32(weight if counts else 0)
        counts = counts or {"phrases": [], "dependents": [{}, {}], "heads": [{}, {}]}
        categories = np.array([joined_category(label) for label in labels])
        table = np.zeros((3, 2, len(labels)), np.float32)
        for category, follows, *numbers in counts["phrases"]:
            table[:, int(follows), categories == category] = np.array(numbers)[:, None]
        self._surprises = np.log((table[0] + _EXTRA_ARCS) / (table[1:] + _EXTRA_GAPS))
        self._dependents, self._heads = counts["dependents"], counts["heads"]

    def non_projective(self, texts: Sequence[str], heads: Ints, rows: Ints, labels: Ints) -> Floats:
        """Return the cost of crossing for each arc in `rows`. The other arrays cover all words."""
        surprises = self._surprises[
            _NON_PROJECTIVE, (rows > heads[rows]).view(np.uint8), labels[rows]
        ]
        return self._costs(surprises - self._cues(texts, heads, rows))

    def misordered(self, texts: Sequence[str], heads: Ints, rows: Ints) -> Floats:
        """Return the `(rows, labels)` costs of joining a lower phrase than an inner sister."""
        surprises = self._surprises[_MISORDERED, (rows > heads[rows]).view(np.uint8)]
        return self._costs(surprises - self._cues(texts, heads, rows)[:, None])

    def _costs(self, surprises: Floats) -> Floats:
        return self._cost + self._weight * np.maximum(surprises, 0)

    def _cues(self, texts: Sequence[str], heads: Ints, rows: Ints) -> Floats:
        cues = [
            self._dependents[row > head].get(texts[row], 0)
            + self._heads[row > head].get(texts[head].lower(), 0)
            for row, head in zip(rows.tolist(), heads[rows].tolist(), strict=True)
        ]
        return np.array(cues, np.float32)


def count_gap_cues(
    all_texts: Sequence[str],
    bounds: Ints,
    heads: Sequence[int | None],
    labels: Sequence[str | None],
) -> dict[str, Any]:
    """Count how often each kind of arc and each word makes a gap, as plain data for `GapCosts`.

    A word's head counts from the start of its sentence, and is `None` if that has no tree.
    """
    phrases: Counter[tuple[str, bool, int | None]] = Counter()
    dependents: Counter[tuple[str, bool, bool]] = Counter()
    governors: Counter[tuple[str, bool, bool]] = Counter()
    for start, end in pairwise(bounds.tolist()):
        own_heads, own_labels = (column[start:end] for column in (heads, labels))
        texts = all_texts[start:end]
        for word, head, label, gap in _arcs(own_heads, own_labels):
            phrases[joined_category(label), word > head, gap] += 1
            # A capital tells `In spring` from `in which`.
            dependents[texts[word], word > head, gap is not None] += 1
            governors[texts[head].lower(), word > head, gap is not None] += 1
    rows = []
    for kind in sorted({key[:2] for key in phrases}):
        plain, *gapped = (phrases[(*kind, gap)] for gap in (None, _NON_PROJECTIVE, _MISORDERED))
        rows.append([*kind, plain + sum(gapped), *gapped])
    return {"phrases": rows, "dependents": _cues(dependents), "heads": _cues(governors)}


def _arcs(
    heads: Sequence[Any], labels: Sequence[Any]
) -> Iterator[tuple[int, int, str, int | None]]:
    """Yield each word with its head, its label, and the kind of gap that it makes, if any."""
    if None in heads:
        return
    highest: dict[tuple[int, bool], int] = {}
    for word in sorted(range(len(heads)), key=lambda word: abs(word - heads[word])):
        if (head := heads[word]) != NO_HEAD:
            order = split_label(labels[word])[1] or NO_PHRASE
            highest[head, word > head] = top = max(order, highest.get((head, word > head), 0))
            if is_non_projective(heads, word):
                yield word, head, labels[word], _NON_PROJECTIVE
            else:
                yield word, head, labels[word], _MISORDERED if order < top else None


def _cues(counts: Counter[tuple[str, bool, bool]]) -> list[dict[str, float]]:
    """Return, for each side of the head, the log-ratio of each word's gaps to those expected."""
    rate = sum(count for key, count in counts.items() if key[2]) / max(1, counts.total())
    sides: list[dict[str, float]] = [{}, {}]
    for text, follows in sorted({key[:2] for key in counts}):
        gaps = counts[text, follows, True]
        expected = rate * (gaps + counts[text, follows, False])
        cue = math.log((gaps + _EXTRA_CUES) / (expected + _EXTRA_CUES))
        if abs(cue) >= _LEAST_CUE:
            sides[follows][text] = round(cue, 1)
    return sides
