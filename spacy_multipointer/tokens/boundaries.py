# cython: boundscheck=True
"""Completing the sentence boundaries that Docs have, by a model's guesses."""

import re

import cython
import numpy as np
from spacy.tokens import Doc

from ..decoding.arrays import Flags, Ints
from .words import Words

# The `ent_iob` of an entity's tokens after the first.
INSIDE_ENTITY = 1
_BLANK_LINE = re.compile(r"\n[^\n]*\n|\u2029")


def complete_docs(words: Words) -> list[Doc]:
    """Return the Docs that say of each word whether it starts a sentence."""
    token_starts: cython.longlong[:] = words.token_starts
    rows: cython.longlong[::1] = words.rows
    numbers: cython.longlong[::1] = words.doc_numbers
    found: list[Doc | None] = list(words.docs)
    for word in range(rows.shape[0]):
        if not token_starts[rows[word]]:
            found[numbers[word]] = None
    return [doc for doc in found if doc is not None]


def completed_starts(words: Words, guesses: Flags | None) -> Ints:
    """Return a 1 or a -1 for each token. `guesses` say whether each word starts a sentence.

    Given boundaries stay. Otherwise a blank line ends a sentence, and none ends inside an entity.
    """
    given: cython.longlong[:] = words.token_starts
    found = np.empty(given.shape[0], np.int64)
    starts: cython.longlong[::1] = found
    for row in range(given.shape[0]):
        starts[row] = 1 if given[row] == 1 else -1
    if guesses is None:
        return found
    is_guessed: cython.uchar[::1] = guesses.view(np.uint8)
    rows: cython.longlong[::1] = words.rows
    firsts: cython.longlong[::1] = words.sentence_firsts
    for word in range(rows.shape[0]):
        # White space before a first word has already started its sentence.
        if given[rows[word]] or firsts[word] == word:
            continue
        follows_space: cython.bint = rows[word] > rows[word - 1] + 1
        if is_guessed[word] or (follows_space and _follows_blank_line(words, word)):
            starts[rows[word]] = -1 if words.token(word).ent_iob == INSIDE_ENTITY else 1
    return found


def _follows_blank_line(words: Words, word: int) -> bool:
    previous, token = words.token(word - 1), words.token(word)
    return _BLANK_LINE.search(token.doc[previous.i + 1 : token.i].text) is not None
