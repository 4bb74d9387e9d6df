# cython: boundscheck=True
"""A constituent tree as columns, which is how parses are read and written without an object a node.

Nodes are numbered as in a `Tree`: the words, then the root, then the phrases.
"""

from array import array
from collections.abc import Sequence
from typing import Any, NamedTuple

import cython

from ..errors import MultipointerError


class TreeError(MultipointerError):
    """The nodes do not form a tree. `node` is one of those at fault, where there is one."""

    def __init__(self, message: str, node: int | None = None) -> None:
        super().__init__(message)
        self.node = node


class CycleError(TreeError):
    node: int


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
    children: list[list[int]] = [[] for _ in range(len(parents))]
    for word in range(n_words):
        node: cython.Py_ssize_t = word
        while node != n_words:
            sisters: list[int] = children[parents[node]]
            sisters.append(node)
            if len(sisters) > 1:
                break
            node = parents[node]
    return children


def in_preorder(parents: list[int], n_words: cython.Py_ssize_t) -> list[int]:
    """The words, and then the root and the phrases that have words, in the order of a `Tree`."""
    n_nodes = len(parents)
    if n_nodes <= n_words or parents[n_words] != -1:
        raise TreeError("the node after the words must be a root without a parent")
    # Three rows by node: the first and the last of the phrases below it, and its next sister.
    links: cython.longlong[::1] = array("q", [-1]) * (3 * n_nodes)
    lasts, sisters, reached = n_nodes, 2 * n_nodes, []
    node: cython.Py_ssize_t
    parent: cython.Py_ssize_t
    for word in range(n_words):
        node = word
        while node != n_words:
            parent = parents[node]
            if not n_words <= parent < n_nodes:
                raise TreeError("a node's parent is not a phrase of the tree", node)
            last = links[lasts + parent]
            if node > n_words:
                reached.append(node)
                links[sisters + last if last > n_words else parent] = node
            links[lasts + parent] = node if node > n_words else max(last, 0)
            if last >= 0:
                break
            node = parent

    nodes, node = list(range(n_words)), n_words
    while node >= 0:
        nodes.append(node)
        if links[node] >= 0:
            node = links[node]
            continue
        while node != n_words and links[sisters + node] < 0:
            node = parents[node]
        node = links[sisters + node]
    if len(nodes) - n_words <= len(reached):
        raise CycleError(
            "a phrase is its own ancestor", _on_cycle(parents, min(set(reached).difference(nodes)))
        )
    return nodes


def _on_cycle(parents: list[int], node: int) -> int:
    """The node may only hang from the cycle."""
    seen = set()
    while node not in seen:
        seen.add(node)
        node = parents[node]
    return node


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


def find_extents(parents: list[int], n_words: cython.Py_ssize_t) -> list[Sequence[int]]:
    """Each node's first word, last word and number of words. Phrases precede their children."""
    n_nodes = len(parents)
    found = array("q", [0]) * (3 * n_nodes)
    table: cython.longlong[::1] = found
    lasts, sizes = n_nodes, 2 * n_nodes
    for node in range(n_nodes):
        table[node] = min(node, n_words)
        table[lasts + node], table[sizes + node] = node * (node < n_words), node < n_words
    for step in range(n_nodes - 1):
        node = step if step < n_words else n_nodes - 1 - step + n_words
        parent: cython.Py_ssize_t = parents[node]
        table[parent] = min(table[parent], table[node])
        table[lasts + parent] = max(table[lasts + parent], table[lasts + node])
        table[sizes + parent] += table[sizes + node]
    return [found[:lasts], found[lasts:sizes], found[sizes:]]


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
