"""What `search`, `draw` and `measure` share: reading sentences, and matching patterns on them."""

import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import chain, groupby, islice

import click

from ..errors import InputError
from ..query import Pattern
from ..query.report import Hit
from ..query.search import Search
from ..query.treebank_style import SAMPLE_SIZE, STORED
from ..trees.transforms.head_rules import TREEBANKS
from . import options
from .transforming import transform

empty = click.option(
    "--empty", type=options.EMPTY, default="keep", help="Empty elements, as in `convert`."
)
punctuation = click.option(
    "--punctuation",
    type=options.PUNCTUATION,
    default="keep",
    help="With `attach`, punctuation under the root makes no gaps.",
)
continuous = click.option(
    "--continuous/--no-continuous",
    default=None,
    help="Whether to undo crossing branches first, as patterns for Tregex expect. "
    "Default: no, with a warning if that changes a pattern's count.",
)
head_rules = click.option(
    "--head-rules",
    metavar="RULES",
    help=f"{', '.join(TREEBANKS)}, a file, or `{STORED}` for the parser's own heads. "
    "Default: the rules that suit the labels.",
)
macros = click.option(
    "--macros", metavar="FILE", help="Tregex's macros: a name and its replacement on each line."
)
limit = click.option(
    "--limit",
    type=click.IntRange(min=1),
    metavar="N",
    help="Stop after the first N selected sentences.",
)


@contextmanager
def read_hits(
    inputs: Sequence[str],
    format: str | None,
    encoding: str | None,
    skip_errors: bool,
    empty: str,
    punctuation: str,
    continuous: bool | None,
) -> Iterator[Iterator[Hit]]:
    """Give every sentence of the inputs with its place, and without matches as yet."""
    with options.read_inputs(inputs, format, encoding, skip_errors) as reader:
        sentences = transform(reader, empty, punctuation, continuous=bool(continuous))
        yield (
            Hit(source, number, sentence, reader.document)
            for source, group in groupby(sentences, lambda _: reader.source or "-")
            for number, sentence in enumerate(group, start=1)
        )


def match_sentences(
    pattern: Pattern,
    hits: Iterator[Hit],
    continuous: bool | None,
    head_rules: str | None,
    skip_errors: bool,
    limit: int | None = None,
    attributes: Sequence[str] = (),
) -> Iterator[Hit]:
    """Yield every sentence with its matches, if any, until `limit` sentences have had some."""
    sample, n_selected = list(islice(hits, SAMPLE_SIZE)), 0
    search = Search(
        [pattern], sample, continuous=continuous, head_rules=head_rules, attributes=attributes
    )
    for hit in chain(sample, hits):
        try:
            (matches,) = search(hit)
        except InputError as error:
            if not skip_errors:
                raise InputError(f"{error.cause}, or --skip-errors", error.source) from None
            print(f"Warning: skipped {error}", file=sys.stderr)
            continue
        yield hit._replace(matches=matches) if matches else hit
        if (n_selected := n_selected + bool(matches)) == limit:
            break
    search.finish()
