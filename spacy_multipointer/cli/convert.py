"""`multipointer convert`"""

import warnings
from collections.abc import Callable, Iterable, Sequence
from enum import StrEnum

import click

from ..errors import MultipointerError, MultipointerWarning
from ..treebanks import write_treebank
from ..treebanks.formats import format_for_suffix
from ..trees import Sentence
from ..trees.transforms.continuous import make_continuous
from ..trees.transforms.empties import drop_empty
from ..trees.transforms.functions import drop_functions
from ..trees.transforms.punctuation import attach_punctuation, move_punctuation_to_root
from ..trees.transforms.traces import resolve_traces
from .options import (
    INPUTS_HELP,
    continuous_option,
    encoding_option,
    from_option,
    inputs_argument,
    output_option,
    read_inputs,
    skip_errors_option,
    to_option,
)


class Empty(StrEnum):
    keep = "keep"
    drop = "drop"
    resolve = "resolve"


class Punctuation(StrEnum):
    keep = "keep"
    attach = "attach"
    root = "root"


class Functions(StrEnum):
    keep = "keep"
    drop = "drop"


_EMPTY_HELP = "Empty elements: `resolve` turns traces into crossing branches, then drops them."
_PUNCTUATION_HELP = "`attach` moves punctuation into the phrases around it, `root` out of them."
_FUNCTIONS_HELP = (
    "Default: keep them, but add no lower-case ones (Alpino's) to the labels of bracket formats."
)


@click.command(epilog=INPUTS_HELP)
@inputs_argument
@output_option
@from_option
@to_option
@click.option("--empty", type=click.Choice(Empty), default=Empty.keep, help=_EMPTY_HELP)
@click.option(
    "--punctuation",
    type=click.Choice(Punctuation),
    default=Punctuation.keep,
    help=_PUNCTUATION_HELP,
)
@click.option("--functions", type=click.Choice(Functions), help=_FUNCTIONS_HELP)
@continuous_option
@encoding_option
@skip_errors_option
def run(
    inputs: Sequence[str],
    output: str | None,
    from_format: str | None,
    to_format: str | None,
    empty: Empty,
    punctuation: Punctuation,
    functions: Functions | None,
    continuous: bool,
    encoding: str | None,
    skip_errors: bool,
) -> None:
    """Convert treebanks from one format to another."""
    if continuous and punctuation is Punctuation.root:
        raise MultipointerError(
            "--punctuation root makes the gaps that --continuous removes: leave out one of them"
        )
    with read_inputs(
        inputs, format=from_format, encoding=encoding, skip_errors=skip_errors
    ) as reader:
        sentences: Iterable[Sentence] = reader
        for transform in chosen_transforms(empty, punctuation, functions, continuous=continuous):
            sentences = map(transform, sentences)
        if reader.format is None:
            warnings.warn("the input holds no sentences", MultipointerWarning, stacklevel=1)
        may_cross = not continuous and (empty is Empty.resolve or punctuation is Punctuation.root)
        write_treebank(
            sentences,
            output,
            format=to_format or _default_format(output, reader.format, may_cross),
            all_functions=functions is Functions.keep
            or reader.format in ("bracket", "discbracket"),
        )


def _default_format(output: str | None, read: str | None, may_cross: bool) -> str | None:
    """What the suffix shows, or else the input's own format where that will do."""
    shown = format_for_suffix(output or "")
    if shown == "tiger" and read == "alpino" and ".xml" in str(output).lower():
        return "alpino"
    if shown is not None:
        return shown
    if read == "spacy":
        return "jsonl"
    return "discbracket" if read == "bracket" and may_cross else read


def chosen_transforms(
    empty: Empty, punctuation: Punctuation, functions: Functions | None, *, continuous: bool = False
) -> list[Callable[[Sentence], Sentence]]:
    steps = [
        (empty is Empty.resolve, resolve_traces),
        (empty is Empty.drop, drop_empty),
        (punctuation is Punctuation.attach, attach_punctuation),
        (punctuation is Punctuation.root, move_punctuation_to_root),
        # Before the functions go, since they show heads and topics.
        (continuous, make_continuous),
        (functions is Functions.drop, drop_functions),
    ]
    return [transform for is_asked, transform in steps if is_asked]
