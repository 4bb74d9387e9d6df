"""Learning from the training data how its phrases fit their heads and the dependencies."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from spacy.language import Language
from spacy.training import Example

from ..decoding.agreement.conflicts import TreePairs
from ..decoding.agreement.conventions import EXITS, HEADS, KINDS, Conventions, Costs
from ..tokens.conversion import doc_to_sentences
from ..trees import NO_HEAD, ROOT_LABEL, DependencyTree, Sentence, Tree
from ..trees.transforms.augmented import encode
from ..trees.transforms.punctuation import spells_mark
from .rehearsal import complete

# Where a model gave the dependencies, only the arcs that it is this sure of show a convention.
_SURE = 0.9
_SAMPLE_WORDS = 250_000
_PARTS = "categories", "relations", "tags"


def teach_conventions(nlp: Language, examples: Iterable[Example], *, adapt: bool = False) -> None:
    """Give each constituency parser the conventions of a sample of the training examples' trees.

    The model fills in any dependencies that they lack. With `adapt`, it keeps its own too.
    """
    parsers: list[Any] = [c for _, c in nlp.pipeline if "constituents" in getattr(c, "tasks", ())]
    if not parsers:
        return
    docs = [example.reference for example in examples]
    sample = docs[:: 1 + sum(map(len, docs)) // _SAMPLE_WORDS]
    sentences = [sentence for doc in sample for sentence in doc_to_sentences(doc) if sentence.tree]
    olds = [parser.cfg.pop("conventions", None) for parser in parsers]
    if any("dependencies" in parser.tasks for parser in parsers):
        lacking = [sentence for sentence in sentences if not sentence.dependencies]
        sentences = [sentence for sentence in sentences if sentence.dependencies]
        # The functions that the model fills in show no convention.
        for own, whole in zip(lacking, complete(lacking, nlp), strict=True):
            sentences.append(replace(whole, tree=own.tree))
    for parser, old in zip(parsers, olds, strict=True):
        parser.cfg["conventions"] = learn_conventions(sentences, old if adapt else None)


def learn_conventions(sentences: Sequence[Sentence], old: Conventions | None) -> dict[str, Any]:
    """Return the conventions of the sentences' trees, added to any `old` ones.

    However few the sentences are, what they show counts as much as all that the old ones did.
    """
    parts = {name: Counter[str]((old or {}).get(name, {})) for name in _PARTS}
    counts: Counter[tuple[str, ...]] = Counter()
    n_old = parts["categories"].total()
    for sentence in sentences:
        tree, tags = sentence.tree, [word.tag or word.pos for word in sentence.words]
        assert tree is not None
        heads = [(tree.nodes[own].label, tags[tree.head_words[own]]) for own in tree.phrases]
        counts.update((HEADS, category, tag) for category, tag in heads if tag)
        parts["categories"].update(category for category, _ in heads)
        parts["tags"].update(filter(None, tags))
        parts["relations"].update(
            _relations(sentence.dependencies) if sentence.dependencies else ()
        )
    known = {name: dict(sorted(own.items())) for name, own in parts.items()}
    costs = Costs(known | dict.fromkeys(KINDS, ()), list(known["relations"]), 1)
    # With a cost on each, all configurations are found.
    costs.exits[1:] = costs.arcs[1:] = 1
    for sentence in sentences:
        if sentence.tree and sentence.dependencies:
            counts.update(_configurations(sentence, sentence.tree, sentence.dependencies, costs))
    weight = max(n_old // max(parts["categories"].total() - n_old, 1), 1)
    counts = Counter({key: weight * n for key, n in counts.items()})
    for kind in KINDS:
        counts.update({(kind, *row[:-1]): row[-1] for row in (old or {}).get(kind, ())})
    rows = sorted(counts.items())
    seen = {kind: [[*key[1:], n] for key, n in rows if key[0] == kind] for kind in KINDS}
    return known | seen | _shapes([own.tree for own in sentences if own.tree], old or {})


def _shapes(trees: Sequence[Tree], old: Conventions) -> dict[str, Any]:
    """Return which categories the trees double, and whether their words have functions."""
    doubled = {label for tree in trees for label in _doubled(tree)}
    functions = any(node.function for tree in trees for node in tree.nodes[: tree.n_words])
    return {
        "doubled": sorted(doubled.union(old.get("doubled", ()))),
        "word_functions": functions or old.get("word_functions", bool(old)),
    }


def _doubled(tree: Tree) -> Iterator[str]:
    """Yield the label of each phrase whose parent has the same label and the same words."""
    for phrase in tree.phrases:
        label, parent = tree.nodes[phrase].label, tree.nodes[phrase].parent
        is_only_child = parent != tree.root and tree.yields[parent] == tree.yields[phrase]
        if is_only_child and tree.nodes[parent].label == label:
            yield label


def _relations(dependencies: DependencyTree) -> list[str]:
    arcs = zip(dependencies.heads, dependencies.labels, strict=True)
    return [ROOT_LABEL if head == NO_HEAD else label for head, label in arcs]


def _configurations(
    sentence: Sentence, tree: Tree, dependencies: DependencyTree, costs: Costs
) -> Iterator[tuple[str, ...]]:
    """Yield the kind and the parts of each configuration of phrases and arcs that is sure."""
    n, relations, arcs = tree.n_words, _relations(dependencies), encode(tree)
    marks = np.array([spells_mark(word.text, None) for word in sentence.words])
    numbers = np.array([costs.relations.index(relation) for relation in relations], np.int64)
    pairs = TreePairs(np.array(dependencies.heads, np.int64), numbers, marks, np.ones(n), costs)
    found = pairs.read_trees(list(arcs.heads), list(arcs.labels), [(0, n)])
    confidences = dependencies.confidences or [1] * n
    for kind, phrase, word, other, _ in found.get((0, n), ()):
        if min(confidences[word], confidences[other]) >= _SURE:
            own = [relations[word], relations[other]][: 1 + (kind == EXITS)]
            yield kind, costs.categories[pairs.category(phrase)], *sorted(own)
