# cython: boundscheck=True
"""Constituent trees as augmented dependencies (Fernández-González and Martins, 2015), and back.

Each child of a phrase but its head gives an arc from the phrase's head word to its own. The label
`NP#2` says that the arc joins an NP, the second phrase built on that head word. A unary chain over
a phrase is one category, outermost first (`S+VP`); a chain directly over a word is kept apart.
The label `ROOT` builds nothing: the dependent becomes a sister of its head word's highest phrase.
"""

import re
from array import array
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import cython

from .. import NO_HEAD, ROOT_LABEL, NodeTable, Tree, find_cycle

_RESERVED = re.compile(r"[\\+#]")
_ESCAPE = re.compile(r"\\(.)", re.DOTALL)
_LINK = re.compile(r"((?:\\.|[^+])*)\+", re.DOTALL)
_ORDERED = re.compile(r"(.*)#([0-9]{1,9})", re.DOTALL)


class AugmentedTree(NamedTuple):
    """Columns with a value for each word. A column that is `None` is unknown."""

    heads: Sequence[int]
    labels: Sequence[str]
    functions: Sequence[str] | None = None
    """The role of the word's highest phrase, or of the word itself if it heads none."""
    head_functions: Sequence[str] | None = None
    """For the chain of phrases that the word's arc joins, the role of each one's head child."""
    confidences: Sequence[float] | None = None
    """The confidence in the phrase that the word's arc joins."""
    unaries: Sequence[str] | None = None
    """The chain of phrases over this word alone; empty if there is none."""
    unary_functions: Sequence[str] | None = None
    """For that chain, the role of each phrase's only child."""
    unary_confidences: Sequence[float] | None = None

    def part(self, start: int, end: int) -> "AugmentedTree":
        """Return one sentence's part of columns that cover a batch."""
        columns: Any = self
        return AugmentedTree(*[column and column[start:end] for column in columns])


def join_chain(names: Iterable[str | None]) -> str:
    return "+".join([_escape(name) if name else "" for name in names])


@lru_cache(maxsize=4096)
def _escape(name: str) -> str:
    return _RESERVED.sub(r"\\\g<0>", name)


@lru_cache(maxsize=4096)
def split_chain(chain: str) -> tuple[str, ...]:
    return tuple(_ESCAPE.sub(r"\1", link) for link in _LINK.findall(chain + "+"))


@lru_cache(maxsize=4096)
def split_label(label: str) -> tuple[str, int | None]:
    """The chain and order of an arc label. The order is `None` if the arc builds no phrase."""
    match = _ORDERED.fullmatch(label)
    if match is None or not any(split_chain(match[1])):
        return label, None
    return match[1], int(match[2])


def joined_category(label: str) -> str:
    """The lowest of an arc label's chain, which is the phrase that the word joins."""
    return split_chain(split_label(label)[0])[-1]


def encode(tree: Tree) -> AugmentedTree:
    """Encode a tree by its head marks. Co-indices and secondary edges are left out."""
    table = tree.table()
    arcs = encode_table(table, 1.0)
    if table.confidences.count(None) == len(table.confidences):
        return arcs._replace(confidences=None, unary_confidences=None)
    return arcs


def decode(arcs: AugmentedTree) -> Tree:
    """Build the tree. Any heads and labels give a well-formed one, with a head in each phrase.

    Only the order of a head word's indices matters. Where labels differ at one index, the leftmost
    dependent's wins. Words without a usable head hang from the root.
    """
    return Tree.from_table(decode_table(arcs))


def encode_table(table: NodeTable, no_confidence: Any) -> AugmentedTree:
    """The phrases may be in any order."""
    root: cython.Py_ssize_t = table.n_words
    names: list[str] = table.labels
    roles: list[Any] = table.functions
    is_head: list[bool] = table.is_head
    n_nodes = len(names)
    parents: cython.longlong[::1] = array("q", table.parents)
    n_children: cython.longlong[::1] = array("q", [0]) * n_nodes
    head_children: cython.longlong[::1] = array("q", [0]) * n_nodes
    for word in range(root):
        node: cython.longlong = word
        while node != root:
            parent = parents[node]
            n_children[parent] += 1
            if n_children[parent] == 1 or (is_head[node] and not is_head[head_children[parent]]):
                head_children[parent] = node
            node = parent if n_children[parent] == 1 else root

    values = [no_confidence if value is None else value for value in table.confidences]
    # For each phrase with several children: its head word, its label, and its chain's roles.
    head_words, arc_labels, arc_roles = [NO_HEAD] * n_nodes, [ROOT_LABEL] * n_nodes, [""] * n_nodes
    joined, functions, unaries, unary_functions = [0] * root, [""] * root, [""] * root, [""] * root
    unary_confidences = [no_confidence] * root
    for word in range(root):
        top: cython.longlong = word
        order = 0
        while True:
            # Each phrase's label and then its head child's role, the outermost first.
            links: tuple[Any, ...] = (names[parents[top]], roles[top]) if order else ()
            lowest = top = parents[top] if order else top
            while parents[top] != root and n_children[parents[top]] == 1:
                links, top = (names[parents[top]], roles[top]) + links, parents[top]  # noqa: RUF005
            if order:
                head_words[lowest] = word
                arc_labels[lowest], arc_roles[lowest] = _join(links, order)
            elif links:
                unaries[word], unary_functions[word] = _join(links, 0)
                unary_confidences[word] = values[top]
            if head_children[parents[top]] != top:
                break
            if parents[top] == root:
                head_words[root] = word
                break
            order += 1
        joined[word], functions[word] = parents[top], roles[top] or ""

    values[root] = no_confidence
    heads = [head_words[phrase] for phrase in joined]
    if root:
        heads[head_words[root]] = NO_HEAD
    return AugmentedTree(
        heads,
        [arc_labels[phrase] for phrase in joined],
        functions,
        [arc_roles[phrase] for phrase in joined],
        [values[phrase] for phrase in joined],
        unaries,
        unary_functions,
        unary_confidences,
    )


def decode_table(arcs: AugmentedTree) -> NodeTable:
    """`decode`, to columns."""
    heads: list[int] = _without_cycles(arcs.heads)
    root = len(heads)
    unknown: Any = (None,) * root
    columns = [unknown if column is None else column for column in arcs]
    _, labels, functions, head_functions, confidences, unaries, unary_functions, unary_values = (
        columns
    )
    # A phrase is made by its first dependent, and known by that word until it has a node.
    table: cython.longlong[::1] = array("q", [-1]) * (6 * root)
    orders, makers, phrases = table[:root], table[root : 2 * root], table[2 * root : 3 * root]
    tops = table[3 * root : 4 * root]
    # The phrases on one head are linked by their order, from `links[root + head]` upward.
    links = table[4 * root :]
    chains: list[Any] = [()] * root
    n_nodes: cython.Py_ssize_t = root + 1
    for word in range(root):
        head: cython.longlong = heads[word]
        chain, order = split_label(labels[word])
        if head < 0 or order is None:
            continue
        orders[word], place = order, root + head
        while links[place] >= 0 and orders[links[place]] < orders[word]:
            place = links[place]
        if links[place] < 0 or orders[links[place]] > orders[word]:
            links[word], links[place] = links[place], word
            chains[word] = _links(chain, head_functions[word])
            n_nodes += len(chains[word])
        makers[word] = links[place]
    own_chains = [_links(unaries[w], unary_functions[w]) if unaries[w] else () for w in range(root)]
    for own in own_chains:
        n_nodes += len(own)

    builder: _Builder = _Builder(root, n_nodes)
    for word in range(root):
        tops[word] = builder.stack(word, own_chains[word], unary_values[word])
        maker = links[root + word]
        while maker >= 0:
            phrases[maker] = builder.n_nodes
            tops[word] = builder.stack(tops[word], chains[maker], confidences[maker])
            maker = links[maker]
    first_root: cython.Py_ssize_t = heads.index(NO_HEAD) if root else 0
    for word in range(root):
        # A word whose arc builds no phrase joins the one that its head does, or else the root.
        head = word
        while head >= 0 and makers[head] < 0:
            head = heads[head]
        parent = root if head < 0 else phrases[makers[head]]
        builder.attach(tops[word], parent, functions[word], word == first_root)
    return builder.table()


@cython.final
@cython.cclass
class _Builder:
    """Nodes that are numbered as they are made, and put in order at the end."""

    root: cython.Py_ssize_t
    n_nodes: cython.Py_ssize_t
    parents: cython.longlong[::1]
    # Each node's number in pre-order, and what `number_nodes` needs to find it.
    numbers: cython.longlong[::1]
    sizes: cython.longlong[::1]
    next_numbers: cython.longlong[::1]
    path: cython.longlong[::1]
    labels: list[str]
    functions: list[Any]
    is_head: list[bool]
    confidences: list[Any]

    def __init__(self, root: cython.Py_ssize_t, size: cython.Py_ssize_t) -> None:
        self.root, self.n_nodes = root, root + 1
        table: cython.longlong[::1] = array("q", [0]) * (5 * size)
        self.parents, self.numbers = table[:size], table[size : 2 * size]
        self.sizes, self.next_numbers = table[2 * size : 3 * size], table[3 * size : 4 * size]
        self.path = table[4 * size :]
        self.labels, self.is_head = [""] * size, [False] * size
        self.functions, self.confidences = [None] * size, [None] * size
        self.parents[root], self.labels[root] = -1, ROOT_LABEL

    @cython.cfunc
    def attach(
        self, node: cython.longlong, parent: cython.longlong, role: Any, is_head: Any
    ) -> cython.void:
        self.parents[node], self.functions[node], self.is_head[node] = parent, role or None, is_head

    @cython.cfunc
    def stack(self, top: cython.longlong, links: Any, confidence: Any) -> cython.longlong:
        """Put a chain of phrases over a node, and return the highest node."""
        for label, role in links:
            self.attach(top, self.n_nodes, role, True)
            top, self.n_nodes = self.n_nodes, self.n_nodes + 1
            self.labels[top], self.confidences[top] = label, confidence
        return top

    @cython.cfunc
    def number_nodes(self) -> cython.void:
        root = self.root
        for phrase in range(root + 1, self.n_nodes):
            node = phrase
            while node != root:
                self.sizes[node] += 1
                node = self.parents[node]
        self.numbers[root], self.next_numbers[root] = root, root + 1
        # Each word numbers the phrases that start with it, from the highest down.
        for word in range(root):
            self.numbers[word], node = word, self.parents[word]
            length: cython.Py_ssize_t = 0
            while not self.numbers[node]:
                self.path[length], node, length = node, self.parents[node], length + 1
            for place in range(length - 1, -1, -1):
                phrase = self.path[place]
                self.numbers[phrase] = self.next_numbers[self.parents[phrase]]
                self.next_numbers[self.parents[phrase]] += self.sizes[phrase]
                self.next_numbers[phrase] = self.numbers[phrase] + 1

    @cython.cfunc
    def table(self) -> Any:
        self.number_nodes()
        parents, labels, is_head = [-1] * self.n_nodes, self.labels[:], self.is_head[:]
        functions, confidences = self.functions[:], self.confidences[:]
        for node in range(self.n_nodes):
            number = self.numbers[node]
            if node != self.root:
                parents[number] = int(self.numbers[self.parents[node]])
            if number != node:
                labels[number], functions[number] = self.labels[node], self.functions[node]
                is_head[number], confidences[number] = self.is_head[node], self.confidences[node]
        return NodeTable(self.root, parents, labels, functions, is_head, confidences)


@lru_cache(maxsize=8192)
def _join(links: Sequence[Any], order: int) -> tuple[str, str]:
    chain, roles = join_chain(links[::2]), links[1::2]
    return f"{chain}#{order}" if order else chain, join_chain(roles) if any(roles) else ""


@lru_cache(maxsize=8192)
def _links(chain: str, roles: str | None) -> list[tuple[str, str | None]]:
    """A chain's categories from the bottom up, each with the role of its head child."""
    labels = [label for label in reversed(split_chain(chain)) if label]
    functions = [*reversed(split_chain(roles or "")), *[None] * len(labels)]
    return list(zip(labels, functions, strict=False))


def _without_cycles(heads: Sequence[int]) -> list[int]:
    n_words = len(heads)
    usable = [head if 0 <= head < n_words else NO_HEAD for head in heads]
    while cycle := find_cycle(usable):
        usable[min(cycle)] = NO_HEAD
    return usable
