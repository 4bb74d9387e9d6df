# cython: boundscheck=False, wraparound=False
"""Changing dependencies, an arc at a time, where that loses less than their conflicts cost."""

from collections.abc import Sequence
from typing import Any

import cython
import numpy as np

from ..dependencies.decoder import DependencyDraft
from ..selection import normalize
from .conflicts import Conflict, TreePairs

# A word in a conflict is tried with its own head, and with this many of the best other ones.
_N_HEADS = 4


def repair(
    draft: DependencyDraft, pairs: TreePairs, sentences: Sequence[tuple[int, int]]
) -> list[list[tuple[Conflict, float]]]:
    """Change the sentences' arcs in place, and return each one's conflicts with their prices.

    A conflict's price is its share of what the dependencies lost to be rid of it, or else its cost.
    """
    conflicts = [pairs.conflicts(start, end) for start, end in sentences]
    search: _Repair = _Repair(draft, pairs, conflicts)
    return [search.run(*bounds, own) for bounds, own in zip(sentences, conflicts, strict=True)]


def _suspects(conflicts: list[Any]) -> list[int]:
    return sorted({word for conflict in conflicts for word in (conflict.word, conflict.other)})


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
    # Each word's rows, of which the first is its own arc. A row has a head and log-probabilities.
    rows: dict[int, tuple[int, int]]
    row_heads: list[int]
    arc_logs: list[float]
    label_logs: cython.float[:, ::1]

    def __init__(self, draft: DependencyDraft, pairs: TreePairs, conflicts: list[Any]) -> None:
        arcs = draft.arcs
        self.pairs, self.forest, self.is_projective = pairs, draft.forest, draft.is_projective
        self.heads, self.labels = arcs.heads, arcs.labels["dependencies"]
        self.probabilities = arcs.probabilities
        self.rows, self.row_heads, self.arc_logs = {}, [], []
        firsts: cython.longlong[::1] = arcs.layout.part_firsts
        words: list[int] = []
        word: cython.longlong
        for own in conflicts:
            for word in _suspects(own):
                if self.heads[word] >= 0:
                    self.add_heads(word, firsts[word], arcs.log_probabilities_of(word))
                    self.rows[word] = len(words), len(self.row_heads)
                    words += [word] * (len(self.row_heads) - len(words))
        if words:
            logits = arcs.logits(np.array(words), np.array(self.row_heads))["dependencies"]
            normalize(logits)
            self.label_logs = np.ascontiguousarray(logits, np.float32)

    def run(
        self, start: cython.longlong, end: cython.longlong, conflicts: list[Any]
    ) -> list[tuple[Conflict, float]]:
        """Make a sentence's best change until none gains, and return its conflicts with prices."""
        prices, left = [], conflicts
        while left and (loss := self.change_best(start, end, left)) is not None:
            left = self.pairs.conflicts(start, end)
            gone = [conflict for conflict in conflicts if conflict not in left]
            conflicts = [conflict for conflict in conflicts if conflict in left]
            total = sum([conflict.cost for conflict in gone])
            prices += [(conflict, max(loss, 0) * conflict.cost / total) for conflict in gone]
        return prices + [(conflict, conflict.cost) for conflict in conflicts]

    @cython.cfunc
    def add_heads(
        self, word: cython.longlong, first: cython.longlong, logs: cython.float[:]
    ) -> cython.void:
        own = self.heads[word] - first
        self.row_heads.append(first + own)
        self.arc_logs.append(logs[own])
        ceiling: cython.double = np.inf
        never: cython.double = -ceiling
        for _ in range(_N_HEADS):
            best: cython.longlong = -1
            peak = never
            for head in range(logs.shape[0]):
                if peak < logs[head] < ceiling and head != own:
                    best, peak = head, logs[head]
            if best >= 0:
                self.row_heads.append(first + best)
                self.arc_logs.append(peak)
            ceiling = peak

    @cython.cfunc
    def change_best(self, start: cython.longlong, end: cython.longlong, left: list[Any]) -> Any:
        """Make the change that gains the most, and return its loss, or `None` if none gains."""
        word: cython.longlong
        row: cython.longlong
        head: cython.longlong
        now: cython.double = 0
        total: cython.double = sum([conflict.cost for conflict in left])
        # Rounding must not pass for a gain.
        least: cython.double = total - 1e-3
        best = None
        for word in _suspects(left):
            rows = range(*self.rows.get(word, (0, 0)))
            old_head, old_label = self.heads[word], self.labels[word]
            for row in rows:
                if self.row_heads[row] == old_head:
                    now = self.arc_logs[row] + self.label_logs[row, old_label]
            for row in rows:
                head = self.row_heads[row]
                given_up: cython.double = now - self.arc_logs[row]
                if given_up >= least or not self.can_attach(word, head, start, end):
                    continue
                for label in range(1, self.label_logs.shape[1]):
                    loss = given_up - self.label_logs[row, label]
                    if not loss < least or (head == old_head and label == old_label):
                        continue
                    if self.forest is not None and not self.forest.can_take(word, head, label):
                        continue
                    self.heads[word], self.labels[word] = head, label
                    cost: cython.double = self.pairs.cost(start, end, None)
                    self.heads[word], self.labels[word] = old_head, old_label
                    if cost < total - 1e-3 and loss + cost < least:
                        least, best = loss + cost, (word, row, label, loss + 0)
        if best is None:
            return None
        word, row = best[0], best[1]
        self.heads[word], self.labels[word] = self.row_heads[row], best[2]
        self.probabilities[word] = np.exp(self.label_logs[row, self.labels[word]])
        return best[3]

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
