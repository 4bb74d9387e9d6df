"""Edits to the words of a sentence that carry both of its trees along."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from spacy_multipointer.trees import NO_HEAD, DependencyTree, Sentence, Tree
from spacy_multipointer.trees.dependencies import select_arcs

_CLINGS_LEFT = frozenset(",.;:?!)")


def select(sentence: Sentence, positions: Sequence[int]) -> Sentence:
    """Return the sentence of these words in this order. New neighbours get a space between them."""
    words = []
    for own, following in zip(positions, [*positions[1:], None], strict=True):
        word = sentence.words[own]._replace(enhanced=None, misc=None)
        if following != own + 1:
            is_spaced = following is None or sentence.words[following].text not in _CLINGS_LEFT
            word = word._replace(space_after=is_spaced)
        words.append(word)
    tree, arcs = sentence.tree, sentence.dependencies
    return Sentence(
        tuple(words), tree and tree.select_words(positions), arcs and select_arcs(arcs, positions)
    )


def with_word(sentence: Sentence, position: int, **changes: Any) -> Sentence:
    """Return the sentence with other values for some fields of one word."""
    words = list(sentence.words)
    words[position] = words[position]._replace(**changes)
    return replace(sentence, words=tuple(words))


def capitalized(sentence: Sentence) -> Sentence:
    text = sentence.words[0].text
    return with_word(sentence, 0, text=text[0].upper() + text[1:])


def uncapitalized(sentence: Sentence) -> Sentence:
    """Return an English sentence with its first word spelt as it is inside a sentence."""
    word = sentence.words[0]
    if word.text == "I" or word.tag in ("NNP", "NNPS") or word.text[1:] != word.text[1:].lower():
        return sentence
    return with_word(sentence, 0, text=word.text.lower())


def graft(sentence: Sentence, position: int, fragment: Sentence, host: int) -> Sentence:
    """Insert a fragment before the word at `position`. Both must have the same single layer.

    `host` is the phrase that becomes the fragment's parent, or the word that becomes its head.
    """
    n_old, n_new = len(sentence.words), len(fragment.words)
    tree, arcs = None, None
    if sentence.tree and fragment.tree:
        tree = _join_trees(sentence.tree, fragment.tree, host)
    elif sentence.dependencies and fragment.dependencies:
        own, added = sentence.dependencies, fragment.dependencies
        heads = (host if head == NO_HEAD else n_old + head for head in added.heads)
        arcs = DependencyTree((*own.heads, *heads), own.labels + added.labels)
    order = [*range(position), *range(n_old, n_old + n_new), *range(position, n_old)]
    return select(Sentence(sentence.words + fragment.words, tree, arcs), order)


def dependents(arcs: DependencyTree, head: int, *labels: str) -> list[int]:
    """Return the words that depend on `head` by one of the labels."""
    return [n for n, own in enumerate(arcs.heads) if own == head and arcs.labels[n] in labels]


def subtree(arcs: DependencyTree, head: int) -> list[int]:
    """Return a word and all that depends on it, in order."""
    found = [head]
    for word in found:
        found += [n for n, own in enumerate(arcs.heads) if own == word]
    return sorted(found)


def _join_trees(tree: Tree, fragment: Tree, host: int) -> Tree:
    """The fragment's words come last, and what hangs from its root hangs from `host`."""
    n_old, n_new = tree.n_words, fragment.n_words
    own = [n._replace(parent=n.parent + n_new) if n.parent >= 0 else n for n in tree.nodes]
    offset = len(tree.nodes) - 1
    added = [
        node._replace(parent=host + n_new if node.parent == n_new else node.parent + offset)
        for node in fragment.nodes
    ]
    nodes = [*own[:n_old], *added[:n_new], *own[n_old:], *added[n_new + 1 :]]
    return Tree.build(nodes, n_old + n_new)
