"""Finding the rows of words, characters and tags in their embedding tables."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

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
        self._character_rows[0] = PADDING
        for dash in set(_DASHES).difference(characters):
            self._character_rows[ord(dash)] = self._character_rows[ord("-")]

    def look_up(self, texts: Sequence[str]) -> tuple[Ints, Ints]:
        """Return the words' rows, `(words,)`, and their characters', `(words, characters)`."""
        words = np.array([self.words.get(word_key(text), UNKNOWN) for text in texts], np.int64)
        spellings = np.array([_shorten(_normalize(text)) for text in texts], np.str_)
        codes = spellings.view(np.uint32).reshape(len(texts), -1)
        characters = np.full((len(texts), codes.shape[1] + 2), PADDING, np.int64)
        characters[:, 1:-1] = self._character_rows.take(codes, mode="clip")
        characters[:, 0] = _WORD_EDGE
        characters[np.arange(len(texts)), np.count_nonzero(codes, axis=1) + 1] = _WORD_EDGE
        return words, characters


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
    lowered = _normalize(text).lower()
    return lowered if lowered.isalpha() else _DIGIT.sub("0", lowered).translate(_HYPHENS)


def _normalize(text: str) -> str:
    if text.isascii() and "\0" not in text:
        return text
    return unicodedata.normalize("NFKC", plain_form(text)).translate(_PLAIN)


def _shorten(text: str) -> str:
    half = MAX_CHARACTERS // 2
    return text if len(text) <= MAX_CHARACTERS else text[:half] + text[-half:]
