"""Reading the given phrases, entities and heads of a Doc."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
from spacy.attrs import DEP, HEAD
from spacy.tokens import Doc, Span

from ...trees import NO_HEAD, ROOT_LABEL
from ...trees.constraints import Bracket, Constraints, is_root_category, is_root_label
from ...trees.given import given_phrase, tree_constraints
from ..corrections import has_predicted_heads
from ..storage.index import get_index
from ..storage.keys import find_records
from ..storage.records import OWN_HEADS

SPANS_KEY = "phrases"


@dataclass(frozen=True)
class Given:
    """What one Doc's parse must keep, before its sentences are known."""

    constraints: Constraints
    """Here a word is known by its token's index in the Doc."""
    entities: Mapping[tuple[int, ...], str] = field(default_factory=dict)
    """The labels of the entities among the phrases, by their words."""
    sentences: Sequence[Bracket] = ()
    """The spans with a root's label, each of which must be a whole sentence."""
    has_token_arcs: bool = False
    """Whether the heads and labels are the tokens', from which spaCy derives sentence starts."""
    sets_heads: bool | None = None
    """Whether the tokens get the parse's heads, unless that is left to `overwrite`."""
    is_from_file: bool = False
    """Whether errors count words from 1, since the user has no Doc with token indices."""


def read_given(doc: Doc, names: Collection[str], categories: Collection[str]) -> Given | None:
    """Return what the Doc has of `heads`, `phrases` and `ents`, or `None` if that is nothing.

    A span's label is read as in brackets, unless it is among the model's `categories`.
    """
    constraints = _stored_phrases(doc) if "phrases" in names else Constraints()
    spans, roots = _read_spans(doc, categories) if "phrases" in names else ([], [])
    phrases = _with_spans(constraints.phrases, spans)
    entities = {_words(span): span.label_ for span in (doc.ents if "ents" in names else ())}
    entities = {words: label for words, label in entities.items() if len(words) > 1}
    phrases = _with_spans(phrases, list(map(Bracket, entities)))
    heads, relations = _token_arcs(doc) if "heads" in names else ({}, {})
    constraints = replace(constraints, phrases=phrases, heads=heads, relations=relations)
    if heads or relations:
        # Complete heads are not written again, so those of white space stay as they are too.
        is_partial = not _has_all_arcs(doc, heads)
        return Given(constraints, entities, roots, has_token_arcs=True, sets_heads=is_partial)
    if phrases or roots or constraints.functions:
        # The heads of an earlier parse would hide those that follow the given phrases.
        return Given(constraints, entities, roots, sets_heads=has_predicted_heads(doc) or None)
    return None


def has_unstored_arcs(doc: Doc) -> bool:
    """Return whether the tokens have heads or labels that are partial, or another parser's."""
    table = doc.to_array([HEAD, DEP]).reshape(-1, 2)
    are_own = all(OWN_HEADS in entry.record for entry in get_index(doc).entries)
    return bool(table.any() and not (are_own and table[:, 1].all()))


def _words(span: Span) -> tuple[int, ...]:
    return tuple(token.i for token in span if not token.text.isspace())


def _read_spans(doc: Doc, categories: Collection[str]) -> tuple[list[Bracket], list[Bracket]]:
    """Return the spans that are phrases, and those that are roots."""
    phrases: list[Bracket] = []
    roots: list[Bracket] = []
    for span in doc.spans.get(SPANS_KEY, ()):
        label, function = span.label_.strip(), None
        if label not in categories:
            # Importing the formats would slow every start.
            from ...treebanks.formats.penn import split_label

            label, function, _ = split_label(label)
        if words := _words(span):
            found = roots if is_root_category(label) else phrases
            found.append(given_phrase(words, label, function))
    return phrases, roots


def _stored_phrases(doc: Doc) -> Constraints:
    """Return the phrases of the stored trees. A parser's give way to the Doc's spans."""
    phrases: list[Bracket] = []
    functions: dict[int, str] = {}
    for entry in get_index(doc).entries if find_records(doc) else ():
        if (tree := entry.table.sentence().tree) is None:
            continue
        if SPANS_KEY in doc.spans and any(node.confidence is not None for node in tree.nodes):
            continue
        own = tree_constraints(tree, entry.rows)
        phrases += own.phrases
        functions |= own.functions
    return Constraints(phrases, functions=functions)


def _with_spans(phrases: Collection[Bracket], spans: list[Bracket]) -> list[Bracket]:
    """Add the spans. One that agrees with a phrase over its words fills in what that left open."""
    chains: dict[tuple[int, ...], list[Bracket]] = {}
    for phrase in phrases:
        chains.setdefault(phrase.words, []).append(phrase)
    for span in spans:
        chain = chains.setdefault(span.words, [])
        for number, (words, label, function) in enumerate(chain):
            if _agree(label, span.label) and _agree(function, span.function):
                chain[number] = Bracket(words, label or span.label, function or span.function)
                break
        else:
            chain.append(span)
    return [phrase for chain in chains.values() for phrase in chain]


def _agree(one: str | None, other: str | None) -> bool:
    return one == other or not (one and other)


def _token_arcs(doc: Doc) -> tuple[dict[int, int], dict[int, str]]:
    """Return the heads and labels that words have. `Token.head` hides a head without a label."""
    table = doc.to_array([HEAD, DEP]).reshape(-1, 2)
    if not table.any():
        return {}, {}
    targets = (np.arange(len(doc)) + table[:, 0].view(np.int64)).tolist()
    labels = {token.i: token.dep_ for token in doc if not token.text.isspace()}
    # Where all words are labelled but none as a root, the roots have some other label.
    are_roots = all(labels.values()) and not any(map(is_root_label, labels.values()))
    heads, relations = {}, {}
    for word, label in labels.items():
        head, passed = targets[word], set()
        # spaCy's parser can make white space a head.
        while head not in labels and head not in passed:
            passed.add(head)
            head = targets[head]
        if head not in labels:
            continue
        if head != word:
            heads[word] = head
        elif is_root_label(label) or (are_roots and table[:, 0].any()):
            heads[word] = NO_HEAD
        # A root that was given a head keeps spaCy's label for roots, which names no relation.
        if label and label != ROOT_LABEL:
            relations[word] = label
    return heads, relations


def _has_all_arcs(doc: Doc, heads: Mapping[int, int]) -> bool:
    return all(
        token.dep
        and (token.i in heads or token.head.i != token.i)
        and (token.dep_ != ROOT_LABEL or token.head.i == token.i)
        for token in doc
        if not token.text.isspace()
    )
