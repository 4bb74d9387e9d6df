"""Tables of results, as the commands write them."""

from collections.abc import Container, Iterator, Sequence

from wcwidth import wcswidth

from ..draw import printable


def aligned_lines(
    rows: Sequence[Sequence[object]], text_columns: Container[int], missing: str
) -> Iterator[str]:
    """Yield a padded line for each row. Text columns are flush left, and the others flush right."""
    table = [[_shown(value, missing) for value in row] for row in rows]
    widths = [max(map(text_width, cells)) for cells in zip(*table, strict=True)]
    for cells in table:
        padded = []
        for column, (cell, width) in enumerate(zip(cells, widths, strict=True)):
            pad = " " * (width - text_width(cell))
            padded.append(cell + pad if column in text_columns else pad + cell)
        yield "  ".join(padded).rstrip() + "\n"


def text_width(text: str) -> int:
    """Return the number of columns that the text takes on a terminal."""
    return len(text) if text.isascii() else max(wcswidth(text), 0)


def _shown(value: object, missing: str) -> str:
    if isinstance(value, float):
        return f"{value:.2f}"
    return missing if value is None else printable(str(value))
