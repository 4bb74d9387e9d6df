"""Parsing a sentence again around the parts that a user has fixed."""

from collections import Counter
from collections.abc import Callable, Collection, Sequence
from dataclasses import replace

from ..errors import MultipointerError
from ..trees import NO_HEAD, DependencyTree, Sentence, Tree, Word
from ..trees.constraints import Bracket, Constraints
from .edits import WORD_FIELDS, Correction, brackets, intruders, remove_phrase, renumbered

Parse = Callable[[Sequence[Word], Constraints], Sentence]

_MAX_ATTEMPTS = 8


def parse_around(correction: Correction, parse: Parse) -> Correction:
    """Return the correction with all but its fixed parts parsed again, or raise an error.

    The sentence keeps to the layers that it has.
    """
    words = [
        Word(word.text, space_after=word.space_after)._replace(
            **{f: getattr(word, f) for f in WORD_FIELDS if (f, number) in correction.fixed}
        )
        for number, word in enumerate(correction.sentence.words)
    ]
    absent = set(correction.absent)
    for _ in range(_MAX_ATTEMPTS):
        if (result := _adopt(correction, parse(words, as_constraints(correction, absent)))) is None:
            break
        # Constraints cannot say that one node is directly under another, so the phrases that come
        # between the two are ruled out as they turn up.
        if not (found := {b for n in result.marked("parent") for b in intruders(result, n)}):
            return _without_new_repeats(result, correction)
        if found <= absent:
            break
        absent |= found
    raise MultipointerError("the parser found no trees with all that is fixed")


def as_constraints(correction: Correction, absent: Collection[Bracket]) -> Constraints:
    """Return what is fixed in the sentence's trees."""
    tree, arcs = correction.sentence.tree, correction.sentence.dependencies
    constraints = Constraints(absent_phrases=sorted(absent))
    if tree:
        functions = {n: tree.nodes[n].function or "" for n in correction.marked("function")}
        phrases = [
            Bracket(tree.yields[phrase], tree.nodes[phrase].label, functions.get(phrase))
            for phrase in correction.marked("label")
        ]
        of_words = {node: function for node, function in functions.items() if node < tree.root}
        constraints = replace(constraints, phrases=phrases, functions=of_words)
    if arcs:
        heads = {word: arcs.heads[word] for word in correction.marked("head")}
        relations = {
            word: arcs.labels[word]
            for word in correction.marked("relation")
            if arcs.heads[word] != NO_HEAD
        }
        constraints = replace(constraints, heads=heads, relations=relations)
    return constraints


def _adopt(correction: Correction, parsed: Sentence) -> Correction | None:
    """Return the correction with the parse's annotation, or `None` if that breaks a constraint."""
    own, fixed = correction.sentence, correction.fixed
    tree, arcs = own.tree, own.dependencies
    if tree and parsed.tree:
        numbers = _find_nodes(correction.marked("label"), tree, parsed.tree)
        if numbers is None or not correction.absent.isdisjoint(brackets(parsed.tree)):
            return None
        nodes = list(parsed.tree.nodes)
        for node in correction.marked("function"):
            new = numbers[node]
            nodes[new] = nodes[new]._replace(function=tree.nodes[node].function)
        tree, fixed = replace(parsed.tree, nodes=tuple(nodes)), renumbered(fixed, numbers)
    if arcs and parsed.dependencies:
        heads = parsed.dependencies.heads
        if any(heads[word] != arcs.heads[word] for word in correction.marked("head")):
            return None
        arcs = _with_relations(parsed.dependencies, arcs, correction.marked("relation"))
    sentence = replace(own, words=_with_tags(correction, parsed), tree=tree, dependencies=arcs)
    return replace(correction, sentence=sentence, fixed=fixed)


def _without_new_repeats(parsed: Correction, edited: Correction) -> Correction:
    """Remove phrases that repeat another's words and label more often than the user left them.

    No constraint can rule out one of two equal phrases, so the user could never be rid of it.
    """
    found = _labelled(parsed.sentence.tree)
    counts, allowed = Counter(found.values()), Counter(_labelled(edited.sentence.tree).values())
    for phrase, bracket in reversed(found.items()):
        if counts[bracket] > max(1, allowed[bracket]) and ("label", phrase) not in parsed.fixed:
            return _without_new_repeats(remove_phrase(parsed, phrase), edited)
    return parsed


def _labelled(tree: Tree | None) -> dict[int, Bracket]:
    return {p: Bracket(tree.yields[p], tree.nodes[p].label) for p in tree.phrases} if tree else {}


def _find_nodes(phrases: Sequence[int], old: Tree, new: Tree) -> dict[int, int] | None:
    """Return the new numbers of the words and of these phrases, or `None` if one is missing."""
    numbers = {word: word for word in range(old.n_words)}
    # Phrases over the same words keep their order, from the outermost.
    latest: dict[tuple[int, ...], int] = {}
    for phrase in phrases:
        words, label = old.yields[phrase], old.nodes[phrase].label
        below = range(latest.get(words, new.root) + 1, len(new.nodes))
        found = (p for p in below if new.yields[p] == words and new.nodes[p].label == label)
        if (number := next(found, None)) is None:
            return None
        numbers[phrase] = latest[words] = number
    return numbers


def _with_relations(
    parsed: DependencyTree, own: DependencyTree, fixed: Collection[int]
) -> DependencyTree:
    """Keep the fixed relations, and the corpus's own name for the root."""
    root = own.labels[own.heads.index(NO_HEAD)]
    labels = (
        own.labels[word] if word in fixed else root if head == NO_HEAD else label
        for word, (head, label) in enumerate(zip(parsed.heads, parsed.labels, strict=True))
    )
    return replace(parsed, labels=tuple(labels))


def _with_tags(correction: Correction, parsed: Sentence) -> tuple[Word, ...]:
    """Give the words the parse's tags and the like, in the fields that both sentences use."""
    words = correction.sentence.words
    fields = [
        field
        for field in WORD_FIELDS
        if any(getattr(word, field) for word in parsed.words)
        and any(
            getattr(w, field) and (field, n) not in correction.fixed for n, w in enumerate(words)
        )
    ]
    return tuple(
        word._replace(**{f: getattr(new, f) for f in fields if (f, number) not in correction.fixed})
        for number, (word, new) in enumerate(zip(words, parsed.words, strict=True))
    )
