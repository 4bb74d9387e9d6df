"""`multipointer convert`"""

import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from functools import partial

import click

from ..errors import InputError, MultipointerError, MultipointerWarning
from ..training.join import join_layers, pair_layers
from ..treebanks import write_treebank
from ..treebanks.formats import Layer, format_for_suffix, get_format
from ..treebanks.formats.layers import describe_layers, find_layers
from ..trees import Sentence
from ..trees.confidence import find_least_confident
from . import options
from .overwriting import is_in_place, refuse_overwriting
from .transforming import transform

_EMPTY_HELP = "Empty elements: `resolve` turns traces into crossing branches, then drops them."
_PUNCTUATION_HELP = "`attach` moves punctuation into the phrases around it, `root` out of them."
_DROP_HELP = "Replace these phrases, such as NML, with their children. Can be repeated."
_DOUBT_HELP = (
    "Only the N sentences that are most worth correcting: those with the most doubtful parses, "
    "whole ones of moderate length first, and no near-duplicates."
)
_JOIN_HELP = "Of two inputs, take constituents and tags from one, and dependencies from the other."
_FUNCTIONS_HELP = (
    "Default: keep them, but add no lower-case ones (Alpino's) to the labels of bracket formats."
)


@click.command(epilog=options.INPUTS_HELP)
@options.inputs
@options.output
@options.from_format
@options.to_format
@click.option("--empty", type=options.EMPTY, default="keep", help=_EMPTY_HELP)
@click.option("--punctuation", type=options.PUNCTUATION, default="keep", help=_PUNCTUATION_HELP)
@click.option("--functions", type=options.FUNCTIONS, help=_FUNCTIONS_HELP)
@options.continuous
@click.option("--drop-label", multiple=True, metavar="LABEL", help=_DROP_HELP)
@click.option("--least-confident", type=click.IntRange(min=1), metavar="N", help=_DOUBT_HELP)
@click.option("--join", is_flag=True, help=_JOIN_HELP)
@options.encoding
@options.skip_errors
def run(
    inputs: Sequence[str],
    output: str | None,
    from_format: str | None,
    to_format: str | None,
    empty: str,
    punctuation: str,
    functions: str | None,
    continuous: bool,
    drop_label: Sequence[str],
    least_confident: int | None,
    join: bool,
    encoding: str | None,
    skip_errors: bool,
) -> None:
    """Convert treebanks from one format to another."""
    change = partial(
        transform,
        empty=empty,
        punctuation=punctuation,
        functions=functions,
        continuous=continuous,
        dropped_labels=drop_label,
    )
    in_place = not (join or least_confident) and is_in_place(output, inputs or ["-"])
    if not in_place:
        refuse_overwriting(output, inputs or ["-"], from_format)
    if join:
        layers = [_read(path, from_format, encoding, skip_errors) for path in inputs]
        joined = change(iter(_join(layers)))
        if least_confident:
            joined = iter(find_least_confident(joined, least_confident))
        format = to_format or format_for_suffix(output or "") or "jsonl"
        write_treebank(joined, output, format=format, all_functions=functions == "keep")
        return
    skips = skip_errors and not in_place
    with (
        _explaining_unskipped_fault() if skip_errors and in_place else nullcontext(),
        options.read_inputs(inputs, from_format, encoding, skips) as reader,
    ):
        chosen = iter(find_least_confident(reader, least_confident)) if least_confident else reader
        sentences = change(chosen)
        if reader.format is None:
            warnings.warn("the input holds no sentences", MultipointerWarning, stacklevel=1)
        may_cross = not continuous and (empty == "resolve" or punctuation == "root")
        written = to_format or _default_format(output, reader.format, may_cross, in_place)
        if in_place and written:
            sentences = _refusing_lost_trees(sentences, written)
        set_aside = options.SetAside()
        write_treebank(
            set_aside.watch((reader.source, sentence) for sentence in sentences),
            output,
            format=written,
            all_functions=functions == "keep" or reader.format in ("bracket", "discbracket"),
            on_error=set_aside if skips else None,
        )


@contextmanager
def _explaining_unskipped_fault() -> Iterator[None]:
    try:
        yield
    except InputError as error:
        cause = f"{error.cause}. Skipping it would cut down the input: write somewhere else"
        raise InputError(cause, error.source, error.line) from None


def _refusing_lost_trees(sentences: Iterator[Sentence], format: str) -> Iterator[Sentence]:
    unwritten = (Layer.CONSTITUENTS | Layer.DEPENDENCIES) & ~get_format(format).holds
    for sentence in sentences:
        if lost := find_layers(sentence) & unwritten:
            raise MultipointerError(
                f"as {format}, the input would lose its {describe_layers(lost)}: "
                "write somewhere else"
            )
        yield sentence


def _read(path: str, format: str | None, encoding: str | None, skip_errors: bool) -> list[Sentence]:
    with options.read_inputs([path], format, encoding, skip_errors) as reader:
        return list(reader)


def _join(layers: Sequence[list[Sentence]]) -> list[Sentence]:
    """Join two inputs. The first gives the constituents, unless only it has dependencies."""
    if len(layers) != 2:
        raise MultipointerError("--join takes two inputs: the constituents, and the dependencies")
    trees, arcs = layers if any(s.dependencies for s in layers[1]) else layers[::-1]
    if not any(s.tree for s in trees) or not any(s.dependencies for s in arcs):
        raise MultipointerError(
            "--join needs constituents in one input, and dependencies in the other"
        )
    try:
        pairs, joined = pair_layers(trees, arcs), join_layers(trees, arcs, keep_leaves=True)
    except MultipointerError as error:
        # Only training can take the layers as separate corpora.
        raise MultipointerError(str(error).partition(", or join by")[0]) from None
    if n_alone := sum(None in pair for pair in pairs):
        message = f"sentences that are in only one input keep the trees that they have ({n_alone})"
        warnings.warn(message, MultipointerWarning, stacklevel=1)
    if n_changed := sum(
        (old.tag, old.lemma, old.morph) != (new.tag, new.lemma, new.morph) and bool(old.tag)
        for (_, given), sentence in zip(pairs, joined, strict=True)
        for old, new in zip(given.words if given else (), sentence.words, strict=False)
    ):
        message = f"where tags, lemmas or features differ, the constituents' are kept ({n_changed})"
        warnings.warn(message, MultipointerWarning, stacklevel=1)
    return joined


def _default_format(
    output: str | None, read: str | None, may_cross: bool, in_place: bool
) -> str | None:
    """Return the format that the suffix shows, or else the input's own where that will do."""
    shown = format_for_suffix(output or "")
    if in_place and shown and get_format(shown).module != read:
        # Brackets in a .txt file, for example, stay brackets.
        shown = None
    if shown == "tiger" and read == "alpino" and ".xml" in str(output).lower():
        return "alpino"
    if shown is not None:
        return shown
    if read == "spacy":
        return "jsonl"
    if read in ("bracket", "conll2012"):
        return "discbracket" if may_cross else "bracket"
    return read
