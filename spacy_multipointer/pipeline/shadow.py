"""Running components that are no guests, such as spaCy's own, on a stand-in for the host's Doc.

The stand-in has the inner pipeline's vocabulary, and so its word vectors.
"""

from collections.abc import Collection, Sequence

import numpy as np
from spacy.attrs import DEP, LEMMA, MORPH, POS, SENT_START, TAG
from spacy.tokens import Doc
from spacy.vocab import Vocab

from ..tokens.attributes import Column, set_columns, write_heads, write_tagging
from ..tokens.records import OWN_HEADS, find_records, read_layer, user_data
from ..tokens.words import Words

__all__ = ["copy_analysis", "make_shadow"]


def make_shadow(doc: Doc, vocab: Vocab) -> Doc:
    """With the Doc's tokens and sentence boundaries, and its tags for a model that reads those."""
    shadow = Doc(
        vocab,
        words=[token.text for token in doc],
        spaces=[bool(token.whitespace_) for token in doc],
        tags=[token.tag_ for token in doc],
    )
    _copy_starts(doc, shadow)
    return shadow


def copy_analysis(
    shadows: Sequence[Doc],
    docs: Sequence[Doc],
    *,
    overwrite: bool,
    heads: bool,
    leave: Collection[int],
) -> None:
    """`leave` names token attributes that are left to the host's other components."""
    for shadow, doc in zip(shadows, docs, strict=True):
        _copy_starts(shadow, doc)
        earlier = {key: user_data(doc).pop(key) for key in find_records(doc)}
        for key, record in find_records(shadow).items():
            # The mark is about the host's tokens, whose heads may stay as they are.
            user_data(doc)[key] = {name: part for name, part in record.items() if name != OWN_HEADS}
            if OWN_HEADS in earlier.get(key, ()):
                user_data(doc)[key][OWN_HEADS] = {}

    source, words = Words(shadows), Words(docs)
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
