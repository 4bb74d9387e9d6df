"""Copies of the host's Docs, for components that would overwrite its annotation, such as spaCy's.

A copy has the inner pipeline's vocabulary, and so its word vectors.
"""

from collections.abc import Collection, Sequence

import numpy as np
from spacy.attrs import ENT_IOB, HEAD, LEMMA, MORPH, POS, SENT_START, TAG
from spacy.tokens import Doc
from spacy.vocab import Vocab

from ...tokens.attributes import Column, set_columns, write_heads, write_tagging
from ...tokens.corrections import current_arcs, parsing_again, without_mark
from ...tokens.storage.index import get_index
from ...tokens.storage.keys import find_records, user_data
from ...tokens.words import Words
from ..senter import INSIDE_ENTITY


def copy_tokens(doc: Doc, vocab: Vocab) -> Doc:
    """With the Doc's tokens and sentence boundaries, and its tags for a model that reads those."""
    copy = Doc(
        vocab,
        words=[token.text for token in doc],
        spaces=[bool(token.whitespace_) for token in doc],
        tags=[token.tag_ for token in doc],
    )
    starts, entities = doc.to_array([SENT_START, ENT_IOB]).reshape(-1, 2).view(np.int64).T
    # The copy has no entities, so it is told that no sentence starts inside one.
    starts = np.where((starts == 0) & (entities == INSIDE_ENTITY), -1, starts)
    set_columns(copy, [SENT_START], starts.view(np.uint64))
    return copy


def copy_analysis(
    copies: Sequence[Doc], docs: Sequence[Doc], *, overwrite: bool, leave: Collection[int]
) -> None:
    """`leave` names token attributes that are left to the host's other components."""
    for copy, doc in zip(copies, docs, strict=True):
        _copy_starts(copy, doc)
    source, words = Words(copies), Words(docs)
    with parsing_again(words):
        for copy, doc in zip(copies, docs, strict=True):
            _copy_records(copy, doc)
        if len(words) and HEAD not in leave:
            _copy_heads(copies, words, overwrite)
    columns = {}
    for attribute in (TAG, POS, LEMMA, MORPH):
        if attribute not in leave and source.attribute(attribute).any():
            columns[attribute] = _column(source, attribute)
    write_tagging(words, columns, overwrite=overwrite)


def _copy_records(copy: Doc, doc: Doc) -> None:
    for key in find_records(doc):
        del user_data(doc)[key]
    for key, record in find_records(copy).items():
        # The mark is about the host's tokens, whose heads may stay as they are.
        user_data(doc)[key] = without_mark(record)


def _copy_heads(copies: Sequence[Doc], words: Words, overwrite: bool) -> None:
    """Copy this package's arcs, with the corrections of the model's later components."""
    trees = [current_arcs(copy, entry).tree for copy in copies for entry in get_index(copy).entries]
    heads = [head for tree in trees if tree for head in tree.heads]
    if len(heads) == len(words):
        labels = [label for tree in trees if tree for label in tree.labels]
        names, indices = np.unique(labels, return_inverse=True)
        write_heads(words, np.array(heads), names.tolist(), indices, overwrite=overwrite)


def _column(words: Words, attribute: int) -> Column:
    ids, indices = np.unique(words.attribute(attribute), return_inverse=True)
    strings = words.docs[0].vocab.strings
    return Column([strings[value] for value in ids.tolist()], indices)


def _copy_starts(source: Doc, target: Doc) -> None:
    set_columns(target, [SENT_START], source.to_array([SENT_START]).view(np.uint64))
