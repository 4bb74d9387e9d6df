"""`multipointer draw`"""

import shutil
import warnings
from collections.abc import Iterator, Sequence
from enum import StrEnum
from itertools import chain, islice
from pathlib import Path

import click

from ..draw import Figure, PictureFormat, format_of_path, write_pictures
from ..errors import MultipointerError, MultipointerWarning
from ..query import Pattern
from ..query.report import Hit
from ..treebanks import open_output
from .options import (
    INPUTS_HELP,
    encoding_option,
    from_option,
    inputs_argument,
    output_option,
    skip_errors_option,
)
from .selection import (
    Empty,
    Punctuation,
    empty_option,
    find_hits,
    head_rules_option,
    limit_option,
    punctuation_option,
    read_hits,
)


class To(StrEnum):
    text = "text"
    svg = "svg"
    html = "html"
    tikz = "tikz"
    tex = "tex"


class Layer(StrEnum):
    constituents = "constituents"
    dependencies = "dependencies"
    both = "both"


class Tags(StrEnum):
    short = "short"
    full = "full"
    none = "none"


_TO_HELP = "`tex` is a whole document, `tikz` bare pictures. Default: what the suffix shows."
_LAYER_HELP = "Default: both in HTML, and otherwise the first that a sentence has."
_TAGS_HELP = "`short` is the coarse tag, or the tag without its features."
_PATTERN_HELP = "Draw only the sentences that match, and highlight the matches."
_PHRASE_HELP = "With --pattern: draw each matched phrase without the rest of its sentence."
_SENTENCE_HELP = "Draw only this sentence of a file, counted from 1. Can be repeated."
_WIDTH_HELP = "Cut text into strips of N columns; 0 for none. Default: a terminal's width."


@click.command(epilog=INPUTS_HELP)
@inputs_argument
@output_option
@click.option("--to", type=click.Choice(To), help=_TO_HELP)
@click.option("--layer", type=click.Choice(Layer), help=_LAYER_HELP)
@click.option("--tags", type=click.Choice(Tags), default=Tags.short, help=_TAGS_HELP)
@click.option(
    "--sentence", type=click.IntRange(min=1), multiple=True, metavar="N", help=_SENTENCE_HELP
)
@click.option("--pattern", help=_PATTERN_HELP)
@click.option("--phrase", is_flag=True, help=_PHRASE_HELP)
@limit_option
@click.option("--width", type=click.IntRange(min=0), metavar="N", help=_WIDTH_HELP)
@head_rules_option
@empty_option
@punctuation_option
@from_option
@encoding_option
@skip_errors_option
def run(
    inputs: Sequence[str],
    output: str | None,
    to: To | None,
    layer: Layer | None,
    tags: Tags,
    sentence: Sequence[int],
    pattern: str | None,
    phrase: bool,
    limit: int | None,
    width: int | None,
    head_rules: str | None,
    empty: Empty,
    punctuation: Punctuation,
    from_format: str | None,
    encoding: str | None,
    skip_errors: bool,
) -> None:
    """Draw trees as text, or to a .svg, .html, .tex or .tikz file."""
    if phrase and pattern is None:
        raise MultipointerError("--phrase draws what a pattern matches: add --pattern")
    compiled = None if pattern is None else Pattern(pattern)
    picture_format = to.value if to else _format_for(output)
    with (
        read_hits(inputs, from_format, encoding, skip_errors, empty, punctuation) as hits,
        open_output(output) as out,
    ):
        if sentence:
            hits = (hit for hit in hits if hit.number in sentence)
        if compiled:
            hits = find_hits(compiled, hits, head_rules)
        figures = (figure for hit in islice(hits, limit) for figure in _figures(hit, phrase, tags))
        if (first := next(figures, None)) is None:
            cause = "no sentence was selected" if sentence or compiled else "the input is empty"
            raise MultipointerError(f"there is nothing to draw: {cause}")
        if layer and layer is not Layer.both:
            _warn_if_missing(first, layer)
        if width is None and out.isatty():
            width = shutil.get_terminal_size().columns
        pieces = write_pictures(
            chain([first], figures),
            picture_format,
            layer=layer.value if layer else None,
            width=width,
        )
        out.writelines(pieces)


def _format_for(output: str | None) -> PictureFormat:
    if shown := format_of_path(Path(output or "")):
        return shown
    raise MultipointerError(
        f"{output} shows no picture format: end it in .svg, .html, .tex, .tikz or .txt, or use --to"
    )


def _figures(hit: Hit, as_phrases: bool, tags: Tags) -> Iterator[Figure]:
    caption = f"{Path(hit.source).name}:{hit.number}"
    nodes = dict.fromkeys(match.node for match in hit.matches)
    if as_phrases:
        yield from (Figure(hit.sentence, node, (), caption, tags.value) for node in nodes)
    else:
        yield Figure(hit.sentence, None, nodes, caption, tags.value)


def _warn_if_missing(figure: Figure, layer: Layer) -> None:
    sentence = figure.sentence
    if (sentence.tree if layer is Layer.constituents else sentence.dependencies) is None:
        message = f"{figure.caption} has no {layer}: only its words are drawn"
        warnings.warn(message, MultipointerWarning, stacklevel=2)
