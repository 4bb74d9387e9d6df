"""A compiled pattern, and its matches in a sentence."""

from typing import NamedTuple

from ..trees import Sentence
from .index import Index
from .parser import Parser


class Match(NamedTuple):
    """Nodes have their numbers in the sentence's tree, so a word has its position."""

    node: int
    captures: dict[str, int]


class Pattern:
    """A Tregex-style pattern. A fault in `text` raises `PatternError`."""

    def __init__(self, text: str) -> None:
        parser = Parser(text)
        self.text = text
        self._condition = parser.pattern()
        self.names = tuple(parser.names)
        self.uses_heads = parser.nodes.uses_heads

    def __reduce__(self) -> tuple[type["Pattern"], tuple[str]]:
        return Pattern, (self.text,)

    def find(self, sentence: Sentence) -> list[Match]:
        """A match for each node and each distinct choice of its captures.

        They are ordered by their first word, and a phrase comes before what it holds.
        """
        if not sentence.words:
            return []
        index, condition = Index(sentence), self._condition
        nodes = condition.keep(index, index.nodes)
        if not nodes:
            return []
        own = index.tree_node
        found: set[tuple[int, tuple[tuple[str, int], ...]]]
        if condition.has_captures or condition.has_references:
            found = {
                (own(node), tuple((name, own(other)) for name, other in bindings))
                for node in nodes
                for bindings in condition.bind(index, node, ())
            }
        else:
            found = {(own(node), ()) for node in nodes}

        def place(node: int) -> tuple[int, bool, int]:
            return index.firsts[node], node < index.n_words, node

        ordered = list(found)
        if len(ordered) > 1:
            ordered.sort(key=lambda m: (place(m[0]), [(place(n), name) for name, n in m[1]]))
        return [Match(node, dict(captures)) for node, captures in ordered]
