"""`multipointer draw`"""

import shutil
import sys
import warnings
from collections.abc import Iterator, Sequence
from itertools import chain, islice
from pathlib import Path
from typing import get_args

import click

from ..draw import IMAGE_FORMATS, Figure, Layer, PictureFormat, Tags, format_of_path, write_pictures
from ..errors import MultipointerError, MultipointerWarning
from ..query import Pattern
from ..query.pattern_files import expand_macros, read_macros
from ..query.report import Hit
from ..treebanks import open_output
from ..treebanks.output import is_standard_output, open_binary_output
from . import options, selection
from .overwriting import refuse_overwriting

_TO_HELP = "`tex` is a whole document, `tikz` bare pictures. Default: what the suffix shows."
_LAYER_HELP = "Default: both in HTML, and otherwise the first that a sentence has."
_TAGS_HELP = "`short` is the coarse tag, or the tag without its features."
_PATTERN_HELP = "Draw only the sentences that match, and highlight the matches."
_PHRASE_HELP = "With --pattern: draw each matched phrase without the rest of its sentence."
_SENTENCE_HELP = "Draw only this sentence of a file, counted from 1. Can be repeated."
_WIDTH_HELP = (
    "Cut text into strips of N columns. Default: a terminal's width. "
    "With 0, text is not cut, and TikZ is not shrunk to fit the line."
)
_FONT_HELP = "A TrueType font for PNG and PDF, to use before their own. Can be repeated."


@click.command(epilog=options.INPUTS_HELP)
@options.inputs
@options.output
@click.option("--to", type=click.Choice(get_args(PictureFormat)), help=_TO_HELP)
@click.option("--layer", type=click.Choice(get_args(Layer)), help=_LAYER_HELP)
@click.option("--tags", type=click.Choice(get_args(Tags)), default="short", help=_TAGS_HELP)
@click.option(
    "--sentence", type=click.IntRange(min=1), multiple=True, metavar="N", help=_SENTENCE_HELP
)
@click.option("--pattern", help=_PATTERN_HELP)
@click.option("--phrase", is_flag=True, help=_PHRASE_HELP)
@selection.limit
@click.option("--width", type=click.IntRange(min=0), metavar="N", help=_WIDTH_HELP)
@click.option("--font", multiple=True, metavar="FILE", help=_FONT_HELP)
@selection.continuous
@selection.head_rules
@selection.macros
@selection.empty
@selection.punctuation
@options.from_format
@options.encoding
@options.skip_errors
def run(
    inputs: Sequence[str],
    output: str | None,
    to: PictureFormat | None,
    layer: Layer | None,
    tags: Tags,
    sentence: Sequence[int],
    pattern: str | None,
    phrase: bool,
    limit: int | None,
    width: int | None,
    font: Sequence[str],
    continuous: bool | None,
    head_rules: str | None,
    macros: str | None,
    empty: str,
    punctuation: str,
    from_format: str | None,
    encoding: str | None,
    skip_errors: bool,
) -> None:
    """Draw trees as text, or to a .png, .pdf, .svg, .html, .tex or .tikz file."""
    if phrase and pattern is None:
        raise MultipointerError("--phrase draws what a pattern matches: add --pattern")
    compiled = None if pattern is None else Pattern(expand_macros(pattern, read_macros(macros)))
    refuse_overwriting(output, [*(inputs or ["-"]), head_rules, macros, *font], from_format)
    picture_format = to or _format_for(output)
    if picture_format in IMAGE_FORMATS and is_standard_output(output) and sys.stdout.isatty():
        raise MultipointerError(f"a terminal cannot show a {picture_format}: name a file with -o")
    with selection.read_hits(
        inputs, from_format, encoding, skip_errors, empty, punctuation, continuous
    ) as hits:
        if sentence:
            hits = (hit for hit in hits if hit.number in sentence)
        if compiled:
            searched = selection.match_sentences(
                compiled, hits, continuous, head_rules, skip_errors
            )
            hits = (hit for hit in searched if hit.matches)
        figures = (figure for hit in islice(hits, limit) for figure in _figures(hit, phrase, tags))
        if (first := next(figures, None)) is None:
            cause = "no sentence was selected" if sentence or compiled else "the input is empty"
            raise MultipointerError(f"there is nothing to draw: {cause}")
        if layer and layer != "both":
            _warn_if_missing(first, layer)
        _write(chain([first], figures), output, picture_format, layer, width, font)


def _write(
    figures: Iterator[Figure],
    output: str | None,
    format: PictureFormat,
    layer: Layer | None,
    width: int | None,
    fonts: Sequence[str],
) -> None:
    if format in IMAGE_FORMATS:
        from ..draw.images import write_image

        with open_binary_output(output) as file:
            file.write(write_image(figures, format, layer, fonts))
        return
    with open_output(output) as out:
        if width is None and out.isatty():
            width = shutil.get_terminal_size().columns
        out.writelines(write_pictures(figures, format, layer=layer, width=width))


def _format_for(output: str | None) -> PictureFormat:
    if shown := format_of_path(Path(output or "")):
        return shown
    raise MultipointerError(
        f"{output} shows no picture format: end it in .png, .pdf, .svg, .html, .tex, .tikz or "
        ".txt, or use --to"
    )


def _figures(hit: Hit, as_phrases: bool, tags: Tags) -> Iterator[Figure]:
    caption = f"{Path(hit.source).name}:{hit.number}"
    nodes = hit.matches.nodes if hit.matches else []
    if as_phrases:
        yield from (Figure(hit.sentence, node, (), caption, tags) for node in nodes)
    else:
        yield Figure(hit.sentence, None, nodes, caption, tags)


def _warn_if_missing(figure: Figure, layer: Layer) -> None:
    sentence = figure.sentence
    if (sentence.tree if layer == "constituents" else sentence.dependencies) is None:
        message = f"{figure.caption} has no {layer}: only its words are drawn"
        warnings.warn(message, MultipointerWarning, stacklevel=2)
