"""A laid-out tree: texts and straight lines, which every renderer only has to write down.

`x` grows to the right, in the renderer's own unit. `y` grows downward and counts rows of text.
"""

import unicodedata
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from itertools import accumulate
from typing import Literal, NamedTuple

from wcwidth import wcswidth

from .figure import Column
from .limits import MAX_CROSSINGS, check_limit

Style = Literal["word", "tag", "phrase", "function"]

# In pixels.
FONT_SIZES: dict[Style, int] = {"word": 15, "tag": 11, "phrase": 13, "function": 11}
ROW = 16
MARGIN = 10

COLOURS: dict[Style, str] = {
    "word": "#1f2328",
    "tag": "#57606a",
    "phrase": "#0b4f9e",
    "function": "#9a4a00",
}
LINE_COLOUR, HIGHLIGHT = "#57606a", "#c2255c"


class Metrics(NamedTuple):
    measure: Callable[[str, Style], int]
    space: int
    """The least distance between two texts."""
    offset: int
    """The distance between two lines that run side by side."""
    clearance: float
    """The distance that a line keeps from what interrupts it."""


class Text(NamedTuple):
    x: int
    """The middle of the text."""
    y: int
    text: str
    style: Style
    is_highlighted: bool = False
    node: int | None = None
    """The word or phrase that it is about."""


class Line(NamedTuple):
    """Runs rightward or downward. Lines that touch are joined, for a crossing leaves a gap."""

    x1: float
    y1: float
    x2: float
    y2: float


@dataclass
class Picture:
    width: int
    height: int
    texts: list[Text] = field(default_factory=list)
    lines: list[Line] = field(default_factory=list)
    arrows: list[tuple[int, int]] = field(default_factory=list)
    """Arrowheads, which point down."""

    def add_words(self, columns: Sequence[Column], xs: Sequence[int]) -> None:
        """Add the row of tags, if there are any, and the row of words."""
        has_tags = any(column.tag for column in columns)
        for column, x in zip(columns, xs, strict=False):
            if column.tag:
                self.texts.append(Text(x, self.height, column.tag, "tag", node=column.position))
            y = self.height + has_tags
            self.texts.append(
                Text(x, y, column.text, "word", column.is_highlighted, column.position)
            )
        self.height += has_tags + 1

    def add_crossing_lines(self, bars: Iterable[Line], stems: list[Line], clearance: float) -> None:
        """Add horizontal bars that break where they pass behind a vertical stem."""
        stems = sorted(stems)
        xs = [stem.x1 for stem in stems]
        n_crossings = 0
        for start, y, end, _ in bars:
            for stem in stems[bisect_right(xs, start) : bisect_left(xs, end)]:
                if stem.y1 < y < stem.y2:
                    n_crossings += 1
                    if start < stem.x1 - clearance:
                        self.lines.append(Line(start, y, stem.x1 - clearance, y))
                    start = stem.x1 + clearance
            check_limit(n_crossings, MAX_CROSSINGS, "crossings")
            if start < end:
                self.lines.append(Line(start, y, end, y))
        self.lines += stems


def stacked(pictures: Sequence[Picture]) -> tuple[int, int, list[int]]:
    """Return the width and height of pictures below one another, and the y of each first row."""
    width = max((picture.width for picture in pictures), default=0) + 2 * MARGIN
    *tops, height = accumulate((each.height * ROW + 2 * MARGIN for each in pictures), initial=0)
    return width, height, [top + MARGIN + ROW // 2 for top in tops]


def _cells(text: str, style: Style) -> int:
    return len(text) if text.isascii() else max(wcswidth(text), 1)


def _pixels(text: str, style: Style) -> int:
    """An estimate, since the font is the reader's: a little over Helvetica and Computer Modern."""
    return round(sum(map(_ems, unicodedata.normalize("NFD", text))) * FONT_SIZES[style]) + 1


def _ems(character: str) -> float:
    if unicodedata.combining(character):
        return 0
    if character in "ijl.,:;'!| ":
        return 0.28
    if character in "frtI()[]-":
        return 0.39
    if character in "mw%&":
        return 0.85
    if character in "MW@…—" or ord(character) >= 0x1100:
        return 1.25 if ord(character) >= 0x1F000 else 1.02
    return 0.77 if character.isupper() or character in "#+<=>" else 0.57


CELLS = Metrics(_cells, space=1, offset=1, clearance=0.5)
PIXELS = Metrics(_pixels, space=10, offset=7, clearance=4)
