"""The warning for a sentence that is parsed in parts."""

import warnings
from weakref import WeakSet

import numpy as np
from spacy.tokens import Doc

from ..errors import MultipointerWarning
from ..settings import GREATEST_MAX_LENGTH
from ..tokens.words import Words

_REPORTED: WeakSet[Doc] = WeakSet()


def warn_of_parts(words: Words) -> None:
    """Warn once for a Doc with a long sentence, however many components cut it."""
    if not words.is_cut:
        return
    cuts = np.setdiff1d(words.part_bounds, words.bounds)
    docs = [words.docs[number] for number in words.doc_numbers[cuts].tolist()]
    if not _REPORTED.issuperset(docs):
        warnings.warn(
            f"A sentence of over {words.max_length} words is parsed in parts, which are joined "
            f"under its root. Set max_length to change that limit, up to {GREATEST_MAX_LENGTH}.",
            MultipointerWarning,
            stacklevel=1,
        )
        _REPORTED.update(docs)
