"""A compiled pattern, and its matches in a sentence."""

from collections.abc import Collection, Iterator, Mapping
from typing import NamedTuple

from ..trees import Sentence
from .conditions import Bindings
from .parser import Parser
from .tree_index import TreeIndex


class Match(NamedTuple):
    """Nodes have their numbers in the sentence's tree, so a word has its position."""

    node: int
    captures: dict[str, int]


class Matches:
    """A sentence's matches, which are put in order only if they are iterated.

    They are ordered by their first word, and a phrase comes before what it holds.
    """

    def __init__(self, index: TreeIndex, found: Mapping[int, Collection[Bindings]]) -> None:
        self.index, self._found = index, found

    def __len__(self) -> int:
        return sum(map(len, self._found.values()))

    def __iter__(self) -> Iterator[Match]:
        for node in self.nodes:
            ways = self._found[node]
            if len(ways) > 1:
                pairs = sorted(set().union(*ways), key=lambda p: (self._place(p[1]), p[0]))
                rank = {pair: number for number, pair in enumerate(pairs)}.__getitem__
                ways = sorted(ways, key=lambda bindings: tuple(map(rank, bindings)))
            for bindings in ways:
                yield Match(node, dict(bindings))

    @property
    def nodes(self) -> list[int]:
        """Each matched node, once."""
        return sorted(self._found, key=self._place) if len(self._found) > 1 else [*self._found]

    def _place(self, node: int) -> tuple[int, bool, int]:
        return self.index.firsts[node], node < self.index.n_words, node


class Pattern:
    """A Tregex-style pattern. A fault in `text` raises `PatternError`."""

    def __init__(self, text: str) -> None:
        parser = Parser(text)
        self.text = text
        self._condition = parser.pattern()
        self.names = tuple(parser.names)
        self.uses_heads = parser.nodes.uses_heads
        self.uses_gaps = parser.nodes.uses_gaps
        self.terms = parser.nodes.terms
        self.layers = parser.nodes.layers

    def __reduce__(self) -> tuple[type["Pattern"], tuple[str]]:
        return Pattern, (self.text,)

    def find(self, sentence: Sentence) -> list[Match]:
        """A match for each node and each distinct choice of its captures."""
        return list(self.match(TreeIndex(sentence)))

    def match(self, index: TreeIndex) -> Matches:
        condition, own = self._condition, index.tree_node
        index.reset()
        nodes = condition.keep(index, index.nodes) if index.n_words else ()
        if not (nodes and (condition.has_captures or condition.has_references)):
            return Matches(index, dict.fromkeys(map(own, nodes), ((),)))
        found: dict[int, Collection[Bindings]] = {}
        for node in set(nodes):
            if ways := condition.bind(index, node, ()):
                ways = _as_reported(index, ways)
                found[own(node)] = {*found[own(node)], *ways} if own(node) in found else ways
        index.reset()
        return Matches(index, found)


def _as_reported(index: TreeIndex, ways: Collection[Bindings]) -> Collection[Bindings]:
    """Drop the variables, and make one capture of a word's tag and its leaf."""
    pairs = set().union(*ways)
    own = {pair: (pair[0], index.tree_node(pair[1])) for pair in pairs if pair[0][0] != "%"}
    if all(own.get(pair) == pair for pair in pairs):
        return ways
    index.spend(4 * len(ways))
    return tuple({tuple(own[pair] for pair in bindings if pair in own) for bindings in ways})
