"""Copies of the host's Docs, for components that would overwrite its annotation, such as spaCy's.

A copy has the inner pipeline's vocabulary, and so its word vectors.
"""

from collections.abc import Collection, Sequence

import numpy as np
from spacy.attrs import DEP, LEMMA, MORPH, POS, SENT_START, TAG
from spacy.tokens import Doc
from spacy.vocab import Vocab

from ..tokens.attributes import Column, set_columns, write_heads, write_tagging
from ..tokens.keys import find_records, user_data
from ..tokens.records import OWN_HEADS, read_layer
from ..tokens.words import Words


def copy_tokens(doc: Doc, vocab: Vocab) -> Doc:
    """With the Doc's tokens and sentence boundaries, and its tags for a model that reads those."""
    copy = Doc(
        vocab,
        words=[token.text for token in doc],
        spaces=[bool(token.whitespace_) for token in doc],
        tags=[token.tag_ for token in doc],
    )
    _copy_starts(doc, copy)
    return copy


def copy_analysis(
    copies: Sequence[Doc],
    docs: Sequence[Doc],
    *,
    overwrite: bool,
    heads: bool,
    leave: Collection[int],
) -> None:
    """`leave` names token attributes that are left to the host's other components."""
    for copy, doc in zip(copies, docs, strict=True):
        _copy_starts(copy, doc)
        earlier = {key: user_data(doc).pop(key) for key in find_records(doc)}
        for key, record in find_records(copy).items():
            # The mark is about the host's tokens, whose heads may stay as they are.
            user_data(doc)[key] = {name: part for name, part in record.items() if name != OWN_HEADS}
            if OWN_HEADS in earlier.get(key, ()):
                user_data(doc)[key][OWN_HEADS] = {}

    source, words = Words(copies), Words(docs)
    if not len(words):
        return
    columns = {}
    for attribute in (TAG, POS, LEMMA, MORPH):
        if attribute not in leave and source.attribute(attribute).any():
            columns[attribute] = _column(source, attribute)
    write_tagging(words, columns, overwrite=overwrite)
    layers = read_layer(source, "dependencies")
    if heads and all(layers):
        found = np.concatenate([layer["heads"] for layer in layers if layer])
        write_heads(words, found, *_column(source, DEP), overwrite=overwrite)


def _column(words: Words, attribute: int) -> Column:
    ids, indices = np.unique(words.attribute(attribute), return_inverse=True)
    strings = words.docs[0].vocab.strings
    return Column([strings[value] for value in ids.tolist()], indices)


def _copy_starts(source: Doc, target: Doc) -> None:
    set_columns(target, [SENT_START], source.to_array([SENT_START]).view(np.uint64))
