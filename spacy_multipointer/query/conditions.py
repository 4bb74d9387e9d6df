"""A pattern as a tree of conditions on a node, and how they are evaluated.

`keep` narrows down whole sets of nodes, which takes polynomial time however the pattern nests.
Only the parts with names need the backtracking of `bind`, on the few nodes that are left.
"""

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain

from .index import Index
from .relations import Relation

Bindings = tuple[tuple[str, int], ...]


class Condition(ABC):
    has_captures = False
    has_references = False

    @abstractmethod
    def keep(self, index: Index, nodes: Collection[int]) -> Collection[int]:
        """The nodes that meet the condition; where it has references, perhaps others too."""

    def bind(self, index: Index, node: int, bindings: Bindings) -> Iterable[Bindings]:
        """`bindings`, extended in each distinct way in which the node meets the condition."""
        if self.has_captures or self.has_references:
            return dict.fromkeys(self._bind(index, node, bindings))
        return [bindings] if self.keep(index, (node,)) else []

    def _bind(self, index: Index, node: int, bindings: Bindings) -> Iterable[Bindings]:
        """For the conditions that can have names."""
        raise NotImplementedError


@dataclass
class Capture(Condition):
    name: str
    has_captures = True

    def keep(self, index: Index, nodes: Collection[int]) -> Collection[int]:
        return nodes

    def _bind(self, index: Index, node: int, bindings: Bindings) -> Iterable[Bindings]:
        return [(*bindings, (self.name, node))]


@dataclass
class Reference(Condition):
    name: str
    has_references = True

    def keep(self, index: Index, nodes: Collection[int]) -> Collection[int]:
        return nodes

    def _bind(self, index: Index, node: int, bindings: Bindings) -> Iterable[Bindings]:
        return [bindings] if (self.name, node) in bindings else []


class _Combination(Condition):
    def __init__(self, parts: Sequence[Condition]) -> None:
        self.parts = parts
        self.has_captures = any(part.has_captures for part in parts)
        self.has_references = any(part.has_references for part in parts)

    @classmethod
    def join(cls, parts: Sequence[Condition]) -> Condition:
        return parts[0] if len(parts) == 1 else cls(parts)


class AllOf(_Combination):
    def keep(self, index: Index, nodes: Collection[int]) -> Collection[int]:
        for part in self.parts:
            if nodes:
                nodes = part.keep(index, nodes)
        return nodes

    def _bind(self, index: Index, node: int, bindings: Bindings) -> Iterable[Bindings]:
        found = [bindings]
        for part in self.parts:
            found = [more for some in found for more in part.bind(index, node, some)]
        return found


class AnyOf(_Combination):
    def keep(self, index: Index, nodes: Collection[int]) -> Collection[int]:
        return {node for part in self.parts for node in part.keep(index, nodes)}

    def _bind(self, index: Index, node: int, bindings: Bindings) -> Iterable[Bindings]:
        return [more for part in self.parts for more in part.bind(index, node, bindings)]


class Not(Condition):
    """What is captured inside a negation is not seen outside it."""

    def __init__(self, part: Condition) -> None:
        self.part = part
        self.has_references = part.has_references

    def keep(self, index: Index, nodes: Collection[int]) -> Collection[int]:
        return nodes if self.has_references else set(nodes).difference(self.part.keep(index, nodes))

    def _bind(self, index: Index, node: int, bindings: Bindings) -> Iterable[Bindings]:
        return [] if self.part.bind(index, node, bindings) else [bindings]


class Related(Condition):
    """Some node in this relation meets `target`. With `via`, also over a chain of such nodes."""

    def __init__(self, relation: Relation, target: Condition, via: Condition | None = None) -> None:
        self.relation = relation if via is None else _chained(relation, via)
        self.target = target
        self.has_captures = target.has_captures
        self.has_references = target.has_references

    def keep(self, index: Index, nodes: Collection[int]) -> Collection[int]:
        relation = self.relation
        reached = set(chain.from_iterable(relation(index, node) for node in nodes))
        targets = set(self.target.keep(index, reached)) if reached else reached
        if not targets or len(nodes) == 1:
            return nodes if targets else ()
        return [node for node in nodes if not targets.isdisjoint(relation(index, node))]

    def _bind(self, index: Index, node: int, bindings: Bindings) -> Iterator[Bindings]:
        for other in self.target.keep(index, set(self.relation(index, node))):
            yield from self.target.bind(index, other, bindings)


def _chained(relation: Relation, via: Condition) -> Relation:
    def chained(index: Index, node: int) -> Iterable[int]:
        reached: set[int] = set()
        links: Collection[int] = (node,)
        while links:
            new = {other for link in links for other in relation(index, link)} - reached
            reached |= new
            links = via.keep(index, new)
        return reached

    return chained
