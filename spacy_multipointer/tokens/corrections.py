"""A sentence's dependencies as they are now: where this package set the heads, the tokens count."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import accumulate, groupby
from typing import NamedTuple

from spacy.tokens import Doc, Token

from ..errors import MultipointerError
from ..trees import NO_HEAD, ROOT_LABEL, DependencyTree, Word, find_cycle
from ..trees.transforms.punctuation import is_punctuation
from .attributes import UNSPECIFIED
from .storage.index import Entry, get_index
from .storage.keys import find_records, user_data
from .storage.layers import ROOT_RELATION, Record, is_retokenized, word_lengths
from .storage.records import DAMAGE, OWN_HEADS

# A head, counted in the sentence, and the label that a token has for it.
_Arc = tuple[int, str]


class CurrentArcs(NamedTuple):
    tree: DependencyTree | None
    """A corrected arc has the confidence 1, if the others have any."""
    corrected: frozenset[int] = frozenset()
    """The words whose arcs are not the stored ones."""


def current_arcs(doc: Doc, entry: Entry) -> CurrentArcs:
    """Return the entry's dependencies, with the corrections that were made to its tokens."""
    stored = entry.table.dependencies
    if stored is None or OWN_HEADS not in entry.record:
        return CurrentArcs(stored)
    changes = _changed_arcs(doc, entry, stored)
    if not changes:
        return CurrentArcs(stored)
    heads, labels = list(stored.heads), list(stored.labels)
    for word, (head, label) in changes.items():
        # A root that is given a head keeps spaCy's label for roots, which names no relation.
        relation = UNSPECIFIED if label == ROOT_LABEL else label
        heads[word], labels[word] = head, ROOT_RELATION if head == NO_HEAD else relation
    if cycle := find_cycle(heads):
        token = doc[entry.rows[min(cycle)]]
        raise MultipointerError(
            f"token {token.i} ({token.text!r}) is its own ancestor: correct the `head` of one of "
            f"the tokens {sorted(entry.rows[word] for word in cycle)}. A root is its own head."
        )
    confidences = stored.confidences and tuple(
        1.0 if word in changes else value for word, value in enumerate(stored.confidences)
    )
    return CurrentArcs(DependencyTree(tuple(heads), tuple(labels), confidences), frozenset(changes))


def as_token_arcs(arcs: DependencyTree) -> list[_Arc]:
    """Return the arcs as tokens hold them. A second root would split the sentence."""
    root = arcs.heads.index(NO_HEAD)
    found = [
        (root, UNSPECIFIED) if head == NO_HEAD else (head, label or UNSPECIFIED)
        for head, label in zip(arcs.heads, arcs.labels, strict=True)
    ]
    found[root] = NO_HEAD, ROOT_LABEL
    return found


def find_marked(docs: Sequence[Doc]) -> list[tuple[Doc, bool]]:
    """Return the Docs whose heads this package set, each with whether any has been corrected."""
    return [(doc, _is_corrected(doc)) for doc in docs if doc.user_data and _is_marked(doc)]


def has_predicted_heads(doc: Doc) -> bool:
    """Return whether the tokens' heads are all from a parse by this package, and uncorrected."""
    if not (doc.user_data and _is_marked(doc)) or _is_corrected(doc):
        return False
    return all(
        OWN_HEADS in entry.record and "confidences" in entry.record.get("dependencies", ())
        for entry in get_index(doc).entries
    )


def renew_marks(marked: Sequence[tuple[Doc, bool]]) -> None:
    """Decide, after a new parse of the Docs that `find_marked` gave, whether their tokens count.

    They go on counting if the user has corrected any, and wherever the new parse agrees with them.
    Otherwise they would hide that parse, as a treebank's heads would in an evaluation.
    """
    for doc, is_corrected in marked:
        user_data(doc).update({key: without_mark(old) for key, old in find_records(doc).items()})
        for entry in get_index(doc).entries:
            if "dependencies" in entry.record and (is_corrected or not _differs(doc, entry)):
                user_data(doc)[entry.key] = {**entry.record, OWN_HEADS: {}}


def without_mark(record: Record) -> Record:
    """Return the record without its claim that this package set the tokens' heads."""
    return {name: layer for name, layer in record.items() if name != OWN_HEADS}


def _is_marked(doc: Doc) -> bool:
    return any(isinstance(r, dict) and OWN_HEADS in r for r in find_records(doc).values())


def _is_corrected(doc: Doc) -> bool:
    # Parsing again is the remedy for a damaged record.
    with suppress(*DAMAGE):
        own = [entry for entry in get_index(doc).entries if OWN_HEADS in entry.record]
        is_regrouped = any(entry.key not in doc.user_data for entry in own)
        return is_regrouped or any(_differs(doc, entry) for entry in own)
    return False


def _differs(doc: Doc, entry: Entry) -> bool:
    stored = entry.table.dependencies
    try:
        return stored is not None and bool(_changed_arcs(doc, entry, stored))
    except MultipointerError:
        return True


def _changed_arcs(doc: Doc, entry: Entry, stored: DependencyTree) -> dict[int, _Arc]:
    """Return the tokens' arcs that differ from the stored ones. An unset label changes nothing."""
    tokens = [doc[row] for row in entry.rows]
    numbers = {row: word for word, row in enumerate(entry.rows)}
    heads = [_head_word(token, numbers) for token in tokens]
    labels = [token.dep_ for token in tokens]
    if is_retokenized(entry.record, entry.texts):
        for parts in _split_words(entry):
            _label_parts(parts, tokens, heads, labels)
    return {
        word: (head, label)
        for word, (head, label, old) in enumerate(
            zip(heads, labels, as_token_arcs(stored), strict=True)
        )
        if label and (head != old[0] or (label != old[1] and head != NO_HEAD))
    }


def _head_word(token: Token, numbers: dict[int, int]) -> int:
    if (head := numbers.get(token.head.i)) is not None:
        return NO_HEAD if token.head.i == token.i else head
    above = next((above for above in token.ancestors if not above.text.isspace()), None)
    if above is not None and above.i not in numbers:
        raise MultipointerError(
            f"the head of token {token.i} ({token.text!r}) is token {above.i}, in a sentence whose "
            "heads this package did not set. Give it a head in its own sentence."
        )
    return NO_HEAD if above is None else numbers[above.i]


def _split_words(entry: Entry) -> Iterator[list[int]]:
    """Yield the parts of each word that was split after the parse."""
    stored_starts = set(accumulate(entry.record["lengths"], initial=0))
    starts = accumulate(word_lengths(entry.texts)[:-1], initial=0)
    wholes = accumulate(int(start in stored_starts) for start in starts)
    for _, group in groupby(enumerate(wholes), key=lambda pair: pair[1]):
        if len(parts := [word for word, _ in group]) > 1:
            yield parts


def _label_parts(
    parts: list[int], tokens: Sequence[Token], heads: Sequence[int], labels: list[str]
) -> None:
    """Label the parts of a word that `retokenizer.split` was given no labels for.

    spaCy leaves the first part the word's label, and the others those of the tokens that stood in
    their places before.
    """
    doc, shift = tokens[0].doc, len(parts) - 1
    for token in (tokens[part] for part in parts[1:]):
        if token.dep and (token.i + shift >= len(doc) or token.dep != doc[token.i + shift].dep):
            return
    own = labels[parts[0]]
    for part in parts if own else ():
        inner = "punct" if is_punctuation(Word(tokens[part].text)) else UNSPECIFIED
        labels[part] = inner if heads[part] in parts else own
