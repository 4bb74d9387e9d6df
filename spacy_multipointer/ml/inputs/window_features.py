# cython: boundscheck=True
"""The hashed features from which the sentence finder's encoder reads each word."""

import cython
import numpy as np

from ...decoding.arrays import Ints
from ...decoding.spelling import plain_form
from ...tokens.words import Words

# A word that is its own suffix still has two features.
_SALT = cython.declare(cython.ulonglong, 7919)


def feature_rows(words: Words, n_rows: cython.ulonglong, *, count_quotes: bool) -> Ints:
    """Return `(words, 5)`: the rows for lower case, prefix, suffix, shape and the following space.

    With `count_quotes`, the last also tells whether a straight quotation mark is an even-numbered
    one in its Doc. Nothing nearby shows whether one between spaces opens or closes.
    """
    found = words.spellings.copy()
    values: cython.ulonglong[:, ::1] = found
    rows: cython.longlong[::1] = words.rows
    docs: cython.longlong[::1] = words.doc_numbers
    texts: list[str] = words.texts
    n_quotes: cython.Py_ssize_t = 0
    for word in range(rows.shape[0]):
        text = texts[word]
        if not text.isascii() and (plain := plain_form(text)) != text:
            lexeme = words.vocabs[0][plain]
            found[word, :4] = lexeme.lower, lexeme.prefix, lexeme.suffix, lexeme.shape
        # A line break separates words as a space does, and so does the end of a Doc.
        is_last: cython.bint = word + 1 == rows.shape[0] or docs[word + 1] != docs[word]
        if is_last or rows[word + 1] != rows[word] + 1:
            values[word, 4] = 1
        if count_quotes and text == '"':
            values[word, 4] += 2 * (n_quotes % 2)
            n_quotes += 1
        if is_last:
            n_quotes = 0
        column: cython.uint
        for column in range(5):
            values[word, column] = (values[word, column] + _SALT * column) % n_rows
    return found.view(np.int64)
