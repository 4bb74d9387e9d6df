"""Plain text as passages of bounded length."""

import re
from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import Literal

from .passages import Item, Passage, Rejection

MAX_CHARACTERS = 50_000

_END = r"[.!?][\"'”’»)]*"
_START = r"(?=[\"'“‘„«(]?[A-ZÀ-ÖØ-ÞА-Я])"
# Where to cut, the surest end of a sentence first. Few abbreviations are long and in lower case.
_CUTS = [
    re.compile(pattern)
    for pattern in (
        rf"[^\W\dA-Z_]{{5}}{_END}[^\S\n]*\n\s*{_START}",
        rf"[^\W\dA-Z_]{{5}}{_END}\s+{_START}|[。！？]+[”’」』]*\s*",
        rf"{_END}\s+",
        r"\n\s*",
        r"\s+",
    )
]


# What the lines of a text file are.
Lines = Literal["wrapped", "paragraphs", "sentences"]


def read_text(lines: Iterable[str], kind: Lines, source: str, id_prefix: str) -> Iterator[Item]:
    """Yield a passage for each paragraph or sentence, numbered from 1."""
    for number, (line, texts) in enumerate(_paragraphs(lines, kind), start=1):
        id = f"{id_prefix}{number}"
        if kind != "sentences":
            for part, text in enumerate(cut_text(texts), start=1):
                yield Passage(text, id, source, line, part=part)
        elif len(text := "".join(texts).strip()) <= MAX_CHARACTERS:
            yield Passage(text, id, source, line, is_sentence=True)
        else:
            reason = f"the sentence is past the limit of {MAX_CHARACTERS:,} characters"
            yield Rejection(f"{reason}: if it is a paragraph, use --lines paragraphs", source, line)


def _paragraphs(lines: Iterable[str], kind: Lines) -> Iterator[tuple[int, Iterable[str]]]:
    """Yield each paragraph's first line number, and its lines, which are read only as they are
    used.
    """
    if kind != "wrapped":
        yield from ((number, [line]) for number, line in enumerate(lines, start=1) if line.strip())
        return
    n_read = 0

    def is_blank(line: str) -> bool:
        nonlocal n_read
        n_read += 1
        return not line.strip()

    yield from ((n_read, group) for is_gap, group in groupby(lines, is_blank) if not is_gap)


def cut_text(texts: Iterable[str]) -> Iterator[str]:
    """Yield the joined texts, in pieces of at most `MAX_CHARACTERS`."""
    pending, size = [], 0
    for text in texts:
        pending.append(text)
        size += len(text)
        if size > MAX_CHARACTERS:
            joined, start = "".join(pending), 0
            while size - start > MAX_CHARACTERS:
                if piece := joined[start : (start := _find_cut(joined, start))].strip():
                    yield piece
            pending, size = [joined[start:]], size - start
    if rest := "".join(pending).strip():
        yield rest


def _find_cut(text: str, start: int) -> int:
    first, last = start + MAX_CHARACTERS // 2, start + MAX_CHARACTERS
    matches = (pattern.search(text, first, last) for pattern in _CUTS)
    return next((match.end() for match in matches if match), last)
