"""The references' annotation, lined up with the words of the Docs that are predicted."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any

import numpy as np
from spacy.attrs import DEP, HEAD, LEMMA, MORPH, POS, SENT_START
from spacy.parts_of_speech import IDS as UNIVERSAL_TAGS
from spacy.training import Example

from ..decoding.arrays import Flags, Ints
from ..errors import MultipointerError
from ..tokens.attributes import NO_FEATURES, set_columns
from ..tokens.storage.layers import tree_arcs
from ..tokens.storage.records import UNKNOWN, read_layer
from ..tokens.words import Words
from ..trees import NO_HEAD, ROOT_LABEL, Tree
from ..trees.transforms.augmented import decode
from ..trees.transforms.retokenize import without_space
from .references import reference_words

_INFLECTED = [int(UNIVERSAL_TAGS[name]) for name in ("AUX", "NOUN", "PRON", "PROPN", "VERB")]


class Gold:
    """A batch's words, each matched with the reference's word over the same characters.

    A word without a match has no known annotation, and adds nothing to a loss.
    """

    def __init__(self, words: Words, examples: Sequence[Example]) -> None:
        self.words = words
        self.reference = reference_words(examples)
        self.matches = _match(words, self.reference)
        """For each word, the number of the reference's word that it matches, or -1."""
        self.unknown: dict[str, list[Any]] = {}
        """Each column's labels that `number` did not find."""
        self.lacks_labels = False
        """Whether the targets will change when those labels are added, and must not be cached."""

    def number(self, values: Sequence[str | None], labels: Sequence[str], column: str) -> list[int]:
        """Return each value's index in `labels`, or -1, and note the values that are missing."""
        ids: dict[str | None, int] = {label: index for index, label in enumerate(labels)}
        self.unknown[column] = list(set(values).difference(ids, [None]))
        return [ids.get(value, -1) for value in values]

    def label_ids(self, values: Sequence[str | None], labels: Sequence[str], column: str) -> Ints:
        """Return each word's index in `labels`, given the values of the reference's words."""
        return np.array([*self.number(values, labels, column), -1])[self.matches]

    def heads(self, heads: Ints) -> Ints:
        """Return each word's head, given those of the reference's words.

        Heads are counted over the whole batch. One that has no match, or lies outside the word's
        part of its sentence, is `UNKNOWN`.
        """
        matched = np.flatnonzero(self.matches >= 0)
        # The last two places are those that UNKNOWN and the root index.
        words = np.append(np.full(len(self.reference) + 1, UNKNOWN), -1)
        words[self.matches[matched]] = matched
        found = words[np.append(heads, UNKNOWN)[self.matches]]
        firsts = self.words.part_firsts
        return np.where((found >= 0) & (firsts[found.clip(0)] != firsts), UNKNOWN, found)


def token_strings(words: Words, attribute: int) -> list[str | None]:
    """Return each word's value of a token attribute, or `None` where it is unset."""
    return [text or None for text in words.strings(attribute)]


def token_heads(words: Words) -> Ints:
    """Return the heads that the tokens hold, counted over the batch's words."""
    numbers = np.full(words.doc_rows[-1], UNKNOWN)
    numbers[words.rows] = np.arange(len(words))
    steps = words.attribute(HEAD).astype(np.int64)
    heads = np.where(steps == 0, -1, numbers[words.rows + steps])
    return np.where(words.attribute(DEP) == 0, UNKNOWN, heads)


def dependency_labels(words: Words) -> list[str | None]:
    pairs = zip(token_strings(words, DEP), (token_heads(words) == NO_HEAD).tolist(), strict=True)
    return [ROOT_LABEL if is_root else label for label, is_root in pairs]


def token_features(words: Words) -> list[str | None]:
    """Return each word's bundle of features, or `None` where it is unknown.

    CoNLL-U writes `_` both for a word without features and in a treebank without any, and the
    token's features are then unset. They count as empty if the word has a universal tag, and its
    sentence either has features or has no word that would be expected to have them.
    """
    if not len(words):
        return []

    def in_sentence(flags: Flags) -> Flags:
        return np.logical_or.reduceat(flags, words.bounds[:-1]).repeat(np.diff(words.bounds))

    morphs, tags, lemmas = words.attributes([MORPH, POS, LEMMA]).T
    is_annotated = in_sentence(morphs != 0) | ~in_sentence(np.isin(tags, _INFLECTED))
    # A piece that retokenizing cut off a word has its tags, but neither its lemma nor its features.
    is_piece = (lemmas == 0) & in_sentence(lemmas != 0)
    is_empty = (tags != 0) & is_annotated & ~is_piece
    pairs = zip(words.strings(MORPH), is_empty.tolist(), strict=True)
    return [bundle or (NO_FEATURES if empty else None) for bundle, empty in pairs]


def stored_trees(words: Words) -> list[Tree | None]:
    """Return each sentence's constituent tree, or `None` if it has none."""
    layers = zip(read_layer(words, "constituents"), read_layer(words, "unaries"), strict=True)
    return [
        decode(tree_arcs({"constituents": arcs, "unaries": unaries or {}})) if arcs else None
        for arcs, unaries in layers
    ]


def part_trees(gold: Gold) -> Iterator[tuple[int, Tree]]:
    """Yield the first word and the gold tree of each sentence, or each part of an over-long one.

    A part is left out unless all its words match words of one reference sentence.
    """
    trees, bounds = stored_trees(gold.reference), gold.reference.bounds
    for start, end in pairwise(gold.words.part_bounds.tolist()):
        matches = gold.matches[start:end]
        first, last = np.searchsorted(bounds, matches[[0, -1]], side="right") - 1
        tree = trees[first] if matches.min() >= 0 and first == last else None
        if tree is not None and tree.n_words > end - start:
            tree = tree.select_words((matches - bounds[first]).tolist())
        if tree is not None:
            yield start, tree


def give_sentence_starts(examples: Sequence[Example]) -> None:
    """Copy the references' sentence starts to Docs that have none, as those of spaCy's reader."""
    for example in examples:
        doc = example.predicted
        if len(doc) and not doc.has_annotation(SENT_START):
            words, reference = Words([doc]), Words([example.reference])
            edges = _character_edges(reference)[reference.bounds[:-1]]
            is_start = np.isin(_character_edges(words)[:-1], edges)
            starts = np.full(len(doc), -1)
            starts[words.rows[is_start][1:]] = starts[0] = 1
            set_columns(doc, [SENT_START], starts.view(np.uint64))


def _match(words: Words, reference: Words) -> Ints:
    if np.array_equal(words.orths, reference.orths):
        return np.arange(len(words))
    edges, gold_edges = _character_edges(words), _character_edges(reference)
    doc_ends = edges[np.searchsorted(words.rows, words.doc_rows[1:])]
    gold_ends = gold_edges[np.searchsorted(reference.rows, reference.doc_rows[1:])]
    if len(unequal := np.flatnonzero(doc_ends != gold_ends)):
        raise MultipointerError(
            f"The example that starts {reference.docs[unequal[0]].text[:60]!r} has another text "
            "than its reference. The two may differ in tokens and white space only."
        )
    found = np.searchsorted(gold_edges, edges[:-1]).clip(0, len(reference) - 1)
    same = (gold_edges[found] == edges[:-1]) & (gold_edges[found + 1] == edges[1:])
    return np.where(same, found, -1)


def _character_edges(words: Words) -> Ints:
    """Return where each word starts and the last one ends, not counting white space."""
    return np.cumsum([0, *(len(without_space(text)) for text in words.texts)])
