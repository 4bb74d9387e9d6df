"""Pictures for a terminal, in box-drawing characters."""

from collections.abc import Iterable, Iterator
from itertools import product
from math import ceil, floor

from .figure import Figure, Layer, printable
from .layout import lay_out
from .picture import CELLS, Picture

_LEFT, _RIGHT, _UP, _DOWN = 1, 2, 4, 8
# Indexed by the sum of the directions in which lines leave the cell.
_BOXES = " ───│┘└┴│┐┌┬│┤├┼"


def write_text(
    figures: Iterable[Figure], layer: Layer | None = None, width: int | None = None
) -> Iterator[str]:
    """Pictures wider than `width` are cut into strips, one below the other."""
    separator = ""
    for figure in figures:
        grids = [_grid(picture) for picture in lay_out(figure, layer, CELLS)]
        strips = [strip for grid in grids for strip in _strips(grid, width)]
        caption = f"{printable(figure.caption)}\n" if figure.caption else ""
        yield separator + caption + "\n".join(strips)
        separator = "\n"


def _grid(picture: Picture) -> list[list[str]]:
    """A string for each cell. A text is all in its first cell, and its other cells are empty."""
    links = [[0] * picture.width for _ in range(picture.height)]
    for x1, y1, x2, y2 in picture.lines:
        for x, y in product(range(ceil(x1), floor(x2) + 1), range(ceil(y1), floor(y2) + 1)):
            links[y][x] |= _LEFT * (x > x1) | _RIGHT * (x < x2) | _UP * (y > y1) | _DOWN * (y < y2)
    grid = [[_BOXES[link] for link in row] for row in links]
    for x, y in picture.arrows:
        grid[y][x] = "▼"
    for text in picture.texts:
        if size := CELLS.measure(text.text, text.style):
            start = text.x - size // 2
            grid[text.y][start : start + size] = [text.text] + [""] * (size - 1)
    return grid


def _strips(grid: list[list[str]], width: int | None) -> Iterator[str]:
    start, total = 0, len(grid[0])
    while start < total:
        end = total if not width or total - start <= width else _cut(grid, start, start + width)
        rows = ["".join(row[start:end]).rstrip() for row in grid]
        if any(rows):
            yield "\n".join(rows).lstrip("\n") + "\n"
        start = end


def _cut(grid: list[list[str]], start: int, limit: int) -> int:
    """The last place up to `limit` that is inside no text, or else the first one after it."""
    total = len(grid[0])
    places = (*range(limit, start, -1), *range(limit + 1, total))
    return next((x for x in places if all(row[x] for row in grid)), total)
