"""Pictures as SVG, on a white card of their own so that they suit light and dark pages alike."""

from collections.abc import Iterable, Iterator, Sequence
from html import escape

from .figure import Figure, Layer
from .layout import lay_out
from .picture import FONT_SIZES, PIXELS, ROW, Picture, Style

_MARGIN = 10
_FONTS = "Helvetica, Arial, 'Liberation Sans', sans-serif"
_LINE_COLOUR = "#57606a"
_HIGHLIGHT = ' fill="#c2255c" text-decoration="underline"'
# Attributes, since a style sheet would leak into the page, and some viewers drop it.
_STYLES: dict[Style, str] = {
    "word": 'fill="#1f2328"',
    "tag": 'fill="#57606a"',
    "phrase": 'fill="#0b4f9e" font-weight="bold"',
    "function": 'fill="#9a4a00" font-style="italic"',
}


def write_svg(figures: Iterable[Figure], layer: Layer | None = None) -> Iterator[str]:
    """One image, with the pictures below one another."""
    figures = list(figures)
    pictures = [picture for figure in figures for picture in lay_out(figure, layer, PIXELS)]
    yield svg_element(pictures, figures[0].text if len(figures) == 1 else "Trees")


def svg_element(pictures: Sequence[Picture], title: str) -> str:
    width = max((picture.width for picture in pictures), default=0) + 2 * _MARGIN
    body, height = [], 0
    for picture in pictures:
        body.append(f'<g transform="translate({_MARGIN} {height + _MARGIN + ROW // 2})">')
        body += [*_shapes(picture), *_texts(picture), "</g>"]
        height += picture.height * ROW + 2 * _MARGIN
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
            f'stroke="{_LINE_COLOUR}" stroke-linecap="square"/>'
        )
    if picture.arrows:
        path = "".join(f"M{x - 2.5} {y * ROW}h6l-3 8z" for x, y in picture.arrows)
        yield f'<path d="{path}" fill="{_LINE_COLOUR}"/>'


def _texts(picture: Picture) -> Iterator[str]:
    for style, attributes in _STYLES.items():
        size = FONT_SIZES[style]
        if texts := sorted(text for text in picture.texts if text.style == style):
            yield f'<g class="{style}" font-size="{size}" {attributes}>'
            for text in texts:
                place = f'x="{text.x}" y="{text.y * ROW + round(size * 0.35)}"'
                yield f"<text {place}{_HIGHLIGHT * text.is_highlighted}>{escape(text.text)}</text>"
            yield "</g>"
