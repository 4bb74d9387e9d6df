"""Signs at the start of a text file that it is not the running prose that it is read as."""

import re
from collections.abc import Sequence
from itertools import pairwise

from ..treebanks.formats import uncompressed_name

_LINES_SEEN = 200
_MARKDOWN_SUFFIXES = (".md", ".markdown")
_MARKDOWN = re.compile(r"^#{1,6} \w|^```|\w\]\([^\s()]{1,500}\)|(?<![\w*])\*\*\w[^*\n]{0,200}\*\*")
_SENTENCE_END = re.compile(r"""[.!?…][\"'”“’»«)\]]*(?:\s|$)|[。！？।؟]""")
_PUNCTUATED = re.compile(r"""[.!?…。！？।؟,;:-][\"'”“’»«)\]]*$""")


def looks_like_markdown(name: str, lines: Sequence[str]) -> bool:
    if uncompressed_name(name).suffix.lower() in _MARKDOWN_SUFFIXES:
        return True
    return sum(len(_MARKDOWN.findall(line[:2000])) for line in lines[:_LINES_SEEN]) > 1


def looks_like_sentence_lines(lines: Sequence[str]) -> bool:
    """Return whether most line breaks seem to end a sentence that has no final punctuation."""
    lines = [line.strip()[-2000:] for line in lines[:_LINES_SEEN]]
    if not (breaks := [pair for pair in pairwise(lines) if all(pair)]):
        return False
    if not any(map(_SENTENCE_END.search, lines)):
        return True
    # Wrapping fills a line, nearly to the width, until the next word does not fit.
    width = 0.8 * sorted(len(line) for line, _ in breaks)[len(breaks) * 9 // 10]
    n_ends = sum(
        not _PUNCTUATED.search(line)
        and (following[0].isupper() or len(f"{line} {following.split()[0]}") < width)
        for line, following in breaks
    )
    return n_ends > max(2, 0.6 * len(breaks))
