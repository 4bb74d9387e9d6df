"""The continuous canonical arrangement of a tree's words, and back.

It is the order of the leaves once each node's children are sorted by their leftmost word, so no
phrase has a gap in it. *Positions* give each word, in sentence order, its place there, from 0.
"""

from collections.abc import Sequence
from dataclasses import replace

from ...errors import MultipointerError
from .. import Node, Sentence, Tree
from ..dependencies import select_arcs

_WRAPPER = "ROOTSPAN"


def canonical_positions(tree: Tree) -> list[int]:
    leaves, pending = [], [tree.root]
    while pending:
        node = pending.pop()
        if node < tree.n_words:
            leaves.append(node)
        pending += tree.children[node][::-1]
    return invert(leaves)


def invert(permutation: Sequence[int]) -> list[int]:
    """Turn each word's place into each place's word, or the other way round."""
    return sorted(range(len(permutation)), key=permutation.__getitem__)


def arrange(sentence: Sentence, positions: Sequence[int]) -> Sentence:
    """Move each word to its position. Both trees go with the words.

    CoNLL-U's extra rows and enhanced dependencies stay as they are, for `restore`.
    """
    _check(sentence, positions)
    return _permute(sentence, invert(positions))


def restore(sentence: Sentence, positions: Sequence[int]) -> Sentence:
    """Undo `arrange` with the same positions."""
    _check(sentence, positions)
    return _permute(sentence, positions)


def flat_tree(n_words: int) -> Tree:
    """Return a flat tree over the words, for parsers that read their input from trees."""
    return Tree((*[Node(n_words)] * n_words, Node(-1, "TOP")), n_words)


def wrap(tree: Tree) -> Tree:
    """Put the root's children in one phrase, for parsers that take a single child for granted."""
    wrapper = len(tree.nodes)
    nodes = [n._replace(parent=wrapper) if n.parent == tree.root else n for n in tree.nodes]
    return Tree.build([*nodes, Node(tree.root, _WRAPPER)], tree.n_words, tree.secondary_edges)


def unwrap(tree: Tree) -> Tree:
    """Take out those phrases, wherever a parser has put them."""
    parents = {-1: -1}
    for phrase in (tree.root, *tree.phrases):
        node = tree.nodes[phrase]
        parents[phrase] = parents[node.parent] if node.label == _WRAPPER else phrase
    if all(old == new for old, new in parents.items()):
        return tree
    nodes = [node._replace(parent=parents[node.parent]) for node in tree.nodes]
    return Tree.build(nodes, tree.n_words, tree.secondary_edges)


def _check(sentence: Sentence, positions: Sequence[int]) -> None:
    if sorted(positions) != list(range(n_words := len(sentence.words))):
        raise MultipointerError(
            f"the positions of {n_words} words must be the numbers below {n_words}, each once"
        )


def _permute(sentence: Sentence, sources: Sequence[int]) -> Sentence:
    return replace(
        sentence,
        words=tuple(sentence.words[word] for word in sources),
        tree=sentence.tree and sentence.tree.select_words(sources),
        dependencies=sentence.dependencies and select_arcs(sentence.dependencies, sources),
    )
