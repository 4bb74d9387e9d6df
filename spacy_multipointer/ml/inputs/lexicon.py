# cython: boundscheck=True
"""Finding the rows of words, characters and tags in their embedding tables."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

import cython
import numpy as np

from ...decoding.arrays import Ints
from ...decoding.spelling import plain_form

UNKNOWN = 0
PADDING = 1
_WORD_EDGE = 2
_FIRST_CHARACTER = 3

# A longer word is read by its first and last characters.
MAX_CHARACTERS = 20

_DIGIT = re.compile(r"\d")
_PLAIN = str.maketrans("‘’‚‹›“”„«»", "'''''\"\"\"\"\"", "\0\xad\u200b\ufeff")
# They share the hyphen's word, and its character too unless the training data had them.
_DASHES = "–—"
_HYPHENS = str.maketrans(_DASHES, "--")


class Lexicon:
    """`words` lists the frequent words first, and ends with `n_rare` that were seen least."""

    def __init__(self, *, words: Sequence[str], n_rare: int, characters: str) -> None:
        self.words = {word: row for row, word in enumerate(words, start=1)}
        self.n_words = len(words) + 1
        self.first_rare = self.n_words - n_rare
        self.n_characters = len(characters) + _FIRST_CHARACTER
        codes = [ord(character) for character in characters]
        self._character_rows = np.full(max(*codes, *map(ord, _DASHES)) + 2, UNKNOWN, np.int64)
        self._character_rows[codes] = np.arange(_FIRST_CHARACTER, self.n_characters)
        for dash in set(_DASHES).difference(characters):
            self._character_rows[ord(dash)] = self._character_rows[ord("-")]

    def look_up(self, texts: Sequence[str]) -> tuple[Ints, Ints]:
        """Return the words' rows, `(words,)`, and their characters', `(words, characters)`."""
        plain: list[str] = [_normalize(text) for text in texts]
        length = min(max(map(len, plain), default=0), MAX_CHARACTERS)
        found = np.empty(len(plain), np.int64), np.full((len(plain), length + 2), PADDING, np.int64)
        words: cython.longlong[::1] = found[0]
        characters: cython.longlong[:, ::1] = found[1]
        rows: cython.longlong[::1] = self._character_rows
        known: dict[str, int] = self.words
        for number in range(len(plain)):
            words[number] = known.get(_key(plain[number]), UNKNOWN)
            text: str = _shorten(plain[number])
            for place in range(len(text)):
                code: cython.Py_ssize_t = ord(text[place])
                characters[number, 1 + place] = rows[min(code, rows.shape[0] - 1)]
            characters[number, 0] = characters[number, 1 + len(text)] = _WORD_EDGE
        return found


class Tagset:
    """The tags that an encoder has embeddings for."""

    def __init__(self, tags: Sequence[str]) -> None:
        self._rows = {tag: row for row, tag in enumerate(tags, start=1)}

    def look_up(self, tags: Sequence[str]) -> list[int]:
        """Return each tag's row."""
        return [self._rows.get(tag, UNKNOWN) for tag in tags]


def learn_lexicon(
    counts: Counter[str], *, min_count: int, extra_words: Iterable[str] = ()
) -> dict[str, Any]:
    """Return the arguments of a `Lexicon` of the words seen often enough, and `extra_words`."""
    keys: Counter[str] = Counter()
    characters: Counter[str] = Counter()
    for text, count in counts.items():
        keys[word_key(text)] += count
        characters.update(dict.fromkeys(_normalize(text), count))
    rare = sorted(key for key, count in keys.items() if count == min_count)
    others = {key for key, count in keys.items() if count > min_count}
    others.update(key for key in map(word_key, extra_words) if keys[key] != min_count)
    return {
        "words": sorted(others) + rare,
        "n_rare": len(rare),
        # Leaving out the rarest characters is what trains the row for unknown ones.
        "characters": "".join(sorted(c for c, count in characters.items() if count > 1)),
    }


def word_key(text: str) -> str:
    """Return the form under which a word is looked up. Case is left to the characters."""
    return _key(_normalize(text))


@cython.cfunc
def _key(plain: str) -> str:
    lowered = plain.lower()
    return lowered if lowered.isalpha() else _DIGIT.sub("0", lowered).translate(_HYPHENS)


@cython.ccall
def _normalize(text: str) -> str:
    if text.isascii() and "\0" not in text:
        return text
    return unicodedata.normalize("NFKC", plain_form(text)).translate(_PLAIN)


@cython.cfunc
def _shorten(text: str) -> str:
    if len(text) <= MAX_CHARACTERS:
        return text
    return text[: MAX_CHARACTERS // 2] + text[-MAX_CHARACTERS // 2 :]
