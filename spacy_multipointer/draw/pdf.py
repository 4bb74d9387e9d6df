"""Pictures as PDF, with their fonts embedded and their words as text that can be searched."""

import io
import re
from collections.abc import Iterable, Sequence
from hashlib import sha256

import pydyf
import uharfbuzz as hb

from .picture import (
    COLOURS,
    FONT_SIZES,
    HIGHLIGHT,
    LINE_COLOUR,
    MARGIN,
    ROW,
    Picture,
    Text,
    stacked,
)
from .typesetting import Font, Typesetter

_POINTS_PER_PIXEL = 0.75
# Viewers show no larger page, so a larger picture is scaled down.
_MOST_POINTS = 14_400
_ITALIC_SLANT = 0.2

_Glyphs = dict[Font, dict[int, str]]
"""The glyphs of each font that the document uses, with the text that each stands for."""


def write_pdf(pages: Iterable[Sequence[Picture]], typesetter: Typesetter) -> bytes:
    """Return a document whose pages are each cropped to their pictures, one below the other."""
    pdf, fonts = pydyf.PDF(), pydyf.Dictionary()
    pdf.add_object(fonts)
    used: _Glyphs = {}
    for pictures in pages:
        width, height, origins = stacked(pictures)
        scale = min(_POINTS_PER_PIXEL, _MOST_POINTS / max(width, height))
        content = pydyf.Stream(compress=True)
        for picture, origin in zip(pictures, origins, strict=True):
            content.push_state()
            # From here on the unit is a pixel, and y grows downward as in a picture.
            content.set_matrix(scale, 0, 0, -scale, MARGIN * scale, (height - origin) * scale)
            _draw_shapes(content, picture)
            for text in sorted(picture.texts, key=lambda text: (text.y, text.x)):
                _draw_text(content, text, typesetter, used)
            content.pop_state()
        page = {
            "Type": "/Page",
            "Parent": pdf.pages.reference,
            "MediaBox": pydyf.Array([0, 0, width * scale, height * scale]),
            "Resources": pydyf.Dictionary({"Font": fonts.reference}),
            "Contents": _added(pdf, content),
        }
        pdf.add_page(pydyf.Dictionary(page))
    for number, (font, glyphs) in enumerate(used.items()):
        fonts[f"F{number}"] = _embed(pdf, font, glyphs)
    # Later versions make older pdfLaTeX warn when it includes the file.
    pdf.write(file := io.BytesIO(), version=b"1.5")
    return file.getvalue()


def _draw_shapes(content: pydyf.Stream, picture: Picture) -> None:
    content.set_color_rgb(*_rgb(LINE_COLOUR), stroke=True)
    content.set_color_rgb(*_rgb(LINE_COLOUR))
    content.set_line_cap(2)
    for x1, y1, x2, y2 in picture.lines:
        content.move_to(x1, y1 * ROW)
        content.line_to(x2, y2 * ROW)
        content.stroke()
    for x, y in picture.arrows:
        content.move_to(x - 3, y * ROW)
        content.line_to(x + 3, y * ROW)
        content.line_to(x, y * ROW + 8)
        content.fill()


def _draw_text(content: pydyf.Stream, text: Text, typesetter: Typesetter, used: _Glyphs) -> None:
    glyphs, width = typesetter.set(text.text, text.style)
    size, slant = FONT_SIZES[text.style], _ITALIC_SLANT * (text.style == "function")
    left, baseline = text.x - width * size / 2, text.y * ROW + size * 0.35
    content.set_color_rgb(*_rgb(HIGHLIGHT if text.is_highlighted else COLOURS[text.style]))
    content.begin_text()
    font = None
    for glyph in glyphs:
        own = used.setdefault(glyph.font, {})
        own[glyph.number] = own.get(glyph.number) or glyph.text
        if glyph.font is not font:
            font = glyph.font
            content.set_font_size(f"F{list(used).index(font)}", size)
        content.set_text_matrix(1, 0, slant, -1, left + glyph.x * size, baseline - glyph.y * size)
        content.show_text(f"<{glyph.number:04x}>")
    content.end_text()
    if text.is_highlighted:
        content.rectangle(left, baseline + 1.5, width * size, 1)
        content.fill()


def _rgb(colour: str) -> list[float]:
    return [value / 255 for value in bytes.fromhex(colour[1:])]


def _embed(pdf: pydyf.PDF, font: Font, glyphs: dict[int, str]) -> bytes:
    """Add the part of a font that has these glyphs, under their own numbers."""
    wanted = hb.SubsetInput()
    wanted.glyph_set.update(set(glyphs))
    wanted.flags = hb.SubsetFlags.RETAIN_GIDS | hb.SubsetFlags.NOTDEF_OUTLINE
    data = hb.subset(font.face, wanted).blob.data
    own_name = font.face.get_name(hb.OTNameIdPredefined.POSTSCRIPT_NAME) or "Font"
    # Six letters must tell one subset of a font from another.
    letters = "".join(chr(ord("A") + byte % 26) for byte in sha256(data).digest()[:6])
    name = f"/{letters}+{re.sub(r'[^A-Za-z0-9-]', '', own_name)}"
    descriptor = {
        "Type": "/FontDescriptor",
        "FontName": name,
        "FontFile2": _added(pdf, pydyf.Stream([data], {"Length1": len(data)}, compress=True)),
        # Viewers need these, but draw nothing by them once the font is embedded.
        "FontBBox": pydyf.Array([-1000, -500, 2000, 1250]),
        "Flags": 4,
        "ItalicAngle": 0,
        "Ascent": 760,
        "Descent": -240,
        "CapHeight": 730,
        "StemV": 80,
    }
    system = {"Registry": pydyf.String("Adobe"), "Ordering": pydyf.String("Identity")}
    widths = [f"{glyph} [{1000 * font.advance(glyph):.0f}]" for glyph in sorted(glyphs)]
    descendant = {
        "Type": "/Font",
        "Subtype": "/CIDFontType2",
        "BaseFont": name,
        "CIDSystemInfo": pydyf.Dictionary({**system, "Supplement": 0}),
        "CIDToGIDMap": "/Identity",
        "W": pydyf.Array(widths),
        "FontDescriptor": _added(pdf, pydyf.Dictionary(descriptor)),
    }
    whole = {
        "Type": "/Font",
        "Subtype": "/Type0",
        "BaseFont": name,
        "Encoding": "/Identity-H",
        "DescendantFonts": pydyf.Array([_added(pdf, pydyf.Dictionary(descendant))]),
        "ToUnicode": _added(pdf, pydyf.Stream(_character_map(glyphs), compress=True)),
    }
    return _added(pdf, pydyf.Dictionary(whole))


def _character_map(glyphs: dict[int, str]) -> list[str]:
    """Return the lines of the table by which a viewer finds and copies the text."""
    return [
        "/CIDInit /ProcSet findresource begin 12 dict begin begincmap",
        "/CMapName /Adobe-Identity-UCS def /CMapType 2 def",
        "1 begincodespacerange <0000> <ffff> endcodespacerange",
        *(
            f"1 beginbfchar <{glyph:04x}> <{text.encode('utf-16-be').hex()}> endbfchar"
            for glyph, text in glyphs.items()
            if glyph and text
        ),
        "endcmap CMapName currentdict /CMap defineresource pop end end",
    ]


def _added(pdf: pydyf.PDF, item: pydyf.Object) -> bytes:
    pdf.add_object(item)
    return item.reference
