"""Pictures for a terminal, in box-drawing characters."""

from codecs import charmap_decode
from collections.abc import Iterable, Iterator
from itertools import chain, pairwise
from math import ceil, floor

from .figure import Figure, Layer, printable
from .layout import lay_out
from .limits import MAX_CELLS, MAX_TEXT_LINES, check_limit, naming
from .picture import CELLS, Picture

_LEFT, _RIGHT, _UP, _DOWN, _ARROW = 1, 2, 4, 8, 16
# Indexed by the sum of the directions in which lines leave the cell.
_BOXES = " ───│┘└┴│┐┌┬│┤├┼▼"
# For `bytes.translate`: each adds one direction to a whole run of cells.
_ADDING = {way: bytes(cell | way for cell in range(256)) for way in (_LEFT, _RIGHT, _UP, _DOWN)}
_REMEDY = "draw one of its phrases, or use SVG"


def write_text(
    figures: Iterable[Figure], layer: Layer | None = None, width: int | None = None
) -> Iterator[str]:
    """Pictures wider than `width` are cut into strips, one below the other."""
    separator = ""
    for figure in figures:
        pictures = lay_out(figure, layer, CELLS)
        with naming(figure):
            strips = [strip for picture in pictures for strip in _strips(picture, width)]
        yield separator + (f"{printable(figure.caption)}\n" if figure.caption else "")
        for number, strip in enumerate(strips):
            yield "\n" * bool(number)
            yield from (f"{line}\n" for line in strip)
        separator = "\n"


def _strips(picture: Picture, width: int | None) -> list[list[str]]:
    """The lines of each strip, from its first that is not blank."""
    check_limit(picture.width * picture.height, MAX_CELLS, "characters", _REMEDY)
    texts: list[list[tuple[int, int, str]]] = [[] for _ in range(picture.height)]
    for text in picture.texts:
        if size := CELLS.measure(text.text, text.style):
            texts[text.y].append((text.x - size // 2, size, text.text))
    bounds = list(pairwise(_cuts(picture.width, chain.from_iterable(texts), width)))
    check_limit(len(bounds) * picture.height, MAX_TEXT_LINES, "lines", _REMEDY)

    strips: list[list[str]] = [[] for _ in bounds]
    links = _links(picture)
    for y, own_texts in enumerate(texts):
        # A text is all in its first cell, and its other cells are empty.
        row = bytes(links[y * picture.width : (y + 1) * picture.width])
        cells = list(charmap_decode(row, "strict", _BOXES)[0])
        for start, size, content in own_texts:
            cells[start : start + size] = [content] + [""] * (size - 1)
        for strip, (start, end) in zip(strips, bounds, strict=True):
            if (line := "".join(cells[start:end]).rstrip()) or strip:
                strip.append(line)
    return list(filter(None, strips))


def _links(picture: Picture) -> bytearray:
    """A byte for each cell, row after row."""
    width = picture.width
    links = bytearray(width * picture.height)

    def add(way: int, first: int, last: int, step: int) -> None:
        if first <= last:
            run = slice(first, last + 1, step)
            links[run] = links[run].translate(_ADDING[way])

    for x1, y1, x2, y2 in picture.lines:
        left, top, right, bottom = ceil(x1), ceil(y1), floor(x2), floor(y2)
        if left > right or top > bottom:
            continue
        first, last = top * width + left, bottom * width + right
        if x1 < x2:
            add(_LEFT, first + (left == x1), last, 1)
            add(_RIGHT, first, last - (right == x2), 1)
        else:
            add(_UP, first + width * (top == y1), last, width)
            add(_DOWN, first, last - width * (bottom == y2), width)
    for x, y in picture.arrows:
        links[y * width + x] = _ARROW
    return links


def _cuts(total: int, texts: Iterable[tuple[int, int, str]], width: int | None) -> list[int]:
    """Each is the last place within `width` that is inside no text, or else the first after it."""
    is_inside = bytearray(total + 1)
    for start, size, _ in texts:
        is_inside[start + 1 : start + size] = b"\1" * (size - 1)
    cuts = [0]
    while width and total - cuts[-1] > width:
        limit = cuts[-1] + width
        before = is_inside.rfind(0, cuts[-1] + 1, limit + 1)
        cuts.append(before if before > 0 else is_inside.find(0, limit))
    return cuts if cuts[-1] == total else [*cuts, total]
