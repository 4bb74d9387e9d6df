"""A pattern as a tree of conditions on a node, and how they are evaluated.

`keep` narrows down whole sets of nodes, which takes linear time however the pattern nests.
Only the parts with names need the backtracking of `bind`, on the few nodes that are left.
"""

from abc import ABC, abstractmethod
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import chain

from .relations import Relation
from .tree_index import TreeIndex

Bindings = tuple[tuple[str, int], ...]
"""Captured nodes by name. A name that starts with `%` is a variable, and numbers a text."""

# In the steps that `TreeIndex.spend` counts, of which visiting a node is one.
_TRIAL_STEPS = 7


class Condition(ABC):
    has_captures = False
    has_references = False

    @abstractmethod
    def keep(self, index: TreeIndex, nodes: Collection[int]) -> Collection[int]:
        """The nodes that meet the condition; where it has references, perhaps others too."""

    def candidates(self, index: TreeIndex) -> set[int]:
        """What `keep` leaves of the whole sentence."""
        if id(self) not in index.cache:
            index.cache[id(self)] = set(self.keep(index, index.nodes))
        return index.cache[id(self)]

    def bind(self, index: TreeIndex, node: int, earlier: Bindings) -> Collection[Bindings]:
        """What is captured, in each distinct way in which the node meets the condition."""
        index.spend(_TRIAL_STEPS)
        if self.has_references:
            return self._bind(index, node, earlier)
        if not self.has_captures:
            return [()] if node in self.candidates(index) else []
        if (key := (id(self), node)) not in index.cache:
            index.cache[key] = self._bind(index, node, ())
        return index.cache[key]

    def _bind(self, index: TreeIndex, node: int, earlier: Bindings) -> Collection[Bindings]:
        """For the conditions that can have names."""
        raise NotImplementedError


@dataclass
class Capture(Condition):
    name: str
    has_captures = True

    def keep(self, index: TreeIndex, nodes: Collection[int]) -> Collection[int]:
        return nodes

    def _bind(self, index: TreeIndex, node: int, earlier: Bindings) -> Collection[Bindings]:
        return [((self.name, node),)]


@dataclass
class Reference(Condition):
    name: str
    has_references = True

    def keep(self, index: TreeIndex, nodes: Collection[int]) -> Collection[int]:
        return nodes

    def _bind(self, index: TreeIndex, node: int, earlier: Bindings) -> Collection[Bindings]:
        return [()] if (self.name, node) in earlier else []


@dataclass
class Link(Reference):
    """`~x`: the node has the same label, tag or word as an earlier one."""

    def _bind(self, index: TreeIndex, node: int, earlier: Bindings) -> Collection[Bindings]:
        other = dict(earlier).get(self.name)
        return [()] if other is not None and index.names[other] == index.names[node] else []


class Optional(Condition):
    """`?< B=x`: every node meets it, and what can be captured is."""

    def __init__(self, part: Condition) -> None:
        self.part = part
        self.has_captures = part.has_captures
        self.has_references = part.has_references

    def keep(self, index: TreeIndex, nodes: Collection[int]) -> Collection[int]:
        return nodes

    def _bind(self, index: TreeIndex, node: int, earlier: Bindings) -> Collection[Bindings]:
        return self.part.bind(index, node, earlier) or [()]


class _Combination(Condition):
    def __init__(self, parts: Sequence[Condition]) -> None:
        self.parts = parts
        self.has_captures = any(part.has_captures for part in parts)
        self.has_references = any(part.has_references for part in parts)

    @classmethod
    def join(cls, parts: Sequence[Condition]) -> Condition:
        return parts[0] if len(parts) == 1 else cls(parts)


class AllOf(_Combination):
    def keep(self, index: TreeIndex, nodes: Collection[int]) -> Collection[int]:
        for part in self.parts:
            if nodes:
                nodes = part.keep(index, nodes)
        return nodes

    def _bind(self, index: TreeIndex, node: int, earlier: Bindings) -> Collection[Bindings]:
        found: Collection[Bindings] = [()]
        for part in self.parts:
            extended: list[Bindings] = []
            for some in found:
                ways = part.bind(index, node, earlier + some)
                if some and ways:
                    # Longer bindings take more memory.
                    index.spend(len(ways) * (3 + len(some) + len(next(iter(ways)))))
                    ways = [some + more for more in ways]
                extended += ways
            found = extended
        return found


class AnyOf(_Combination):
    def keep(self, index: TreeIndex, nodes: Collection[int]) -> Collection[int]:
        return {node for part in self.parts for node in part.keep(index, nodes)}

    def _bind(self, index: TreeIndex, node: int, earlier: Bindings) -> Collection[Bindings]:
        return _distinct(index, [part.bind(index, node, earlier) for part in self.parts])


class Not(Condition):
    """What is captured inside a negation is not seen outside it."""

    def __init__(self, part: Condition) -> None:
        self.part = part
        self.has_references = part.has_references

    def keep(self, index: TreeIndex, nodes: Collection[int]) -> Collection[int]:
        return nodes if self.has_references else set(nodes).difference(self.part.keep(index, nodes))

    def _bind(self, index: TreeIndex, node: int, earlier: Bindings) -> Collection[Bindings]:
        return [] if self.part.bind(index, node, earlier) else [()]


class Related(Condition):
    """Some node in this relation meets `target`. With `via`, also over a chain of such nodes."""

    def __init__(self, relation: Relation, target: Condition, via: Condition | None = None) -> None:
        self.relation = relation if via is None else relation.repeated(via.candidates)
        self.target = target
        self.has_captures = target.has_captures
        self.has_references = target.has_references

    def keep(self, index: TreeIndex, nodes: Collection[int]) -> Collection[int]:
        reached = set(self.relation.forward(index, nodes))
        targets = self.target.keep(index, reached) if reached else reached
        if not targets or len(nodes) == 1:
            return nodes if targets else ()
        return set(self.relation.backward(index, targets)).intersection(nodes)

    def _bind(self, index: TreeIndex, node: int, earlier: Bindings) -> Collection[Bindings]:
        if (key := (id(self), node, "targets")) not in index.cache:
            reached = list(self.relation.forward(index, (node,)))
            index.spend(2 * len(reached))
            index.cache[key] = tuple(self.target.candidates(index).intersection(reached))
        ways = (self.target.bind(index, other, earlier) for other in index.cache[key])
        if self.has_captures:
            return _distinct(index, list(ways))
        return [()] if any(ways) else []


def _distinct(index: TreeIndex, groups: Sequence[Collection[Bindings]]) -> Collection[Bindings]:
    index.spend(2 * sum(map(len, groups)))
    return tuple(set(chain.from_iterable(groups)))
