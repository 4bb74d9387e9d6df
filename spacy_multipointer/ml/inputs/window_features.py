"""The hashed features from which the sentence finder's encoder reads each word."""

import numpy as np
from numpy.typing import NDArray

from ...decoding.arrays import Ints
from ...decoding.spelling import plain_form
from ...tokens.words import Words

# A word that is its own suffix still has two features.
_SALTS = np.arange(5, dtype=np.uint64) * np.uint64(7919)


def feature_rows(words: Words, n_rows: int, *, count_quotes: bool) -> Ints:
    """Return `(words, 5)`: the rows for lower case, prefix, suffix, shape and the following space.

    With `count_quotes`, the last also tells whether a straight quotation mark is an even-numbered
    one in its Doc. Nothing nearby shows whether one between spaces opens or closes.
    """
    values = _plain_spellings(words)
    # A line break separates words as a space does, and so does the end of a Doc.
    places = words.rows + words.doc_numbers
    values[:-1, -1] |= places[1:] - places[:-1] != 1
    values[-1, -1] = 1
    if count_quotes:
        quotes = (words.orths == words.vocabs[0].strings['"']).nonzero()[0]
        docs = words.doc_numbers[quotes]
        values[quotes[(np.arange(len(quotes)) - docs.searchsorted(docs)) % 2 == 1], -1] += 2
    return ((values + _SALTS) % np.uint64(n_rows)).view(np.int64)


def _plain_spellings(words: Words) -> NDArray[np.uint64]:
    values, (texts, numbers) = words.spellings.copy(), words.types
    changed = {
        number: words.vocabs[0][plain]
        for number, text in enumerate(texts)
        if not text.isascii() and (plain := plain_form(text)) != text
    }
    if changed:
        places = np.isin(numbers, list(changed))
        lexemes = map(changed.__getitem__, numbers[places].tolist())
        own = [(word.lower, word.prefix, word.suffix, word.shape) for word in lexemes]
        values[places, :4] = np.array(own, np.uint64)
    return values
