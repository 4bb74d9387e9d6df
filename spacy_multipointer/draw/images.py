"""Pictures as PDF and PNG files. The PNG is a rendering of the PDF, so the two look alike."""

import io
import warnings
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from math import sqrt
from os import PathLike

from ..errors import MultipointerError, MultipointerWarning
from .figure import Figure, Layer
from .layout import lay_out
from .pdf import write_pdf
from .picture import MARGIN, ROW, Picture, stacked
from .typesetting import Typesetter

# A PNG has this many dots for each of a picture's pixels, or fewer if it would pass the limit.
_ZOOM = 3
_MOST_DOTS = 50_000_000
_PIXELS_PER_METRE = 96 / 0.0254
_CHARACTERS_SHOWN = 10


def write_image(
    figures: Iterable[Figure], to: str, layer: Layer | None, fonts: Sequence[str | PathLike[str]]
) -> bytes:
    """Return a `pdf` with a page for each picture, or a `png` with all below one another."""
    typesetter = Typesetter(fonts)
    pictures = (each for figure in figures for each in lay_out(figure, layer, typesetter.metrics))
    if (first := next(pictures, None)) is None:
        raise MultipointerError("there is nothing to draw")
    if to == "pdf":
        data = write_pdf(([picture] for picture in chain([first], pictures)), typesetter)
    else:
        data = _write_png(list(_within_limit(chain([first], pictures))), typesetter)
    if missing := sorted(typesetter.missing):
        shown = " ".join(missing[:_CHARACTERS_SHOWN]) + " ..." * (len(missing) > _CHARACTERS_SHOWN)
        message = (
            f"the fonts lack {shown}, so boxes are drawn: name a font that has them with --font"
        )
        warnings.warn(message, MultipointerWarning, stacklevel=2)
    return data


def _within_limit(pictures: Iterable[Picture]) -> Iterator[Picture]:
    width = height = 0
    for picture in pictures:
        width, height = max(width, picture.width), height + picture.height * ROW + 2 * MARGIN
        if width * height > _MOST_DOTS:
            raise MultipointerError(
                f"the PNG would be past the limit of {_MOST_DOTS:,} pixels: choose fewer trees "
                "with --sentence or --limit, or write a PDF"
            )
        yield picture


def _write_png(pictures: Sequence[Picture], typesetter: Typesetter) -> bytes:
    import png
    import pypdfium2

    width, height, _ = stacked(pictures)
    zoom = min(_ZOOM, sqrt(_MOST_DOTS / (width * height)))
    with pypdfium2.PdfDocument(write_pdf([pictures], typesetter)) as pdf:
        page = pdf[0]
        dots = page.render(zoom * width / page.get_width(), rev_byteorder=True).to_numpy()
    density = round(zoom * _PIXELS_PER_METRE)
    resolution = {"x_pixels_per_unit": density, "y_pixels_per_unit": density, "unit_is_meter": True}
    writer = png.Writer(dots.shape[1], dots.shape[0], greyscale=False, **resolution)
    writer.write_packed(file := io.BytesIO(), (row.tobytes() for row in dots))
    return file.getvalue()
