"""The picture formats, and the writer of each."""

from collections.abc import Iterable, Iterator
from pathlib import PurePath
from typing import Literal

from ..trees import Sentence
from .figure import Figure, Layer
from .page import write_html
from .svg import write_svg
from .text import write_text
from .tikz import write_latex, write_tikz

PictureFormat = Literal["text", "svg", "html", "tikz", "tex", "png", "pdf"]
IMAGE_FORMATS = ("png", "pdf")
"""The formats that `images.write_image` writes, as bytes."""

_WRITERS = {"svg": write_svg, "html": write_html, "tex": write_latex}
_SUFFIXES: dict[str, PictureFormat] = {
    "": "text",
    ".txt": "text",
    ".text": "text",
    ".svg": "svg",
    ".html": "html",
    ".htm": "html",
    ".tikz": "tikz",
    ".tex": "tex",
    ".png": "png",
    ".pdf": "pdf",
}


def format_of_path(path: PurePath) -> PictureFormat | None:
    return _SUFFIXES.get(path.suffix.lower())


def write_pictures(
    figures: Iterable[Figure],
    to: PictureFormat,
    *,
    layer: Layer | None = None,
    width: int | None = None,
) -> Iterator[str]:
    """Yield the output of a textual format piece by piece.

    Text is cut into strips of `width`. TikZ pictures shrink to fit the line unless `width` is 0.
    """
    if to == "tikz":
        return write_tikz(figures, layer, fits_line=width != 0)
    return write_text(figures, layer, width) if to == "text" else _WRITERS[to](figures, layer)


def render_svg(sentence: Sentence, node: int | None = None) -> str:
    """The whole tree, or the phrase with that node number."""
    return "".join(write_svg([Figure(sentence, node)]))
