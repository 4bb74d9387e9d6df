"""Pictures as SVG, on a white card of their own so that they suit light and dark pages alike."""

from collections.abc import Iterable, Iterator, Sequence
from html import escape

from .figure import Figure, Layer
from .layout import lay_out
from .picture import (
    COLOURS,
    FONT_SIZES,
    HIGHLIGHT,
    LINE_COLOUR,
    MARGIN,
    PIXELS,
    ROW,
    Picture,
    stacked,
)

_FONTS = "Helvetica, Arial, 'Liberation Sans', sans-serif"
# Attributes, since a style sheet would leak into the page, and some viewers drop it.
_HIGHLIGHT = f' fill="{HIGHLIGHT}" text-decoration="underline"'
_SHAPES = {"phrase": ' font-weight="bold"', "function": ' font-style="italic"'}


def write_svg(figures: Iterable[Figure], layer: Layer | None = None) -> Iterator[str]:
    """One image, with the pictures below one another."""
    figures = list(figures)
    pictures = [picture for figure in figures for picture in lay_out(figure, layer, PIXELS)]
    yield svg_element(pictures, figures[0].text if len(figures) == 1 else "Trees")


def svg_element(pictures: Sequence[Picture], title: str, *, numbered: bool = False) -> str:
    """Return one `svg` element. If it is `numbered`, each text names its node in `data-node`."""
    width, height, origins = stacked(pictures)
    body = []
    for picture, origin in zip(pictures, origins, strict=True):
        body.append(f'<g transform="translate({MARGIN} {origin})">')
        body += [*_shapes(picture), *_texts(picture, numbered), "</g>"]
    head = (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" '
        f'viewBox="0 0 {width} {height}" role="img" font-family="{_FONTS}" text-anchor="middle">'
    )
    card = f'<rect width="{width}" height="{height}" rx="6" fill="#fff"/>'
    return "\n".join([head, f"<title>{escape(title)}</title>", card, *body, "</svg>\n"])


def _shapes(picture: Picture) -> Iterator[str]:
    if picture.lines:
        path = "".join(
            f"M{x1} {y1 * ROW:.0f}L{x2} {y2 * ROW:.0f}" for x1, y1, x2, y2 in picture.lines
        )
        # Half a pixel aside, a line one pixel wide is sharp.
        yield (
            f'<path d="{path}" transform="translate(.5 .5)" fill="none" '
            f'stroke="{LINE_COLOUR}" stroke-linecap="square"/>'
        )
    if picture.arrows:
        path = "".join(f"M{x - 2.5} {y * ROW}h6l-3 8z" for x, y in picture.arrows)
        yield f'<path d="{path}" fill="{LINE_COLOUR}"/>'


def _texts(picture: Picture, numbered: bool) -> Iterator[str]:
    for style, colour in COLOURS.items():
        size = FONT_SIZES[style]
        if texts := sorted(text for text in picture.texts if text.style == style):
            yield f'<g class="{style}" font-size="{size}" fill="{colour}"{_SHAPES.get(style, "")}>'
            for text in texts:
                place = f'x="{text.x}" y="{text.y * ROW + round(size * 0.35)}"'
                place += f' data-node="{text.node}"' * (numbered and text.node is not None)
                yield f"<text {place}{_HIGHLIGHT * text.is_highlighted}>{escape(text.text)}</text>"
            yield "</g>"
