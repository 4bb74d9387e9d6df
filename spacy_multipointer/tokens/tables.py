# cython: boundscheck=True
"""A Doc's sentences as columns: the stored trees, with the annotation that the tokens have now."""

import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise
from typing import Any

import cython
import numpy as np
from spacy.attrs import DEP, HEAD, LEMMA, MORPH, POS, SPACY, TAG
from spacy.tokens import Doc
from spacy.vocab import Vocab

from ..trees import NO_HEAD, ROOT_LABEL, DependencyTree, SentenceTable
from .attributes import NO_FEATURES
from .corrections import current_arcs
from .storage.entries import doc_entries
from .storage.index import Entry, get_index
from .storage.keys import find_records
from .storage.layers import NEXT_BEST, ROOT_RELATION, from_record, word_lengths

_FEATURES = re.compile(r"[^=|]+=[^=|]+(\|[^=|]+=[^=|]+)*")
_ATTRIBUTES = [TAG, POS, LEMMA, MORPH, SPACY, HEAD, DEP]
_LABELS: dict[int, str | None] = {}
_MAX_LABELS = 10_000


def doc_to_tables(doc: Doc) -> list[SentenceTable]:
    """See `doc_to_sentences`."""
    # A Span's `to_array` is several times slower than the Doc's.
    tokens = doc.to_array(_ATTRIBUTES)
    if find_records(doc):
        return [whole_table(doc, entry, tokens=tokens) for entry in doc_entries(doc, None)]
    index, tables = get_index(doc).words, []
    for start, end in pairwise(index.bounds_between_trees(doc)):
        texts, rows = index.texts[start:end], index.rows[start:end]
        bare = from_record({"lengths": word_lengths(texts)}, texts)
        words = _annotated(bare, doc, rows, _token_values(doc, rows, tokens))
        tables.append(bare._replace(words=words, dependencies=_spacy_dependencies(doc, rows)))
    return tables


def whole_table(
    doc: Doc, entry: Entry, *, dependencies: bool = True, tokens: Any = None
) -> SentenceTable:
    """Return what `entry_to_table` does, and the next best trees."""
    table = entry_to_table(doc, entry, dependencies=dependencies, tokens=tokens)
    if NEXT_BEST not in entry.record:
        return table
    return table._replace(next_best=[other.tree.nodes for other in entry.next_best])


def entry_to_table(
    doc: Doc, entry: Entry, *, dependencies: bool = True, tokens: Any = None
) -> SentenceTable:
    """Return an entry's sentence. `tokens` has the whole Doc's `_ATTRIBUTES`, if they are at hand.

    The Doc's tokens must still be the entry's.
    """
    stored, rows = entry.table, entry.rows
    values, arcs = _token_values(doc, rows, tokens), stored.dependencies
    if not dependencies:
        arcs = None
    elif arcs is None:
        arcs = _spacy_dependencies(doc, rows)
    elif not _have_arcs(doc, rows, values, arcs):
        arcs = current_arcs(doc, entry).tree
    return stored._replace(words=_annotated(stored, doc, rows, values), dependencies=arcs)


def as_spacy_morph(vocab: Vocab, morph: str | None) -> str | None:
    """The features as a token holds them; `None` if they are not of the form `Name=Value|...`."""
    if morph is None or not _FEATURES.fullmatch(morph):
        return None
    return str(vocab.strings[vocab.morphology.add(morph)])


@lru_cache(maxsize=4096)
def in_ud_order(morph: str | None) -> str | None:
    """UD sorts features regardless of case, so `Number` precedes `NumType`. spaCy does not."""
    if not morph or morph == NO_FEATURES:
        return None
    return "|".join(sorted(morph.split("|"), key=str.lower))


def _token_values(doc: Doc, rows: list[int], tokens: Any) -> list[list[int]]:
    """Return a column for each of `_ATTRIBUTES`."""
    first, after = rows[0], rows[-1] + 1
    if tokens is None:
        span: Any = doc[first:after]
        values = span.to_array(_ATTRIBUTES)
    else:
        values = tokens[first:after]
    if after - first > len(rows):
        values = values[np.subtract(rows, first)]
    columns = values.T.tolist()
    columns[-2] = values[:, -2].view(np.int64).tolist()
    return columns


def _have_arcs(doc: Doc, rows: list[int], values: list[list[int]], arcs: DependencyTree) -> bool:
    """Whether the tokens have just these arcs, which is much quicker to see than what differs."""
    steps, labels = values[-2], _look_up(values[-1], doc.vocab.strings)
    heads, stored_labels = arcs.heads, arcs.labels
    for word in range(len(rows)):
        if (head := heads[word]) == NO_HEAD:
            if steps[word] or labels[word] != ROOT_LABEL:
                return False
        elif steps[word] != rows[head] - rows[word] or labels[word] != stored_labels[word]:
            return False
    return True


def _annotated(
    stored: SentenceTable, doc: Doc, rows: list[int], values: list[list[int]]
) -> list[Sequence[Any]]:
    """Return the columns of the words."""
    texts, _, stored_pos, _, stored_morphs, _, *others = stored.words
    tag_ids, pos_ids, lemma_ids, morph_ids, flags = values[:-2]
    vocab = doc.vocab
    strings = vocab.strings
    tags, pos = _look_up(tag_ids, strings), _look_up(pos_ids, strings)
    morphs = _look_up(morph_ids, strings)
    lemmas = [strings[id] if id else None for id in lemma_ids]
    for word in range(len(rows)):
        pos[word], own = pos[word] or stored_pos[word], stored_morphs[word]
        is_unchanged = own is not None and morphs[word] == as_spacy_morph(vocab, own)
        morphs[word] = own if is_unchanged else in_ud_order(morphs[word])
    spaces = [flag == 1 for flag in flags]
    for word in range(len(rows)):
        if not spaces[word] and (after := rows[word] + 1) < len(doc):
            is_word = word + 1 < len(rows) and rows[word + 1] == after
            spaces[word] = (texts[word + 1] if is_word else doc[after].text)[0].isspace()
    return [texts, tags, pos, lemmas, morphs, spaces, *others]


@cython.cfunc
def _look_up(ids: list[int], strings: Any) -> list[Any]:
    """Labels are few, and have the same ids in every vocabulary."""
    known: dict[int, str | None] = _LABELS
    try:
        return [known[id] for id in ids]
    except KeyError:
        found = [strings[id] if id else None for id in ids]
        if len(_LABELS) < _MAX_LABELS:
            _LABELS.update(zip(ids, found, strict=True))
        return found


def _spacy_dependencies(doc: Doc, rows: list[int]) -> DependencyTree | None:
    """The tokens' own arcs; `None` if one is missing or leads to a word of another sentence."""
    tokens = [doc[row] for row in rows]
    if not all(token.dep for token in tokens):
        return None
    numbers = {token.i: word for word, token in enumerate(tokens)}
    heads, labels = [], []
    for token in tokens:
        # spaCy's parser can make white space a head.
        head = next((above for above in token.ancestors if not above.text.isspace()), None)
        if head is not None and head.i not in numbers:
            return None
        heads.append(NO_HEAD if head is None else numbers[head.i])
        labels.append(ROOT_RELATION if head is None else token.dep_)
    return DependencyTree(tuple(heads), tuple(labels))
