"""`multipointer reorder`"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TextIO

import click

from ..batch.paragraphs import Lines
from ..errors import MultipointerError
from ..treebanks import open_output, write_treebank
from ..treebanks.formats import format_for_suffix
from ..treebanks.formats.common import quote
from ..treebanks.formats.order import HEADER, Order, format_order
from ..trees import Sentence
from ..trees.transforms.arrangement import arrange, canonical_positions, flat_tree, wrap
from . import options
from .overwriting import refuse_overwriting
from .transforming import transform

_FORMATS = ("bracket", "tokens")
_ORDER_HELP = "Where to write the order file, which `multipointer restore` needs."
_MODEL_HELP = "A pipeline with a reorderer. Without one, the input's own trees give the order."
_TO_HELP = "bracket or tokens. Default: what the suffix shows, or else tokens with --model."
_WRAP_HELP = "Give each root a single child, as SuPar needs. `restore` takes it out again."
_AS_IN_CONVERT = "As in `multipointer convert`."


@click.command(epilog=options.INPUTS_HELP)
@click.option("--order", required=True, metavar="FILE", help=_ORDER_HELP)
@options.inputs
@click.option("--model", metavar="MODEL", help=_MODEL_HELP)
@options.output
@options.from_format
@click.option("--to", "to_format", metavar="FORMAT", help=_TO_HELP)
@click.option("--wrap", "wrap_trees", is_flag=True, help=_WRAP_HELP)
@click.option("--empty", type=options.EMPTY, default="keep", help=_AS_IN_CONVERT)
@click.option("--punctuation", type=options.PUNCTUATION, default="keep", help=_AS_IN_CONVERT)
@click.option("--functions", type=options.FUNCTIONS, help=_AS_IN_CONVERT)
@options.lines
@options.encoding
def run(
    order: str,
    inputs: Sequence[str],
    model: str | None,
    output: str | None,
    from_format: str | None,
    to_format: str | None,
    wrap_trees: bool,
    empty: str,
    punctuation: str,
    functions: str | None,
    lines: Lines | None,
    encoding: str | None,
) -> None:
    """Put words in the order in which no branches cross, for a continuous parser."""
    if Path(order).resolve() == Path(output or "-").resolve():
        raise MultipointerError(f"--order {order} is also the output: name a new file")
    for written in (output, order):
        refuse_overwriting(written, inputs or ["-"], "text" if model else from_format)
    format = _output_format(to_format, output, "tokens" if model else "bracket")
    keeps_functions = functions == "keep"

    def write(orders: Iterable[Order]) -> None:
        with open_output(order) as file:
            write_treebank(
                _arranged(orders, file, wrap_trees),
                output,
                format=format,
                all_functions=keeps_functions,
                warn=False,
            )

    if model is not None:
        from ..batch.corpus_reader import CorpusReader
        from .predicted_orders import predict_orders

        corpus = CorpusReader(inputs or ["-"], format=from_format, encoding=encoding, lines=lines)
        return write(predict_orders(model, corpus))
    if format == "tokens" and empty == "keep":
        empty = "drop"
    with options.read_inputs(inputs, from_format, encoding) as reader:
        keeps_functions |= reader.format in ("bracket", "discbracket")
        write(_gold_orders(transform(reader, empty, punctuation, functions)))


def _output_format(asked: str | None, output: str | None, default: str) -> str:
    shown = format_for_suffix(output or "")
    format = asked or (shown if shown in _FORMATS else default)
    if format not in _FORMATS:
        raise MultipointerError(f"reorder writes {' or '.join(_FORMATS)}, not {format!r}")
    return format


def _gold_orders(sentences: Iterable[Sentence]) -> Iterator[Order]:
    for number, sentence in enumerate(sentences, start=1):
        if sentence.tree is None:
            raise MultipointerError(
                f"sentence {sentence.id or number}, {quote(sentence.text)}, has no constituent "
                "tree to take its order from: name a reorderer with --model"
            )
        if sentence.words:
            yield Order(sentence, canonical_positions(sentence.tree))


def _arranged(orders: Iterable[Order], file: TextIO, wrap_trees: bool) -> Iterator[Sentence]:
    """Write each order to `file`, and then yield its sentence in that order."""
    file.write(HEADER)
    for order in orders:
        file.write(format_order(order))
        sentence = arrange(order.sentence, order.positions)
        tree = sentence.tree or flat_tree(len(sentence.words))
        yield replace(sentence, tree=wrap(tree) if wrap_trees else tree)
