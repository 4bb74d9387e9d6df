"""The options that several commands share."""

import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import click

from ..errors import InputError
from ..treebanks import TreebankReader, read_treebank
from ..treebanks.formats import FORMATS
from ..treebanks.inputs import ErrorHandler

_FAULTS_SHOWN = 20

INPUTS_HELP = "INPUT: files, folders or archives, compressed or not. Default: standard input."

inputs_argument = click.argument("inputs", metavar="[INPUT]...", nargs=-1)
output_option = click.option(
    "--output", "-o", metavar="OUT", help="A file. Default: standard output."
)
from_option = click.option(
    "--from",
    "from_format",
    type=click.Choice(FORMATS),
    metavar="FORMAT",
    help="The input's format. Default: what its content shows.",
)
to_option = click.option(
    "--to",
    "to_format",
    type=click.Choice(FORMATS),
    metavar="FORMAT",
    help=f"One of {', '.join(FORMATS)}. Default: what the output's suffix shows.",
)
encoding_option = click.option(
    "--encoding",
    metavar="NAME",
    help="The input's encoding, such as gb18030. Default: as declared, UTF-8 or Latin-1.",
)
continuous_option = click.option(
    "--continuous",
    is_flag=True,
    help="Trees without crossing branches, in the treebank's own continuous style.",
)
skip_errors_option = click.option(
    "--skip-errors", is_flag=True, help="Go on after a broken sentence, and count those."
)


@contextmanager
def skipping_errors(skip_errors: bool) -> Iterator[ErrorHandler | None]:
    """An `on_error` for `--skip-errors`. The count goes to standard error when the block ends."""
    n_skipped = 0

    def skip(error: InputError) -> None:
        nonlocal n_skipped
        n_skipped += 1
        if n_skipped <= _FAULTS_SHOWN:
            print(f"Warning: {error}", file=sys.stderr)

    yield skip if skip_errors else None
    if n_skipped:
        what = "sentence or file" if n_skipped == 1 else "sentences or files"
        print(f"Skipped {n_skipped} broken {what}.", file=sys.stderr)


@contextmanager
def read_inputs(
    inputs: Sequence[str] | None,
    *,
    format: str | None = None,
    encoding: str | None = None,
    skip_errors: bool = False,
) -> Iterator[TreebankReader]:
    """The sentences of a command's inputs, or of standard input if there are none."""
    with skipping_errors(skip_errors) as on_error:
        yield read_treebank(inputs or "-", format=format, encoding=encoding, on_error=on_error)
