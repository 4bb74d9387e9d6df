"""The limit on `max_length`, and one warning for a long sentence, however many cut it."""

import warnings
from weakref import WeakSet

import numpy as np
from spacy.tokens import Doc

from ..errors import MultipointerError, MultipointerWarning
from ..settings import GREATEST_MAX_LENGTH, check_least
from ..tokens.words import Words
from .loading import is_building_from_config

_REPORTED: WeakSet[Doc] = WeakSet()


def checked_max_length(max_length: int) -> int:
    """Refuse a setting past the limit. A saved pipeline still has to load, and gets the limit."""
    check_least(1, max_length=max_length)
    if max_length > GREATEST_MAX_LENGTH and not is_building_from_config():
        raise MultipointerError(
            f"The maximum length of a sentence is set to {max_length} words, and the limit is "
            f"{GREATEST_MAX_LENGTH}, because memory grows with its square. Choose a lower one: "
            "longer sentences are parsed in parts."
        )
    return min(max_length, GREATEST_MAX_LENGTH)


def warn_of_parts(words: Words) -> None:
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
