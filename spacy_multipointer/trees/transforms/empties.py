"""Sentences without their empty elements."""

from bisect import bisect_left
from dataclasses import replace

from .. import Sentence, Tree
from ..alternatives import for_each_alternative
from ..dependencies import select_arcs


@for_each_alternative
def drop_empty(sentence: Sentence) -> Sentence:
    """Return the sentence without empty elements, phrases of nothing else, and co-indices."""
    if sentence.tree is None:
        return sentence
    tree = _without_coindices(sentence.tree)
    kept = [position for position, word in enumerate(sentence.words) if not word.is_empty]
    if len(kept) == len(sentence.words):
        return replace(sentence, tree=tree)
    return replace(
        sentence,
        words=tuple(sentence.words[position] for position in kept),
        tree=tree.select_words(kept),
        dependencies=sentence.dependencies and select_arcs(sentence.dependencies, kept),
        extra_rows=tuple(
            row._replace(position=bisect_left(kept, row.position)) for row in sentence.extra_rows
        ),
    )


def _without_coindices(tree: Tree) -> Tree:
    if not any(node.coindex for node in tree.nodes):
        return tree
    nodes = tuple(node._replace(coindex=None) if node.coindex else node for node in tree.nodes)
    return replace(tree, nodes=nodes)
