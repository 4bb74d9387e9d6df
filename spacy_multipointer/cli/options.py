"""The options that several commands share."""

import glob
import os
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import get_args

import click

from ..batch.paragraphs import Lines
from ..errors import InputError, MultipointerError
from ..treebanks import TreebankReader, read_treebank
from ..treebanks.formats import FORMATS
from ..trees import Sentence

_FAULTS_SHOWN = 20
_WRITTEN = [name for name, format in FORMATS.items() if format.writer]

EMPTY = click.Choice(["keep", "drop", "resolve"])
PUNCTUATION = click.Choice(["keep", "attach", "root"])
FUNCTIONS = click.Choice(["keep", "drop"])

INPUTS_HELP = "INPUT: files, folders or archives, compressed or not. Default: standard input."

_SHELL_EXPANDS = os.name != "nt"
_THREAD_LIMITS = ("OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS")


def _expand_inputs(context: object, parameter: object, names: Sequence[str]) -> Sequence[str]:
    """Expand `~` and wildcards on Windows, where the shell leaves that to the program."""
    if _SHELL_EXPANDS:
        return names
    return [
        path
        for name in map(os.path.expanduser, names)
        for path in ([] if os.path.exists(name) else sorted(glob.glob(name, recursive=True)))
        or [name]
    ]


def _expand_output(context: object, parameter: object, name: str | None) -> str | None:
    return name if _SHELL_EXPANDS or name is None else os.path.expanduser(name)


inputs = click.argument("inputs", metavar="[INPUT]...", nargs=-1, callback=_expand_inputs)
output = click.option(
    "--output",
    "-o",
    metavar="OUT",
    callback=_expand_output,
    help="A file. Default: standard output.",
)
from_format = click.option(
    "--from",
    "from_format",
    type=click.Choice(FORMATS),
    metavar="FORMAT",
    help="The input's format. Default: what its content shows.",
)
to_format = click.option(
    "--to",
    "to_format",
    type=click.Choice(_WRITTEN),
    metavar="FORMAT",
    help=f"One of {', '.join(_WRITTEN)}. Default: what the output's suffix shows.",
)
encoding = click.option(
    "--encoding",
    metavar="NAME",
    help="The input's encoding, such as gb18030. Default: as declared, UTF-8 or Latin-1.",
)
lines = click.option(
    "--lines",
    type=click.Choice(get_args(Lines)),
    help="What the lines of plain text are. Default: wrapped, with blank lines as breaks.",
)
text_field = click.option(
    "--text-field",
    default="text",
    metavar="NAME",
    help="The field of a JSON Lines record, or the column of a table, that holds the text.",
)
id_field = click.option("--id-field", default="id", metavar="NAME", help="The one with its id.")
keep_fields = click.option(
    "--keep-field",
    "keep_fields",
    multiple=True,
    metavar="NAME",
    help="A table's column or a record's field to keep with its sentences. Can be repeated.",
)
continuous = click.option(
    "--continuous",
    is_flag=True,
    help="Trees without crossing branches, in the treebank's own continuous style.",
)
skip_errors = click.option(
    "--skip-errors", is_flag=True, help="Go on after a broken sentence, and count those."
)


class Skipper:
    """Shows the first faults that `--skip-errors` goes past, and counts them all."""

    count = 0

    def __call__(self, error: InputError) -> None:
        self.count += 1
        if self.count <= _FAULTS_SHOWN:
            print(f"Warning: {error}", file=sys.stderr)


class SetAside(Skipper):
    """The sentences that the output's format cannot hold."""

    _source: str | None = None

    def __call__(self, error: InputError) -> None:
        super().__call__(InputError(error.cause, self._source))

    def watch(self, located: Iterable[tuple[str | None, Sentence]]) -> Iterator[Sentence]:
        """Yield the sentences, and fail if none was written, before the old output is lost."""
        n_given = 0
        for source, sentence in located:
            self._source, n_given = source, n_given + 1
            yield sentence
        if n_given and n_given == self.count:
            raise MultipointerError("the output's format can hold none of the sentences")
        if self.count:
            print(f"Set aside {self.count} that the format cannot hold.", file=sys.stderr)


@contextmanager
def read_inputs(
    inputs: Sequence[str], format: str | None, encoding: str | None, skip_errors: bool = False
) -> Iterator[TreebankReader]:
    """Yield the sentences of a command's inputs, or of standard input if there are none.

    The count of those that were skipped goes to standard error when the block ends. If all were,
    that is an error, which comes before any output is touched.
    """
    skip = Skipper()
    on_error = skip if skip_errors else None
    reader = read_treebank(inputs or "-", format=format, encoding=encoding, on_error=on_error)
    if skip_errors and reader.format is None and skip.count:
        raise MultipointerError(f"nothing is left of the input: skipped {_broken(skip.count)}")
    yield reader
    if skip.count:
        print(f"Skipped {_broken(skip.count)}.", file=sys.stderr)


def use_one_thread() -> None:
    """Limit the numerical libraries to one thread. They read this as they are imported."""
    os.environ.update(dict.fromkeys(_THREAD_LIMITS, "1"))


def _broken(count: int) -> str:
    return f"{count} broken {'sentence or file' if count == 1 else 'sentences or files'}"
