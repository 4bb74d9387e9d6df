"""One warning about an over-long sentence, however many components cut it."""

import warnings
from weakref import WeakSet

import numpy as np
from spacy.tokens import Doc

from ..errors import MultipointerWarning
from ..tokens.words import Words

_REPORTED: WeakSet[Doc] = WeakSet()


def warn_of_parts(words: Words) -> None:
    if not words.is_cut:
        return
    cuts = np.setdiff1d(words.part_bounds, words.bounds)
    docs = [words.docs[number] for number in words.doc_numbers[cuts].tolist()]
    if not _REPORTED.issuperset(docs):
        warnings.warn(
            f"A sentence of over {words.max_length} words is parsed in parts, which are joined "
            "under its root. Set max_length to change that limit.",
            MultipointerWarning,
            stacklevel=1,
        )
        _REPORTED.update(docs)
