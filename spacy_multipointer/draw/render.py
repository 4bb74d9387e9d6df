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

PictureFormat = Literal["text", "svg", "html", "tikz", "tex"]

_WRITERS = {"svg": write_svg, "html": write_html, "tikz": write_tikz, "tex": write_latex}
_SUFFIXES: dict[str, PictureFormat] = {
    "": "text",
    ".txt": "text",
    ".text": "text",
    ".svg": "svg",
    ".html": "html",
    ".htm": "html",
    ".tikz": "tikz",
    ".tex": "tex",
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
    """The output piece by piece. `width` applies to text alone."""
    return write_text(figures, layer, width) if to == "text" else _WRITERS[to](figures, layer)


def render_svg(sentence: Sentence, node: int | None = None) -> str:
    """The whole tree, or the phrase with that node number."""
    return "".join(write_svg([Figure(sentence, node)]))
