"""What `search` writes for a terminal: matches in their sentences, concordances and tables."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate, takewhile
from typing import Any

import click
from wcwidth import wcwidth

from ..draw import printable
from ..query.fields import Texts
from ..query.frequencies import COUNTS
from ..query.report import Hit, in_brackets
from .tables import aligned_lines, text_width


def match_lines(hits: Iterable[Hit], in_colour: bool) -> Iterator[str]:
    for hit in hits:
        place, texts = _paint(f"{_place(hit)}:", "cyan", in_colour), Texts(hit.sentence)
        shown, line = None, ""
        for node, captures in hit.matches or ():
            if node != shown:
                pieces = list(map(printable, texts.around(node)))
                pieces[1::2] = [_paint(f"[{piece}]", "red", in_colour) for piece in pieces[1::2]]
                shown, line = node, f"{place} {''.join(pieces)}"
            yield f"{line}{_captures(texts, captures, in_colour)}\n"


def concordance_lines(hits: Iterable[Hit], width: int, in_colour: bool) -> Iterator[str]:
    """Every match starts in the same column. Its context is cut to fit, and it never is."""
    before = 2 * width // 5
    for hit in hits:
        place, texts = _paint(_place(hit), "cyan", in_colour), Texts(hit.sentence)
        shown, line = None, ""
        for node, captures in hit.matches or ():
            if node != shown:
                left, *pieces, right = map(printable, texts.around(node))
                left = _fitting(left.rstrip()[::-1], before - 1)[::-1] + " "
                match = in_brackets(["", *pieces])
                right = _fitting(right, room := width - before - text_width(match))
                line = " " * (before - text_width(left)) + left + _paint(match, "red", in_colour)
                shown, line = node, line + right + " " * (room - text_width(right))
            yield f"{line}  {place}{_captures(texts, captures, in_colour)}\n"


def table_lines(rows: Iterable[dict[str, Any]], columns: Sequence[str]) -> Iterator[str]:
    """The numbers come first, so that a long text pushes nothing aside."""
    columns = [*COUNTS, *(column for column in columns if column not in COUNTS)]
    table = [columns, *([row[column] for column in columns] for row in rows)]
    return aligned_lines(table, range(len(COUNTS), len(columns)), "_")


def _place(hit: Hit) -> str:
    return f"{printable(hit.source)}:{hit.number}"


def _captures(texts: Texts, captures: dict[str, int], in_colour: bool) -> str:
    return "".join(
        f"\t{_paint(f'{name}=', 'cyan', in_colour)}{printable(texts.of(node))}"
        for name, node in captures.items()
    )


def _paint(text: str, colour: str, in_colour: bool) -> str:
    return click.style(text, fg=colour, bold=colour == "red") if in_colour else text


def _fitting(text: str, room: int) -> str:
    """As much of the text's start as takes that many columns."""
    ends = accumulate(max(wcwidth(character), 0) for character in text)
    return text[: sum(1 for _ in takewhile(lambda end: end <= room, ends))]
