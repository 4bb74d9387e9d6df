"""`multipointer inspect`"""

import json
from typing import Annotated

import typer

from ..training.report import make_report
from ..training.report_text import format_report
from ..treebanks import open_output
from .options import Encoding, Output
from .treebank_options import (
    Dev,
    Empty,
    EmptyOption,
    HeadRules,
    Join,
    JoinOption,
    Train,
    read_splits,
)

__all__ = ["run"]

_RARE_HELP = "A label is rare if the training data has it fewer than N times."


def run(
    train: Train,
    dev: Dev = None,
    output: Output = None,
    join: JoinOption = Join.auto,
    empty: EmptyOption = Empty.drop,
    head_rules: HeadRules = None,
    encoding: Encoding = None,
    rare: Annotated[int, typer.Option(metavar="N", min=1, help=_RARE_HELP)] = 5,
    as_json: Annotated[bool, typer.Option("--json", help="Print everything, as JSON.")] = False,
) -> None:
    """Report on a treebank before training on it."""
    splits = read_splits(train, dev, join, empty, encoding)
    report = make_report(*splits, head_rules=head_rules, rare_below=rare)
    text = json.dumps(report, indent=2, ensure_ascii=False) if as_json else format_report(report)
    with open_output(output) as file:
        print(text, file=file)
