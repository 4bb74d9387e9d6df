"""`multipointer restore`"""

import click

from ..errors import MultipointerError
from ..treebanks import read_treebank, write_treebank
from ..treebanks.formats import format_for_suffix
from ..treebanks.reordered import read_order_file, restore_parses
from . import options
from .overwriting import refuse_overwriting

_TREES_HELP = "TREES: a continuous tree for each reordered sentence. Default: standard input."
_ORDER_HELP = "The order file that `multipointer reorder` wrote."


@click.command(epilog=_TREES_HELP)
@click.option("--order", required=True, metavar="FILE", help=_ORDER_HELP)
@click.argument("trees", metavar="[TREES]", default="-")
@options.output
@options.from_format
@options.to_format
@options.encoding
def run(
    order: str,
    trees: str,
    output: str | None,
    from_format: str | None,
    to_format: str | None,
    encoding: str | None,
) -> None:
    """Put the words of continuous trees back in their original order."""
    if trees == order == "-":
        raise MultipointerError("the trees and --order cannot both be standard input")
    refuse_overwriting(output, [trees, order])
    parses = read_treebank(trees, format=from_format or "bracket", encoding=encoding)
    write_treebank(
        restore_parses(parses, read_order_file(order)),
        output,
        format=to_format or format_for_suffix(output or "") or "discbracket",
        all_functions=True,
        warn=False,
    )
