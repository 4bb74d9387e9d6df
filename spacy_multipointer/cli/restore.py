"""`multipointer restore`"""

from typing import Annotated

import typer

from ..errors import MultipointerError
from ..formats import format_for_suffix
from ..treebanks import read_treebank, write_treebank
from ..treebanks.reordered import read_order_file, restore_parses
from .options import Encoding, FromFormat, Output, ToFormat

__all__ = ["run"]

_TREES_HELP = "A continuous tree for each reordered sentence. Default: standard input."
_ORDER_HELP = "The order file that `multipointer reorder` wrote."


def run(
    order: Annotated[str, typer.Option("--order", metavar="FILE", help=_ORDER_HELP)],
    trees: Annotated[
        str, typer.Argument(metavar="[TREES]", help=_TREES_HELP, show_default=False)
    ] = "-",
    output: Output = None,
    from_format: FromFormat = None,
    to_format: ToFormat = None,
    encoding: Encoding = None,
) -> None:
    """Put the words of continuous trees back in their original order."""
    if trees == order == "-":
        raise MultipointerError("the trees and --order cannot both be standard input")
    parses = read_treebank(trees, format=from_format or "bracket", encoding=encoding)
    write_treebank(
        restore_parses(parses, read_order_file(order)),
        output,
        format=to_format or format_for_suffix(output or "") or "discbracket",
        all_functions=True,
        warn=False,
    )
