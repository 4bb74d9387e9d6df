"""Texts as glyphs of the package's own fonts, for the pictures that must look the same anywhere."""

import unicodedata
from collections.abc import Sequence
from functools import cache, lru_cache
from math import ceil
from os import PathLike
from pathlib import Path
from typing import NamedTuple

import uharfbuzz as hb

from ..errors import InputError
from .picture import FONT_SIZES, PIXELS, Style

_FOLDER = Path(__file__).with_name("fonts")
_REGULAR, _BOLD, _CJK = "DejaVuSans.ttf", "DejaVuSans-Bold.ttf", "DroidSansFallback.ttf"
# Whether each bidirectional class runs leftward. The other classes follow their neighbours.
_IS_LEFTWARD = {"R": True, "AL": True, "L": False, "EN": False, "AN": False}


class Font:
    """A TrueType font. Its lengths are in ems."""

    def __init__(self, path: Path) -> None:
        self.face = hb.Face(hb.Blob(path.read_bytes()))
        if "glyf" not in self.face.table_tags:
            raise InputError("this is no TrueType font: give a .ttf or .ttc file", str(path))
        self.shaper = hb.Font(self.face)

    def has(self, character: str) -> bool:
        return self.shaper.get_nominal_glyph(ord(character)) is not None

    def advance(self, glyph: int) -> float:
        return self.shaper.get_glyph_h_advance(glyph) / self.face.upem


class Glyph(NamedTuple):
    font: Font
    number: int
    x: float
    y: float
    text: str
    """The characters that it stands for, if it is the first glyph of those."""


class SetText(NamedTuple):
    """A text's glyphs from left to right, and its width. Lengths are in ems."""

    glyphs: list[Glyph]
    width: float


class Typesetter:
    """Sets each character in the first font that has it. The user's fonts come before ours."""

    def __init__(self, paths: Sequence[str | PathLike[str]] = ()) -> None:
        self._given = [Font(Path(path)) for path in paths]
        self.missing: set[str] = set()
        """The characters that no font has had."""
        self.set = lru_cache(maxsize=1 << 12)(self._set)
        self.metrics = PIXELS._replace(measure=self._measure)

    def _measure(self, text: str, style: Style) -> int:
        return ceil(self.set(text, style).width * FONT_SIZES[style]) + 1

    def _set(self, text: str, style: Style) -> SetText:
        glyphs, x = [], 0.0
        for font, run in self._runs(text, style):
            buffer, upem = hb.Buffer(), font.face.upem
            buffer.add_codepoints(list(map(ord, run)))
            buffer.cluster_level = hb.BufferClusterLevel.MONOTONE_CHARACTERS
            buffer.guess_segment_properties()
            # Without ligatures, a search in the PDF finds every word.
            hb.shape(font.shaper, buffer, {"liga": False})
            starts = sorted({info.cluster for info in buffer.glyph_infos})
            texts = {a: run[a:b] for a, b in zip(starts, [*starts[1:], len(run)], strict=False)}
            for info, place in zip(buffer.glyph_infos, buffer.glyph_positions, strict=True):
                own = texts.pop(info.cluster, "")
                if not info.codepoint:
                    self.missing.update(each for each in own if not font.has(each))
                left, up = x + place.x_offset / upem, place.y_offset / upem
                glyphs.append(Glyph(font, info.codepoint, left, up, own))
                x += place.x_advance / upem
        return SetText(glyphs, x)

    def _runs(self, text: str, style: Style) -> list[tuple[Font, str]]:
        """Cut a text where its font or its direction changes, and order the runs from the left."""
        names = (_BOLD, _REGULAR, _CJK) if style == "phrase" else (_REGULAR, _CJK)
        fonts = [*self._given, *map(_own_font, names)]
        directions = [_IS_LEFTWARD.get(unicodedata.bidirectional(each)) for each in text]
        is_leftward = goes_left = next((way for way in directions if way is not None), False)
        runs: list[tuple[Font, str]] = []
        for character, way in zip(text, directions, strict=True):
            font = next((font for font in fonts if font.has(character)), _own_font(_REGULAR))
            is_attached = unicodedata.category(character) in ("Mn", "Mc", "Me", "Cf")
            if runs and (is_attached or (font is runs[-1][0] and way in (None, goes_left))):
                runs[-1] = runs[-1][0], runs[-1][1] + character
            else:
                runs.append((font, character))
                goes_left = goes_left if way is None else way
        return runs[::-1] if is_leftward else runs


@cache
def _own_font(name: str) -> Font:
    return Font(_FOLDER / name)
