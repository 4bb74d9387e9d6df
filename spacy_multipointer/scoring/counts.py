"""Counts of right and wrong, which add up over sentences."""

from collections import Counter, defaultdict
from collections.abc import Collection, Hashable, Iterable, Mapping
from dataclasses import dataclass, field, fields
from operator import attrgetter
from typing import NamedTuple


class Counts(NamedTuple):
    """Shares run from 0 to 1, and are `None` where there is nothing to take a share of."""

    matched: int = 0
    gold: int = 0
    predicted: int = 0

    @property
    def precision(self) -> float | None:
        return self.matched / self.predicted if self.predicted else None

    @property
    def recall(self) -> float | None:
        return self.matched / self.gold if self.gold else None

    @property
    def f1(self) -> float | None:
        """Where both sides have the same items, as with words, this is the accuracy."""
        both = self.gold + self.predicted
        return 2 * self.matched / both if both else None


_NONE = Counts()


@dataclass(frozen=True)
class Scores:
    """Every count, for a sentence or for many. A layer counts where the gold sentence has it."""

    sentences: Counts = _NONE
    """Sentences with the same bounds."""
    words: Counts = _NONE
    """Words with the same bounds."""

    brackets: Counts = _NONE
    discontinuous: Counts = _NONE
    exact: Counts = _NONE
    """Gold trees whose brackets are all right, out of all gold trees and the predicted ones."""
    discontinuous_exact: Counts = _NONE
    """The same for discontinuous brackets, in sentences where either side has one."""
    tags: Counts = _NONE
    """The tags of the words that the convention keeps."""
    function_brackets: Counts = _NONE
    """Brackets that must also agree in their function, or in having none."""
    word_functions: Counts = _NONE
    """The kept words' own functions."""
    functions: Counts = _NONE
    """The words and phrases that have a function, which tells whether a side has any."""
    left_out: Counts = _NONE
    """As `gold`, the trees that EVALB takes for errors and leaves out."""
    unpaired: Counts = _NONE
    """Those of them that were skipped for want of a predicted sentence with their words."""
    crossing: Counts = _NONE
    """Predicted brackets that cross a gold one, over the number of gold trees."""
    no_crossing: Counts = _NONE
    two_or_less_crossing: Counts = _NONE
    """Predicted trees with so few of those, out of all gold trees."""

    uas: Counts = _NONE
    las: Counts = _NONE
    las_no_subtypes: Counts = _NONE
    uas_no_punct: Counts = _NONE
    las_no_punct: Counts = _NONE
    upos: Counts = _NONE
    xpos: Counts = _NONE

    by_label: Mapping[str, Counts] = field(default_factory=dict)
    """`brackets`, category by category."""

    @staticmethod
    def total(parts: Iterable["Scores"]) -> "Scores":
        parts = list(parts)
        by_label = defaultdict(list)
        for part in parts:
            for label, counts in part.by_label.items():
                by_label[label].append(counts)
        return Scores(
            **{name: _total(map(attrgetter(name), parts)) for name in _MEASURES},
            by_label={label: _total(counts) for label, counts in by_label.items()},
        )


_MEASURES = [measure.name for measure in fields(Scores) if measure.name != "by_label"]


def compare(gold: Collection[Hashable], predicted: Collection[Hashable]) -> Counts:
    """Match two multisets: an item that one side repeats matches as often as the other has it."""
    distinct = set(gold)
    if len(distinct) == len(gold):
        matched = len(distinct.intersection(predicted))
    else:
        matched = (Counter(gold) & Counter(predicted)).total()
    return Counts(matched, len(gold), len(predicted))


def _total(parts: Iterable[Counts]) -> Counts:
    return Counts(*map(sum, zip(*parts, strict=True)))
