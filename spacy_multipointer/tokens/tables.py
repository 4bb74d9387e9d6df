# cython: boundscheck=True
"""A Doc's sentences as columns: the stored trees, with the annotation that the tokens have now."""

import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise
from typing import Any

import numpy as np
from spacy.attrs import HEAD, LEMMA, MORPH, POS, SPACY, TAG
from spacy.tokens import Doc, Token
from spacy.vocab import Vocab

from ..trees import NO_HEAD, DependencyTree, SentenceTable
from .attributes import NO_FEATURES
from .entries import doc_entries
from .index import Entry, Index, get_index
from .keys import find_records
from .layers import ROOT_RELATION, from_record, word_lengths

_FEATURES = re.compile(r"[^=|]+=[^=|]+(\|[^=|]+=[^=|]+)*")
_ATTRIBUTES = [TAG, POS, LEMMA, MORPH, SPACY]
_LABELS: dict[int, str | None] = {}
_MAX_LABELS = 10_000


def doc_to_tables(doc: Doc) -> list[SentenceTable]:
    """See `doc_to_sentences`."""
    if find_records(doc):
        return [entry_to_table(doc, entry) for entry in doc_entries(doc, None)]
    index, tables = get_index(doc), []
    for start, end in pairwise(_bounds_between_trees(doc, index)):
        texts = index.texts[start:end]
        bare = from_record({"lengths": word_lengths(texts)}, texts)
        tables.append(_annotated(bare, doc, index.rows[start:end]))
    return tables


def entry_to_table(doc: Doc, entry: Entry) -> SentenceTable:
    """The tokens must still be the entry's."""
    return _annotated(entry.table, doc, entry.rows)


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


def _annotated(stored: SentenceTable, doc: Doc, rows: list[int]) -> SentenceTable:
    texts, _, stored_pos, _, stored_morphs, _, *others = stored.words
    first, after, vocab = rows[0], rows[-1] + 1, doc.vocab
    values: Any = doc[first:after].to_array(_ATTRIBUTES)  # type: ignore[attr-defined]
    if after - first > len(rows):
        values = values[np.subtract(rows, first)]
    tag_ids, pos_ids, lemma_ids, morph_ids, flags = values.T.tolist()
    strings = vocab.strings
    tags, pos, morphs = [_look_up(ids, strings) for ids in (tag_ids, pos_ids, morph_ids)]
    lemmas = [strings[id] if id else None for id in lemma_ids]
    for word in range(len(rows)):
        pos[word], own = pos[word] or stored_pos[word], stored_morphs[word]
        is_unchanged = own is not None and morphs[word] == as_spacy_morph(vocab, own)
        morphs[word] = own if is_unchanged else in_ud_order(morphs[word])
    spaces = [
        flags[word] == 1 or (rows[word] + 1 < len(doc) and doc[rows[word] + 1].text[0].isspace())
        for word in range(len(rows))
    ]
    return stored._replace(
        words=[texts, tags, pos, lemmas, morphs, spaces, *others],
        dependencies=stored.dependencies or _spacy_dependencies([doc[row] for row in rows]),
    )


def _look_up(ids: list[int], strings: Any) -> list[Any]:
    """Labels are few, and have the same ids in every vocabulary."""
    try:
        return [_LABELS[id] for id in ids]
    except KeyError:
        found = [strings[id] if id else None for id in ids]
        if len(_LABELS) < _MAX_LABELS:
            _LABELS.update(zip(ids, found, strict=True))
        return found


def _bounds_between_trees(doc: Doc, index: Index) -> list[int]:
    """The bounds of spaCy's sentences, less those that an arc between words crosses."""
    rows = np.array(index.rows, np.int64)
    heads = rows + doc.to_array([HEAD]).reshape(-1).view(np.int64)[rows]
    is_word = np.isin(heads, rows)
    ends = np.sort([np.flatnonzero(is_word), np.searchsorted(rows, heads[is_word])], axis=0) + 1
    opened, closed = (np.bincount(side, minlength=len(rows) + 1) for side in ends)
    crossing = np.cumsum(opened - closed)
    return [bound for bound in index.sentence_bounds(doc) if not crossing[bound]]


def _spacy_dependencies(tokens: Sequence[Token]) -> DependencyTree | None:
    """The tokens' own arcs; `None` if one is missing or leads to a word of another sentence."""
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
