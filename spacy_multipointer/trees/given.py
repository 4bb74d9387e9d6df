"""Constraints from a treebank's annotation, in the form that the parser takes them."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from .constituents import Tree
from .constraints import Bracket, Constraints, is_root_category, is_root_label
from .dependencies import NO_HEAD
from .sentence import PartialArc

# Treebank formats need a label for each phrase and arc, so these stand for an open one.
_OPEN_LABELS = ("", "_", "?")


def given_phrase(words: tuple[int, ...], label: str, function: str | None) -> Bracket:
    """Return a phrase, whose label is empty if it is one that stands for an open label."""
    return Bracket(words, "" if label in _OPEN_LABELS else label, function)


def tree_constraints(tree: Tree, positions: Sequence[int] | None = None) -> Constraints:
    """Return a tree's phrases and functions, with each word at its place in `positions`."""
    places = positions or range(tree.n_words)
    phrases = [
        given_phrase(tuple(places[word] for word in tree.yields[phrase]), node.label, node.function)
        for phrase, node in zip(tree.phrases, tree.nodes[tree.root + 1 :], strict=True)
        if not (is_root_category(node.label) and len(tree.yields[phrase]) == tree.n_words)
    ]
    leaves = zip(places, tree.nodes, strict=False)
    return Constraints(phrases, functions={w: node.function for w, node in leaves if node.function})


def arc_constraints(arcs: Iterable[PartialArc]) -> Constraints:
    """Return the heads and labels that a sentence's words have."""
    heads, relations = {}, {}
    for word, (head, label) in enumerate(arcs):
        if head is not None:
            heads[word] = head
        if label not in _OPEN_LABELS:
            relations[word] = label
    return Constraints(heads=heads, relations=relations)


def with_explicit_root(constraints: Constraints, n_words: int) -> Constraints:
    """Give `NO_HEAD` to a word that must be the root, and take away its label.

    That is a word without a head that has the label `root`, or that is the only one without a head.
    """
    heads, relations = dict(constraints.heads), constraints.relations
    for word, label in relations.items():
        if is_root_label(label):
            heads.setdefault(word, NO_HEAD)
    if len(heads) == n_words - 1 and NO_HEAD not in heads.values() and (heads or relations):
        heads = dict.fromkeys(range(n_words), NO_HEAD) | heads
    relations = {word: label for word, label in relations.items() if heads.get(word) != NO_HEAD}
    return replace(constraints, heads=heads, relations=relations)


def has_phrases(tree: Tree, constraints: Constraints) -> bool:
    """Return whether the tree has the given phrases and functions."""
    found: dict[tuple[int, ...], list[int]] = {}
    for phrase in tree.phrases:
        found.setdefault(tree.yields[phrase], []).append(phrase)
    # A chain's phrases must come in their order, so each search goes on from the last.
    chains = {words: map(tree.nodes.__getitem__, chain) for words, chain in found.items()}
    return all(
        any(
            label in ("", node.label) and function in (None, node.function or "")
            for node in chains.get(words, ())
        )
        for words, label, function in constraints.phrases
    ) and all((tree.nodes[w].function or "") == f for w, f in constraints.functions.items())
