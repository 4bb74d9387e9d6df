"""A self-contained HTML page, without scripts, that shows both trees of each sentence."""

from collections.abc import Iterable, Iterator
from html import escape

from .figure import Figure, Layer, printable
from .layout import lay_out
from .picture import PIXELS
from .svg import svg_element

_HEAD = """\
<!DOCTYPE html>
<html>
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Trees</title>
<style>
:root { color-scheme: light dark; }
body { margin: 1.5rem; font-family: system-ui, sans-serif;
  background: Canvas; color: CanvasText; }
label { margin-left: .3rem; }
section { margin-top: 2rem; content-visibility: auto; contain-intrinsic-size: auto 30rem; }
h2 { margin: 0; font-size: 1.1rem; font-weight: normal; overflow-wrap: anywhere; }
h2 a { margin-right: .6rem; color: GrayText; font-size: .85rem; text-decoration: none; }
figure { margin: .6rem 0; overflow-x: auto; background: #fff;
  border: 1px solid #d0d7de; border-radius: 6px; }
svg { display: block; }
#fit:checked ~ section svg { max-width: 100%; height: auto; }
@media print {
  #fit, label { display: none; }
  svg { max-width: 100%; height: auto; }
  section { break-inside: avoid; content-visibility: visible; }
}
</style>
</head>
<body>
<input type="checkbox" id="fit"><label for="fit">Shrink wide trees to fit</label>
"""


def write_html(figures: Iterable[Figure], layer: Layer | None = None) -> Iterator[str]:
    yield _HEAD
    for number, figure in enumerate(figures, start=1):
        caption = escape(printable(figure.caption or figure.sentence.id or str(number)))
        yield f'<section id="s{number}">\n'
        yield f'<h2><a href="#s{number}">{caption}</a> <bdi>{escape(figure.text)}</bdi></h2>\n'
        for picture in lay_out(figure, layer or "both", PIXELS):
            yield f'<figure tabindex="0">\n{svg_element([picture], figure.text)}</figure>\n'
        yield "</section>\n"
    yield "</body>\n</html>\n"
