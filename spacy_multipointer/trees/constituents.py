"""A constituent tree whose branches may cross.

The tree is a flat table of nodes, so that comparing, hashing and copying never recurse.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise, repeat
from typing import NamedTuple

from .nodes import (
    CycleError,
    NodeTable,
    TreeError,
    find_children,
    find_head_words,
    find_yields,
    in_preorder,
)

ROOT_LABEL = "ROOT"


class Node(NamedTuple):
    """A word's or a phrase's place in the tree. A word's text and tag are in its `Word`."""

    parent: int
    """The parent's number; -1 for the virtual root."""
    label: str = ""
    """A phrase's category, without function or co-index. Empty for a word."""
    function: str | None = None
    """The node's role in its parent: `su`, `OA`, `SBJ`, `LOC-PRD`."""
    is_head: bool = False
    coindex: str | None = None
    """Penn-style indices as they are written: `-1`, `=2`, `-1=2`."""
    morph: str | None = None
    """A phrase's own morphology, which the export format can hold."""
    confidence: float | None = None


class SecondaryEdge(NamedTuple):
    """A node's further role in a phrase that is not its parent."""

    child: int
    parent: int
    function: str | None


@dataclass(frozen=True)
class Tree:
    """Nodes `0 .. n_words - 1` are the words in sentence order; node `n_words` is the virtual
    root; the phrases follow it in pre-order, sisters ordered by their leftmost word.

    That numbering is unique, so equal trees compare equal. `Tree.build` establishes it: call
    the constructor only with nodes whose parents are already numbered so.
    """

    nodes: tuple[Node, ...]
    n_words: int
    secondary_edges: tuple[SecondaryEdge, ...] = ()
    next_best: tuple["Tree", ...] = field(default=(), repr=False)
    """A parser's other trees for these words, best first. A tree that is built anew has none."""

    @classmethod
    def build(
        cls, nodes: Sequence[Node], n_words: int, secondary_edges: Iterable[SecondaryEdge] = ()
    ) -> "Tree":
        """Check and number a tree, from its words, then its root, then phrases in any order.

        Phrases without words are dropped, with their secondary edges.
        """
        try:
            old_numbers = in_preorder([node.parent for node in nodes], n_words)
        except CycleError as error:
            cause = f"the phrase {nodes[error.node].label} is its own ancestor"
            raise TreeError(cause, error.node) from None
        for phrase in old_numbers[n_words + 1 :]:
            if not nodes[phrase].label:
                raise TreeError("a phrase has no label", phrase)

        numbers = {old: new for new, old in enumerate(old_numbers)} | {-1: -1}
        renumbered = [
            node if numbers[node.parent] == node.parent else Node(numbers[node.parent], *node[1:])
            for node in map(nodes.__getitem__, old_numbers)
        ]
        edges = renumber_edges(secondary_edges, numbers)
        ordered = sorted(edges, key=lambda edge: (edge.child, edge.parent, edge.function or ""))
        return cls(tuple(renumbered), n_words, tuple(ordered))

    @classmethod
    def from_table(cls, table: NodeTable, secondary_edges: Iterable[SecondaryEdge] = ()) -> "Tree":
        """Make a tree from nodes that are already numbered as a tree's."""
        notes = table.coindices or repeat(None), table.morphs or repeat(None)
        rows = zip(*table[1:5], *notes, table.confidences, strict=False)
        return cls(tuple(map(Node._make, rows)), table.n_words, tuple(secondary_edges))

    def table(self) -> NodeTable:
        *first, coindices, morphs, confidences = map(list, zip(*self.nodes, strict=True))
        return NodeTable._make([self.n_words, *first, confidences, coindices, morphs])

    @property
    def root(self) -> int:
        return self.n_words

    @property
    def phrases(self) -> range:
        """The phrases below the virtual root, parents first."""
        return range(self.n_words + 1, len(self.nodes))

    @cached_property
    def children(self) -> tuple[tuple[int, ...], ...]:
        """Each node's children, ordered by their leftmost word."""
        return tuple(map(tuple, find_children([n.parent for n in self.nodes], self.n_words)))

    @cached_property
    def yields(self) -> tuple[tuple[int, ...], ...]:
        """The positions of the words under each node, ascending."""
        return tuple(map(tuple, find_yields([n.parent for n in self.nodes], self.n_words)))

    @cached_property
    def head_words(self) -> tuple[int, ...]:
        """Each node's head word; -1 for a root without words."""
        return tuple(find_head_words(self.children, [n.is_head for n in self.nodes], self.n_words))

    def head_child(self, phrase: int) -> int:
        """Return the child that is marked as head, or else the first."""
        children = self.children[phrase]
        return next((child for child in children if self.nodes[child].is_head), children[0])

    def has_gap(self, node: int) -> bool:
        positions = self.yields[node]
        return bool(positions) and positions[-1] - positions[0] >= len(positions)

    @property
    def is_discontinuous(self) -> bool:
        return any(map(self.has_gap, self.phrases))

    def select_words(self, positions: Sequence[int]) -> "Tree":
        """Return the tree over these words in this order.

        Phrases left without words are dropped.
        """
        old_numbers = [*positions, *range(self.root, len(self.nodes))]
        numbers = {old: new for new, old in enumerate(old_numbers)} | {-1: -1}
        nodes = [
            Node(numbers[node.parent], *node[1:])
            for node in map(self.nodes.__getitem__, old_numbers)
        ]
        return Tree.build(nodes, len(positions), renumber_edges(self.secondary_edges, numbers))


def renumber_edges(edges: Iterable[SecondaryEdge], numbers: dict[int, int]) -> set[SecondaryEdge]:
    """Renumber the edges, and drop those of which either end has no new number."""
    return {
        SecondaryEdge(numbers[child], numbers[parent], function)
        for child, parent, function in edges
        if child in numbers and parent in numbers
    }


def stretches(positions: Sequence[int]) -> list[tuple[int, int]]:
    """Return the unbroken runs among ascending positions, each as `(start, end)` like a slice."""
    if not positions:
        return []
    breaks = [(left + 1, right) for left, right in pairwise(positions) if right > left + 1]
    starts = [positions[0], *(start for _, start in breaks)]
    ends = [*(end for end, _ in breaks), positions[-1] + 1]
    return list(zip(starts, ends, strict=True))


def count_gaps(positions: Sequence[int]) -> int:
    """Return the number of gaps among ascending positions."""
    return sum(right > left + 1 for left, right in pairwise(positions))
