# cython: boundscheck=True
"""A constituent tree as columns, which is how parses are read and written without an object a node.

Nodes are numbered as in a `Tree`: the words, then the root, then the phrases.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import cython

from ..errors import MultipointerError


class TreeError(MultipointerError):
    """The nodes do not form a tree. `node` is one of those at fault, where there is one."""

    def __init__(self, message: str, node: int | None = None) -> None:
        super().__init__(message)
        self.node = node


class NodeTable(NamedTuple):
    """A list for each field of a `Node`. The last two may be missing."""

    n_words: int
    parents: list[int]
    labels: list[str]
    functions: list[Any]
    is_head: list[bool]
    confidences: list[Any]
    coindices: list[str | None] | None = None
    morphs: list[str | None] | None = None


def find_children(parents: list[int], n_words: cython.Py_ssize_t) -> list[list[int]]:
    """Each node's, by their leftmost word. Each word climbs until it meets an earlier one."""
    n_nodes = len(parents)
    if n_nodes <= n_words or parents[n_words] != -1:
        raise TreeError("the node after the words must be a root without a parent")
    children: list[list[int]] = [[] for _ in range(n_nodes)]
    for word in range(n_words):
        node: cython.Py_ssize_t = word
        while node != n_words:
            if not n_words <= parents[node] < n_nodes:
                raise TreeError("a node's parent is not a phrase of the tree", node)
            sisters: list[int] = children[parents[node]]
            sisters.append(node)
            if len(sisters) > 1:
                break
            node = parents[node]
    return children


def in_preorder(children: list[list[int]], n_words: cython.Py_ssize_t) -> list[int]:
    """The words, and then the root and the phrases that it reaches, parents first."""
    nodes, pending = list(range(n_words)), [n_words]
    while pending:
        nodes.append(pending.pop())
        below: list[int] = children[nodes[-1]]
        for place in range(len(below) - 1, -1, -1):
            child: cython.Py_ssize_t = below[place]
            if child > n_words:
                pending.append(child)
    return nodes


def find_yields(parents: list[int], n_words: cython.Py_ssize_t) -> list[list[int]]:
    """The positions of the words under each node, ascending."""
    yields: list[list[int]] = [[] for _ in range(len(parents))]
    for word in range(n_words):
        node: cython.Py_ssize_t = word
        while node >= 0:
            words: list[int] = yields[node]
            words.append(word)
            node = parents[node]
    return yields


def find_extents(parents: list[int], n_words: int) -> tuple[tuple[int, ...], ...]:
    """Each node's first word, last word and number of words. Phrases precede their children."""
    n_phrases = len(parents) - n_words
    firsts, lasts = [*range(n_words), *[n_words] * n_phrases], [*range(n_words), *[0] * n_phrases]
    sizes = [1] * n_words + [0] * n_phrases
    for node in [*range(n_words), *range(len(parents) - 1, n_words, -1)]:
        parent: cython.Py_ssize_t = parents[node]
        firsts[parent] = min(firsts[parent], firsts[node])
        lasts[parent] = max(lasts[parent], lasts[node])
        sizes[parent] += sizes[node]
    return tuple(firsts), tuple(lasts), tuple(sizes)


def find_head_words(
    children: Sequence[Sequence[int]], is_head: Sequence[bool], n_words: int
) -> list[int]:
    """Each node's; -1 for a root without words. Phrases must come before their children."""
    heads = list(range(n_words)) + [-1] * (len(children) - n_words)
    for phrase in range(len(children) - 1, n_words - 1, -1):
        for child in children[phrase]:
            if heads[phrase] < 0 or is_head[child]:
                heads[phrase] = heads[child]
            if is_head[child]:
                break
    return heads
