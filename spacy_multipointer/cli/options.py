"""The options that several commands share."""

import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Annotated

import typer

from ..errors import InputError
from ..formats import FORMATS
from ..treebanks import TreebankReader, read_treebank
from ..treebanks.inputs import ErrorHandler

__all__ = [
    "Encoding",
    "FromFormat",
    "Inputs",
    "Output",
    "SkipErrors",
    "ToFormat",
    "read_inputs",
    "skipping_errors",
]

_FAULTS_SHOWN = 20


def _check_format(name: str | None) -> str | None:
    if name is not None and name not in FORMATS:
        raise typer.BadParameter(f"{name!r} is not one of {', '.join(FORMATS)}")
    return name


Inputs = Annotated[
    list[str] | None,
    typer.Argument(
        metavar="[INPUT]...",
        help="Files, folders or archives, compressed or not. Default: standard input.",
        show_default=False,
    ),
]
Output = Annotated[
    str | None,
    typer.Option("--output", "-o", metavar="OUT", help="A file. Default: standard output."),
]
FromFormat = Annotated[
    str | None,
    typer.Option(
        "--from",
        metavar="FORMAT",
        callback=_check_format,
        help="The input's format. Default: what its content shows.",
    ),
]
ToFormat = Annotated[
    str | None,
    typer.Option(
        "--to",
        metavar="FORMAT",
        callback=_check_format,
        help=f"One of {', '.join(FORMATS)}. Default: what the output's suffix shows.",
    ),
]
Encoding = Annotated[
    str | None,
    typer.Option(
        "--encoding",
        metavar="NAME",
        help="The input's encoding, such as gb18030. Default: as declared, UTF-8 or Latin-1.",
    ),
]
SkipErrors = Annotated[
    bool, typer.Option("--skip-errors", help="Go on after a broken sentence, and count those.")
]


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
