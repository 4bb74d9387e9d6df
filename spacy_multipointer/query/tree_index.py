"""A sentence's tree as the tables that patterns look things up in."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

from ..errors import MultipointerError
from ..trees import NO_HEAD, ROOT_LABEL, Node, Sentence, Tree, Word
from ..trees.tags import short_tag
from ..trees.transforms.heads import choose_heads
from .treebank_style import TreebankStyle

MAX_STEPS = 10_000_000
"""For one pattern in one sentence, since each name in it can multiply the matches."""


class SearchLimitError(MultipointerError):
    """A pattern has too many ways to match one sentence."""


class TreeIndex:
    """Look-up tables for one sentence's tree, each built when a pattern first needs it.

    As in a bracketed tree, a word is two nodes: its tag, and below that a leaf with its text. The
    tree's own nodes keep their numbers, a word's number stands for its tag, and the leaves are
    numbered last. A sentence without constituents has its words under a bare root.
    """

    def __init__(self, sentence: Sentence, style: TreebankStyle | None = None) -> None:
        self.sentence = sentence
        self.style = style or TreebankStyle()
        self.words = sentence.words
        self.n_words = n_words = len(sentence.words)
        self.tree = sentence.tree or Tree((*[Node(n_words)] * n_words, Node(-1)), n_words)
        self.first_leaf = len(self.tree.nodes)
        self.nodes = range(self.first_leaf + n_words)
        self.cache: dict[object, Any] = {}
        """What the parts of one pattern have worked out so far."""
        self._n_steps = 0

    def reset(self) -> None:
        """Forget what the last pattern has worked out and spent. The tables stay."""
        self.cache.clear()
        self._n_steps = 0

    def spend(self, n_steps: int) -> None:
        self._n_steps += n_steps
        if self._n_steps > MAX_STEPS:
            raise SearchLimitError(
                f"the search is past the limit of {MAX_STEPS:,} steps in one sentence: "
                "use fewer names (=x) or narrower relations"
            )

    def has_gap(self, node: int) -> bool:
        return self.lasts[node] - self.firsts[node] >= self.lengths[node]

    def gap_length(self, node: int) -> int:
        """Return the number of words in the node's gaps."""
        return self.lasts[node] - self.firsts[node] + 1 - self.lengths[node]

    def head_word(self, node: int) -> Word:
        while node >= self.n_words:
            node = self.head_children[node]
        return self.words[node]

    def tree_node(self, node: int) -> int:
        """The node's number in the tree, where a word's tag and its leaf are one."""
        return node if node < self.first_leaf else node - self.first_leaf

    @cached_property
    def names(self) -> list[str | None]:
        """Each node's tag, label or text."""
        return [
            *[word.tag for word in self.words],
            ROOT_LABEL,
            *[node.label for node in self.tree.nodes[self.n_words + 1 :]],
            *[word.text for word in self.words],
        ]

    @cached_property
    def basic_names(self) -> list[str | None]:
        """The names without a tag's features, or the class in a label such as TüBa's `NX=PER`."""
        names, n_words, first_leaf = self.names, self.n_words, self.first_leaf
        labels = [
            label and (label.partition("=")[0] or label) for label in names[n_words:first_leaf]
        ]
        return [*map(short_tag, names[:n_words]), *labels, *names[first_leaf:]]

    @cached_property
    def head_children(self) -> dict[int, int]:
        """The head of the root and of each phrase."""
        tree = self.tree
        if self.style.keeps_heads and any(node.is_head for node in tree.nodes):
            return {phrase: tree.head_child(phrase) for phrase in (tree.root, *tree.phrases)}
        choices = choose_heads(self.words, tree, self.style.rules)
        return {phrase: child for phrase, child, _ in choices}

    @cached_property
    def parents(self) -> list[int]:
        return [node.parent for node in self.tree.nodes] + list(range(self.n_words))

    @cached_property
    def children(self) -> list[Sequence[int]]:
        """Ordered by their first word."""
        leaves = zip(range(self.first_leaf, len(self.nodes)))
        return [*leaves, *self.tree.children[self.n_words :], *[()] * self.n_words]

    @cached_property
    def firsts(self) -> list[int]:
        """The position of each node's first word."""
        return self._outer_words(range(self.n_words))

    @cached_property
    def lasts(self) -> list[int]:
        return self._outer_words(range(self.n_words - 1, -1, -1))

    @cached_property
    def lengths(self) -> list[int]:
        """The number of words under each node."""
        words = [1] * self.n_words
        lengths = [*words, *[0] * (self.first_leaf - self.n_words), *words]
        for node in (*range(self.n_words), *reversed(self.tree.phrases)):
            lengths[self.parents[node]] += lengths[node]
        return lengths

    @cached_property
    def starting_at(self) -> list[list[int]]:
        """The nodes that start at each position, and none at the one past the end."""
        return self._group(self.firsts)

    @cached_property
    def ending_at(self) -> list[list[int]]:
        """The nodes that end at each position, and none at position -1."""
        return self._group(self.lasts)

    @cached_property
    def governors(self) -> Sequence[int]:
        dependencies = self.sentence.dependencies
        return dependencies.heads if dependencies else [NO_HEAD] * self.n_words

    @cached_property
    def dependents(self) -> list[list[int]]:
        return self._group(self.governors)

    def _outer_words(self, order: range) -> list[int]:
        outer = [*range(self.n_words), *[-1] * (self.first_leaf - self.n_words)]
        outer += range(self.n_words)
        parents = self.parents
        for word in order:
            node = parents[word]
            while node >= 0 and outer[node] < 0:
                outer[node] = word
                node = parents[node]
        return outer

    def _group(self, positions: Sequence[int]) -> list[list[int]]:
        groups: list[list[int]] = [[] for _ in range(self.n_words + 1)]
        for node, position in enumerate(positions):
            groups[position].append(node)
        return groups
