"""Constituent trees as augmented dependencies (Fernández-González and Martins, 2015), and back.

Each child of a phrase but its head gives an arc from the phrase's head word to its own. The label
`NP#2` says that the arc joins an NP, the second phrase built on that head word. A unary chain over
a phrase is one category, outermost first (`S+VP`); a chain directly over a word is kept apart.
The label `ROOT` builds nothing: the dependent becomes a sister of its head word's highest phrase.
"""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple, TypeVar

from .. import NO_HEAD, ROOT_LABEL, Node, Tree, find_cycle

_T = TypeVar("_T")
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


def join_chain(names: Iterable[str | None]) -> str:
    return "+".join(_RESERVED.sub(r"\\\g<0>", name) if name else "" for name in names)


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
    nodes, n_words = tree.nodes, tree.n_words
    heads, labels = [NO_HEAD] * n_words, [ROOT_LABEL] * n_words
    functions, head_functions = [""] * n_words, [""] * n_words
    unaries, unary_functions = [""] * n_words, [""] * n_words
    confidences, unary_confidences = [1.0] * n_words, [1.0] * n_words

    for word in range(n_words):
        top, chain = _climb_unaries(tree, word)
        if len(chain) > 1:
            unaries[word] = join_chain(nodes[node].label for node in chain[:-1])
            unary_functions[word] = _join_functions(tree, chain[1:])
            unary_confidences[word] = _confidence(nodes[top])
        order = 0
        while (phrase := nodes[top].parent) != tree.root and tree.head_child(phrase) == top:
            order += 1
            head_child = top
            top, chain = _climb_unaries(tree, phrase)
            label = f"{join_chain(nodes[node].label for node in chain)}#{order}"
            roles = _join_functions(tree, [*chain[1:], head_child])
            for child in tree.children[phrase]:
                if child != head_child:
                    dependent = tree.head_words[child]
                    heads[dependent], labels[dependent] = word, label
                    head_functions[dependent] = roles
                    confidences[dependent] = _confidence(nodes[phrase])
        functions[word] = nodes[top].function or ""
        if phrase == tree.root and word != tree.head_words[phrase]:
            heads[word] = tree.head_words[phrase]

    has_confidence = any(node.confidence is not None for node in nodes)
    return AugmentedTree(
        heads=heads,
        labels=labels,
        functions=functions,
        head_functions=head_functions,
        confidences=confidences if has_confidence else None,
        unaries=unaries,
        unary_functions=unary_functions,
        unary_confidences=unary_confidences if has_confidence else None,
    )


def decode(arcs: AugmentedTree) -> Tree:
    """Build the tree. Any heads and labels give a well-formed one, with a head in each phrase.

    Only the order of a head word's indices matters. Where labels differ at one index, the leftmost
    dependent's wins. Words without a usable head hang from the root.
    """
    n_words = len(arcs.heads)
    heads = _without_cycles(arcs.heads)
    levels: list[dict[int | None, list[int]]] = [{} for _ in heads]
    for word, head in enumerate(heads):
        if head != NO_HEAD:
            levels[head].setdefault(split_label(arcs.labels[word])[1], []).append(word)

    builder = _Builder(n_words)
    joined = [n_words] * n_words
    tops = list(range(n_words))
    for word in range(n_words):
        if arcs.unaries is not None and arcs.unaries[word]:
            roles, confidence = _at(arcs.unary_functions, word), _at(arcs.unary_confidences, word)
            _, tops[word] = builder.stack(word, arcs.unaries[word], roles, confidence)
        for order in sorted(order for order in levels[word] if order is not None):
            first = levels[word][order][0]
            chain, _ = split_label(arcs.labels[first])
            roles, confidence = _at(arcs.head_functions, first), _at(arcs.confidences, first)
            phrase, tops[word] = builder.stack(tops[word], chain, roles, confidence)
            for dependent in levels[word][order]:
                joined[dependent] = phrase

    roots = [word for word, head in enumerate(heads) if head == NO_HEAD]
    downward = list(roots)
    for word in downward:
        for dependents in levels[word].values():
            downward += dependents
        for dependent in levels[word].get(None, ()):
            joined[dependent] = joined[word]
        builder.attach(tops[word], joined[word], _at(arcs.functions, word), word == roots[0])
    return Tree.build(builder.nodes, n_words)


class _Builder:
    """Nodes that hang from the root until they are attached elsewhere."""

    def __init__(self, n_words: int) -> None:
        self.root = n_words
        self.nodes = [Node(self.root)] * n_words + [Node(-1, ROOT_LABEL)]

    def attach(self, node: int, parent: int, function: str | None, is_head: bool) -> None:
        old = self.nodes[node]
        self.nodes[node] = Node(
            parent, old.label, function or None, is_head, confidence=old.confidence
        )

    def stack(
        self, node: int, chain: str, roles: str | None, confidence: float | None
    ) -> tuple[int, int]:
        """Put a chain of phrases over their head child. Return the lowest and the highest."""
        lowest = len(self.nodes)
        functions = list(split_chain(roles or ""))
        for label in filter(None, reversed(split_chain(chain))):
            self.attach(node, len(self.nodes), functions.pop() if functions else None, True)
            node = len(self.nodes)
            self.nodes.append(Node(self.root, label, confidence=confidence))
        return lowest, node


def _at(column: Sequence[_T] | None, word: int) -> _T | None:
    return None if column is None else column[word]


def _climb_unaries(tree: Tree, node: int) -> tuple[int, list[int]]:
    """The highest phrase with this node's words, and the path from there down to the node."""
    chain = [node]
    while (parent := tree.nodes[node].parent) != tree.root and len(tree.children[parent]) == 1:
        chain.append(node := parent)
    return node, chain[::-1]


def _join_functions(tree: Tree, nodes: Sequence[int]) -> str:
    functions = [tree.nodes[node].function for node in nodes]
    return join_chain(functions) if any(functions) else ""


def _confidence(node: Node) -> float:
    return 1.0 if node.confidence is None else node.confidence


def _without_cycles(heads: Sequence[int]) -> list[int]:
    usable = [head if 0 <= head < len(heads) else NO_HEAD for head in heads]
    while cycle := find_cycle(usable):
        usable[min(cycle)] = NO_HEAD
    return usable
