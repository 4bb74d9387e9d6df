# cython: boundscheck=False, wraparound=False, initializedcheck=False
"""Changing dependencies, an arc at a time, where that loses less than their conflicts cost."""

from collections.abc import Collection, Mapping
from heapq import nlargest
from math import fsum
from operator import attrgetter
from typing import Any

import cython
import numpy as np
from cython.cimports.libc.math import exp, log

from ..confidence import TINY
from ..dependencies.decoder import DependencyDraft
from ..selection import normalize
from .conflicts import Bounds, Conflict, TreePairs
from .offers import Offer, make_offer

__all__ = ["repair"]

# These bound the time for a sentence that is all conflicts, as a long list of words can be.
_MOST_CHANGES, _MOST_CONFLICTS = 8, 32


def repair(
    draft: DependencyDraft,
    pairs: TreePairs,
    found: Mapping[Bounds, list[Conflict]],
    asked: Collection[Bounds],
) -> dict[Bounds, list[Offer]]:
    """Change the arcs of the sentences with conflicts in place.

    Return an offer for each conflict of the `asked` ones. Its price is its share of what the
    dependencies lost to be rid of it, or else its cost.
    """
    search: _Repair = _Repair(draft, pairs, found)
    offers = {}
    for (start, end), conflicts in found.items():
        # The offers are about the arcs as they were.
        priced = _worst(conflicts) if (start, end) in asked else []
        own = [make_offer(pairs, conflict, start, end) for conflict in priced]
        prices = search.run(start, end, conflicts)
        for offer, conflict in zip(own, priced):  # noqa: B905 (with `strict`, Cython makes tuples)
            offer.set_price(prices.get(conflict, conflict.cost))
        if own:
            offers[start, end] = own
    return offers


@cython.cfunc
def _worst(conflicts: list[Any]) -> list[Any]:
    if len(conflicts) <= _MOST_CONFLICTS:
        return conflicts
    return nlargest(_MOST_CONFLICTS, conflicts, key=attrgetter("cost"))


@cython.cfunc
def _stakes(conflicts: list[Any]) -> dict[int, float]:
    """Map each word in a conflict to the most that its arc may lose: its worst conflict's cost."""
    stakes: dict[int, float] = {}
    for _, _, word, other, cost in _worst(conflicts):
        stakes[word] = max(cost, stakes.get(word, 0))
        stakes[other] = max(cost, stakes.get(other, 0))
    return stakes


@cython.final
@cython.cclass
class _Repair:
    """The other arcs that the words in conflict could have, and the search among them."""

    pairs: Any
    forest: Any
    is_projective: cython.bint
    heads: cython.longlong[::1]
    labels: cython.longlong[::1]
    probabilities: cython.float[::1]
    # Each word's options, as the loss, the head, the label and the label's probability.
    options: dict[int, list[tuple[float, int, int, float]]]

    def __init__(self, draft: DependencyDraft, pairs: TreePairs, found: Any) -> None:
        arcs = draft.arcs
        self.pairs, self.forest, self.is_projective = pairs, draft.forest, draft.is_projective
        self.heads, self.labels = arcs.heads, arcs.labels["dependencies"]
        self.probabilities, self.options = arcs.probabilities, {}
        words: list[int] = []
        heads: list[int] = []
        # For each arc to score: its loss before that of its label, and the word's stake.
        margins: list[tuple[float, float]] = []
        start: cython.longlong
        end: cython.longlong
        word: cython.longlong
        stake: cython.double
        for (start, end), conflicts in found.items():
            logs: cython.float[:, :] = arcs.tables[start]
            for word, stake in _stakes(conflicts).items():
                own, sure = self.heads[word], float(self.probabilities[word])
                if own < 0:
                    continue
                now = float(logs[word - start, own - start + 1]) + log(sure + TINY)
                for head in range(start, end):
                    loss = now - float(logs[word - start, head - start + 1])
                    if loss - (log(1 - sure + TINY) if head == own else 0) < stake:
                        words.append(word)
                        heads.append(head)
                        margins.append((loss, stake))
        if words:
            logits = arcs.logits(np.array(words), np.array(heads))["dependencies"]
            normalize(logits)
            self.add_options(words, heads, margins, np.ascontiguousarray(logits, np.float32))

    @cython.cfunc
    def run(self, start: cython.longlong, end: cython.longlong, conflicts: list[Any]) -> Any:
        """Make a sentence's best change until none gains, and price the conflicts that went."""
        left = conflicts
        prices: dict[Conflict, float] = {}
        for _ in range(_MOST_CHANGES):
            if not left or (loss := self.change_best(start, end, left)) is None:
                break
            left = self.pairs.conflicts(start, end)
            gone = set(conflicts).difference(left)
            conflicts = [conflict for conflict in conflicts if conflict not in gone]
            total = fsum([conflict.cost for conflict in gone])
            prices |= {conflict: max(loss, 0) * conflict.cost / total for conflict in gone}
        return prices

    @cython.cfunc
    def add_options(
        self, words: list[int], heads: list[int], margins: list[Any], logs: cython.float[:, ::1]
    ) -> cython.void:
        word: cython.longlong
        loss: cython.double
        stake: cython.double
        for row in range(logs.shape[0]):
            word, (loss, stake) = words[row], margins[row]
            for label in range(1, logs.shape[1]):
                own = float(logs[row, label])
                if loss - own >= stake:
                    continue
                if heads[row] != self.heads[word] or label != self.labels[word]:
                    option = loss - own, heads[row], label, exp(own)
                    self.options.setdefault(word, []).append(option)

    @cython.cfunc
    def change_best(self, start: cython.longlong, end: cython.longlong, left: list[Any]) -> Any:
        """Make the change that gains the most, and return its loss, or `None` if none gains.

        A word changes only once.
        """
        word: cython.longlong
        head: cython.longlong
        label: cython.longlong
        loss: cython.double
        # Rounding must not pass for a gain.
        total: cython.double = sum([conflict.cost for conflict in left]) - 1e-3
        least, best = total, None
        for word in _stakes(left):
            old_head, old_label = self.heads[word], self.labels[word]
            for option in self.options.get(word, ()):
                loss, head, label, _ = option
                if loss >= least or not self.can_attach(word, head, start, end):
                    continue
                if self.forest is not None and not self.forest.can_take(word, head, label):
                    continue
                self.heads[word], self.labels[word] = head, label
                cost: cython.double = self.pairs.cost(start, end, None)
                self.heads[word], self.labels[word] = old_head, old_label
                if cost < total and loss + cost < least:
                    least, best = loss + cost, (int(word), *option)
        if best is None:
            return None
        word, loss = best[:2]
        self.heads[word], self.labels[word], self.probabilities[word] = best[2:]
        del self.options[word]
        return loss

    @cython.cfunc
    @cython.exceptval(check=False)
    def can_attach(
        self,
        word: cython.longlong,
        head: cython.longlong,
        start: cython.longlong,
        end: cython.longlong,
    ) -> cython.bint:
        """Return whether the arc makes no cycle, nor a crossing in a projective tree."""
        above = head
        while above >= 0 and above != word:
            above = self.heads[above]
        low, high = min(word, head), max(word, head)
        for other in range(start, end if self.is_projective else start):
            first, last = min(other, self.heads[other]), max(other, self.heads[other])
            if other != word and (first < low < last < high or low < first < high < last):
                return False
        return above < 0
