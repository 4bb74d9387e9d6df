# cython: boundscheck=True
"""The plain form of a word, under which the models analyse it, and comparing spellings."""

import unicodedata
from typing import AnyStr

_LIGATURES = {ord(ligature): unicodedata.normalize("NFKC", ligature) for ligature in "ﬀﬁﬂﬃﬄﬅﬆĲĳ"}
# The soft hyphen, the zero-width space, the word joiner and the byte order mark.
_INVISIBLE = dict.fromkeys([0xAD, 0x200B, 0x2060, 0xFEFF], "")
_PLAIN = _LIGATURES | _INVISIBLE


def plain_form(text: str) -> str:
    """Return the text with composed accents, and without ligatures or invisible hyphens.

    Unlike NFKC, this keeps characters that mean something of their own, such as `²` and `…`.
    """
    if text.isascii():
        return text
    return unicodedata.normalize("NFC", text.translate(_PLAIN)) or text


def common_prefix_length(first: AnyStr, second: AnyStr) -> int:
    """Return the number of characters or bytes with which both start."""
    shorter = min(len(first), len(second))
    for n in range(shorter):
        if first[n] != second[n]:
            return n
    return shorter
