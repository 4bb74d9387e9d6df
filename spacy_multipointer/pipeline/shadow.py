"""Running components that are no guests, such as spaCy's own, on a stand-in for the host's Doc.

The stand-in has the inner pipeline's vocabulary, and so its word vectors.
"""

from collections.abc import Sequence

import numpy as np
from spacy.attrs import DEP, POS, SENT_START, TAG
from spacy.tokens import Doc
from spacy.vocab import Vocab

from ..tokens.attributes import set_columns, write_attribute, write_heads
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
    shadows: Sequence[Doc], docs: Sequence[Doc], *, overwrite: bool, heads: bool
) -> None:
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
    for attribute, space_label in ((TAG, "_SP"), (POS, "SPACE")):
        if any(texts := source.strings(attribute)):
            labels, indices = np.unique(texts, return_inverse=True)
            write_attribute(
                words,
                attribute,
                labels.tolist(),
                indices,
                space_label=space_label,
                overwrite=overwrite,
            )
    layers = read_layer(source, "dependencies")
    if heads and all(layers):
        found = np.concatenate([layer["heads"] for layer in layers if layer])
        labels, indices = np.unique(source.strings(DEP), return_inverse=True)
        write_heads(words, found, labels.tolist(), indices, overwrite=overwrite)


def _copy_starts(source: Doc, target: Doc) -> None:
    set_columns(target, [SENT_START], source.to_array([SENT_START]).view(np.uint64))
