# cython: boundscheck=False, wraparound=False, initializedcheck=False
"""Finding where a sentence's two trees conflict."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import cython
import numpy as np

from ..arrays import Flags, Floats, Ints
from .conventions import ARCS, EXITS, Costs

# A sentence is known by its first word and the word after its last.
Bounds = tuple[int, int]


class Conflict(NamedTuple):
    """A configuration that has a cost. Words count over the batch."""

    kind: str
    phrase: int
    word: int
    """The later of two exits, or the dependent of an arc."""
    other: int
    """The earlier exit, or the arc's head."""
    cost: float


@cython.final
@cython.cclass
class TreePairs:
    """A batch's constituents beside its dependencies, whose `heads` and `relations` may change.

    A phrase has the number of the first word whose augmented arc joins it, and -1 is the root.
    A unary chain counts as its lowest phrase. Punctuation is in no configuration.
    """

    heads: cython.longlong[::1]
    relations: cython.longlong[::1]
    is_mark: cython.uchar[::1]
    # How much the conflicts of each word count.
    weights: cython.double[::1]
    exit_costs: cython.float[:, :, ::1]
    arc_costs: cython.float[:, ::1]
    costs: Any
    # For each word: the phrase that its augmented arc joins, the lowest one that it is in, and
    # the depth at which it meets its dependency head.
    joined: cython.longlong[::1]
    lowest: cython.longlong[::1]
    meeting_depths: cython.longlong[::1]
    meetings: cython.longlong[::1]
    # For each phrase. A word's number that names no phrase has the head word -1.
    parents: cython.longlong[::1]
    head_words: cython.longlong[::1]
    orders: cython.longlong[::1]
    categories: cython.longlong[::1]
    depths: cython.longlong[::1]
    first_exits: cython.longlong[::1]
    last_exits: cython.longlong[::1]

    def __init__(
        self, heads: Ints, relations: Ints, marks: Flags, weights: Floats, costs: Costs
    ) -> None:
        self.heads, self.relations = heads, relations
        self.is_mark, self.weights = marks.view(np.uint8), weights
        self.exit_costs, self.arc_costs, self.costs = costs.exits, costs.arcs, costs
        table: cython.longlong[:, ::1] = np.empty((11, len(heads)), np.int64)
        self.joined, self.lowest, self.meeting_depths = table[0], table[1], table[2]
        self.meetings, self.parents, self.head_words = table[3], table[4], table[5]
        self.orders, self.categories, self.depths = table[6], table[7], table[8]
        self.first_exits, self.last_exits = table[9], table[10]

    def read_trees(
        self, heads: list[int], labels: list[str], sentences: Sequence[Bounds]
    ) -> dict[Bounds, list[Conflict]]:
        """Read these sentences' trees from the batch's arcs, and return any conflicts of each."""
        found = {}
        for sentence in sentences:
            start: cython.longlong = sentence[0]
            end: cython.longlong = sentence[1]
            self.read_tree(heads, labels, start, end)
            conflicts: list[Conflict] = []
            if self.cost(start, end, conflicts) > 0:
                found[sentence] = conflicts
        return found

    def conflicts(self, start: cython.longlong, end: cython.longlong) -> list[Conflict]:
        """Return a sentence's conflicts."""
        found: list[Conflict] = []
        self.cost(start, end, found)
        return found

    @cython.ccall
    def cost(self, start: cython.longlong, end: cython.longlong, found: Any) -> cython.double:
        """Return the summed cost of a sentence's conflicts, and add them to a list `found`."""
        total: cython.double = 0
        cost: cython.double
        for phrase in range(start, end):
            self.first_exits[phrase] = self.last_exits[phrase] = -1
        for word in range(start, end):
            head = self.heads[word]
            own, other = self.lowest[word], self.lowest[head] if head >= 0 else -1
            while own != other:
                if self.depth(other) > self.depth(own):
                    other = self.parents[other]
                    continue
                if not self.is_mark[word]:
                    total += self.add_exit(own, word, found)
                own = self.parents[own]
            self.meetings[word], self.meeting_depths[word] = own, self.depth(own)
        for word in range(start, end):
            phrase, head = self.meetings[word], self.heads[word]
            is_counted: cython.bint = phrase >= 0 and not self.is_mark[word]
            if is_counted and self.meeting_depths[head] >= self.meeting_depths[word]:
                cost = self.arc_costs[self.categories[phrase], self.relations[word]]
                total += self.note(ARCS, phrase, word, head, cost, found) if cost else 0
        return total

    def category(self, phrase: cython.longlong) -> int:
        """Return the number of a phrase's category."""
        return self.categories[phrase]

    def is_given(self, word: cython.longlong) -> bool:
        """Return whether the word is in a given phrase, or has a given head or relation."""
        return bool(self.weights[word] > 1)

    def head_word(self, node: cython.longlong) -> int:
        """Return a phrase's head word."""
        return self.head_words[node]

    def words(self, phrase: cython.longlong, start: cython.longlong, end: cython.longlong) -> Any:
        """Return the words of a phrase in the sentence from `start` to `end`."""
        return [word for word in range(start, end) if self.holds(phrase, word)]

    def child(
        self, phrase: cython.longlong, word: cython.longlong, start: int, end: int
    ) -> tuple[int, list[int]]:
        """Return the head word and all words of the phrase's child that holds this word."""
        if (child := self.lowest[word]) == phrase:
            return word, [word]
        while self.parents[child] != phrase:
            child = self.parents[child]
        return self.head_words[child], self.words(child, start, end)

    def dependent(
        self, phrase: cython.longlong, word: cython.longlong, start: int, end: int
    ) -> tuple[int, list[int]]:
        """As `child`, but go no higher than to where the word's is the only arc that leaves."""
        top, above = -1, self.lowest[word]
        while above != phrase and self.first_exits[above] == self.last_exits[above]:
            top, above = above, self.parents[above]
        return (word, [word]) if top < 0 else (self.head_words[top], self.words(top, start, end))

    def projection(
        self, word: cython.longlong, below: cython.longlong, start: int, end: int
    ) -> list[int]:
        """Return the words of the highest phrase under `below` that the word's arc leaves.

        If there is none, they are those of `below` that depend on the word, directly or not.
        """
        top, phrase = -1, self.lowest[word]
        while phrase != below and self.depth(phrase) > self.meeting_depths[word]:
            top, phrase = phrase, self.parents[phrase]
        if top >= 0:
            return self.words(top, start, end)
        return [own for own in self.words(below, start, end) if self.descends(own, word)]

    @cython.cfunc
    @cython.exceptval(check=False)
    def descends(self, word: cython.longlong, ancestor: cython.longlong) -> cython.bint:
        while word >= 0 and word != ancestor:
            word = self.heads[word]
        return word == ancestor

    @cython.cfunc
    @cython.inline
    @cython.exceptval(check=False)
    def depth(self, phrase: cython.longlong) -> cython.longlong:
        return self.depths[phrase] if phrase >= 0 else 0

    @cython.cfunc
    @cython.exceptval(check=False)
    def holds(self, phrase: cython.longlong, word: cython.longlong) -> cython.bint:
        above = self.lowest[word]
        while above >= 0 and above != phrase:
            above = self.parents[above]
        return above == phrase

    @cython.cfunc
    def add_exit(self, phrase: cython.longlong, word: cython.longlong, found: Any) -> cython.double:
        """Return the cost of the word's pairs with the phrase's first exit and its latest one."""
        total: cython.double = 0
        first, last = self.first_exits[phrase], self.last_exits[phrase]
        for number in range(0 if first < 0 else 1 if last == first else 2):
            other = last if number else first
            relation = self.relations[other]
            cost = self.exit_costs[self.categories[phrase], self.relations[word], relation]
            total += self.note(EXITS, phrase, word, other, cost, found) if cost else 0
        self.first_exits[phrase], self.last_exits[phrase] = word if first < 0 else first, word
        return total

    @cython.cfunc
    def note(
        self,
        kind: str,
        phrase: cython.longlong,
        word: cython.longlong,
        other: cython.longlong,
        cost: cython.double,
        found: Any,
    ) -> cython.double:
        cost *= max(self.weights[word], self.weights[other])
        if found is not None:
            found.append(Conflict(kind, phrase, word, other, cost))
        return cost

    @cython.cfunc
    def read_tree(
        self, heads: list[int], labels: list[str], start: cython.longlong, end: cython.longlong
    ) -> cython.void:
        head: cython.longlong
        order: cython.longlong
        known: dict[str, Any] = self.costs.labels
        for word in range(start, end):
            self.lowest[word] = self.joined[word] = self.head_words[word] = -1
        # At first `lowest` and `parents` chain only the phrases on one head word, by their order.
        for word in range(start, end):
            parts: tuple[int, int] = known.get(labels[word]) or self.costs.split(labels[word])
            head, order = heads[word], parts[0]
            if head < 0 or order < 0:
                continue
            below: cython.longlong = -1
            phrase = self.lowest[start + head]
            while phrase >= 0 and self.orders[phrase] < order:
                below, phrase = phrase, self.parents[phrase]
            if phrase < 0 or self.orders[phrase] > order:
                self.parents[word], self.head_words[word] = phrase, start + head
                self.orders[word], self.categories[word], phrase = order, parts[1], word
                if below < 0:
                    self.lowest[start + head] = phrase
                else:
                    self.parents[below] = phrase
            self.joined[word] = phrase
        for word in range(start, end):
            # A word whose arc builds no phrase joins the one that its head does.
            above: cython.longlong = word
            while self.joined[above] < 0 and (head := heads[above]) >= 0:
                above = start + head
            self.joined[word] = self.joined[above]
        for word in range(start, end):
            if self.head_words[word] >= 0 and self.parents[word] < 0:
                self.parents[word] = self.joined[self.head_words[word]]
            if self.lowest[word] < 0:
                self.lowest[word] = self.joined[word]
        for phrase in range(start, end):
            self.depths[phrase], above = 0, phrase if self.head_words[phrase] >= 0 else -1
            while above >= 0:
                self.depths[phrase] += 1
                above = self.parents[above]
