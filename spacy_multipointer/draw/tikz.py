r"""Pictures for LaTeX. They need `\usepackage{tikz}` alone, and scale with the font."""

import re
import unicodedata
from collections.abc import Iterable, Iterator

from ..errors import MultipointerError
from .figure import Figure, Layer
from .layout import lay_out
from .picture import FONT_SIZES, PIXELS, ROW, Picture

_EM = FONT_SIZES["word"]
# TeX's largest length is 16,383 pt: this many ems of a 12 pt font.
_MAX_EMS = 1300
_OPTIONS = rf"""x=1em, y=-{ROW / _EM:.3f}em, line cap=rect,
  every node/.style={{anchor=base, inner sep=0pt, yshift=-.25em}},
  word/.style={{}}, tag/.style={{scale=.7}}, phrase/.style={{scale=.8, font=\bfseries}},
  function/.style={{scale=.75, font=\itshape}}, highlight/.style={{text=purple}}"""
_PREAMBLE = r"""\documentclass{article}
\usepackage{iftex,tikz}
\ifPDFTeX
  \usepackage[T1]{fontenc}
  \IfFileExists{lmodern.sty}{\usepackage{lmodern}}{}
  % A character that pdfLaTeX lacks is shown as a box, with a warning.
  \makeatletter
  \def\UTFviii@undefined@err#1{\@latex@warning{No glyph for \detokenize{#1}}\fbox{?}}
  \makeatother
\fi
\ifLuaTeX \let\pdfpagewidth\pagewidth \let\pdfpageheight\pageheight \fi
% Each picture is a page of its own size.
\hoffset=-1in \voffset=-1in
\newsavebox\tree
\newenvironment{treepage}{\begin{lrbox}{0}}{\end{lrbox}\global\setbox\tree\box0
  \global\pdfpagewidth=\dimexpr\wd\tree+8pt\relax
  \global\pdfpageheight=\dimexpr\ht\tree+\dp\tree+8pt\relax
  \shipout\vbox{\kern4pt\hbox{\kern4pt\box\tree}}}
\begin{document}
"""
_GREEK = (
    "alpha beta gamma delta varepsilon zeta eta theta iota kappa lambda mu nu xi - pi rho varsigma "
    "sigma tau upsilon varphi chi psi omega Gamma Delta Theta Lambda Xi Pi Sigma Phi Psi Omega "
    "leq geq approx neq infty -"
)
_ESCAPES = (
    {
        character: rf"$\{name}$"
        for character, name in zip(
            "αβγδεζηθικλμνξοπρςστυφχψωΓΔΘΛΞΠΣΦΨΩ≤≥≈≠∞−", _GREEK.split(), strict=True
        )
    }
    | {character: f"\\{character}" for character in "#$%&_{}"}
    | {
        "ο": "$o$",
        "−": "$-$",
        "\\": r"\textbackslash{}",
        "^": r"\textasciicircum{}",
        "~": r"\textasciitilde{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        # Under babel's Dutch and German, a bare quote is a command.
        '"': r"\texttt{\char34}",
        "…": r"\dots{}",
    }
)
# Pairs that fonts would join into a dash, a low quote or an inverted mark.
_LIGATURE = re.compile(r"(?<=-)(?=-)|(?<=,)(?=,)|(?<=[!?])(?=`)")


def write_tikz(figures: Iterable[Figure], layer: Layer | None, *, fits_line: bool) -> Iterator[str]:
    r"""Bare `tikzpicture`s, to `\input` into a paper."""
    for number, picture in enumerate(_pictures(figures, layer, fits_line)):
        yield "\n" * bool(number) + picture


def write_latex(figures: Iterable[Figure], layer: Layer | None = None) -> Iterator[str]:
    """A whole document, with a cropped page for each picture."""
    yield _PREAMBLE
    for picture in _pictures(figures, layer, fits_line=False):
        yield f"\\begin{{treepage}}\n{picture}\\end{{treepage}}\n"
    yield "\\end{document}\n"


def _pictures(figures: Iterable[Figure], layer: Layer | None, fits_line: bool) -> Iterator[str]:
    for figure in figures:
        for picture in lay_out(figure, layer, PIXELS):
            if max(picture.width, picture.height * ROW) > _MAX_EMS * _EM:
                raise MultipointerError(
                    f"the tree of {figure.name!r} is larger than TeX can "
                    f"draw ({_MAX_EMS} em): draw one of its phrases, or use SVG"
                )
            yield "\n".join(_commands(picture, fits_line)) + "\n"


def _commands(picture: Picture, fits_line: bool) -> Iterator[str]:
    # In running text, a picture has an indent before it and a space after it.
    scale = rf"min(1, (\linewidth - \parindent - .7em) / {picture.width / _EM:.2f}em)"
    fitting = f",\n  scale={{{scale}}}, transform shape,\n  line width={{.4pt * {scale}}}"
    yield rf"\begin{{tikzpicture}}[{_OPTIONS}{fitting * fits_line}]"
    if fits_line:
        corners = _point(0, -0.5), _point(picture.width, picture.height - 0.5)
        yield rf"\useasboundingbox {corners[0]} rectangle {corners[1]};"
    for x1, y1, x2, y2 in picture.lines:
        yield rf"\draw {_point(x1, y1)} -- {_point(x2, y2)};"
    for x, y in picture.arrows:
        yield rf"\fill {_point(x - 3, y)} -- {_point(x + 3, y)} -- {_point(x, y + 0.5)} -- cycle;"
    for text in picture.texts:
        style = text.style + ", highlight" * text.is_highlighted
        yield rf"\node[{style}] at {_point(text.x, text.y)} {{{_escape(text.text)}}};"
    yield r"\end{tikzpicture}"


def _point(x: float, y: float) -> str:
    return f"({x / _EM:.2f},{y:g})"


def _escape(text: str) -> str:
    # pdfLaTeX knows accented letters only in their composed form.
    composed = unicodedata.normalize("NFC", text)
    return _LIGATURE.sub("{}", "".join(_ESCAPES.get(letter, letter) for letter in composed))
