"""`multipointer inspect`"""

import json
from collections.abc import Sequence
from pathlib import Path

import click

from ..training.join import JoinBy
from ..training.report import make_report
from ..training.report_text import format_report
from ..treebanks import open_output
from . import options, treebank_options
from .overwriting import refuse_overwriting

_RARE_HELP = "A label is rare if the training data has it fewer than N times."


@click.command(epilog=treebank_options.TRAIN_HELP)
@treebank_options.train
@treebank_options.dev
@options.output
@treebank_options.join
@treebank_options.empty
@treebank_options.head_rules
@options.encoding
@click.option("--rare", type=click.IntRange(min=1), default=5, metavar="N", help=_RARE_HELP)
@click.option("--json", "as_json", is_flag=True, help="Print everything, as JSON.")
def run(
    train: Sequence[Path],
    dev: Sequence[Path],
    output: str | None,
    join: JoinBy,
    empty: str,
    head_rules: str | None,
    encoding: str | None,
    rare: int,
    as_json: bool,
) -> None:
    """Report on a treebank before training on it."""
    refuse_overwriting(output, [*train, *dev, head_rules])
    splits = treebank_options.read_splits(train, dev, join, empty, encoding)
    report = make_report(*splits, head_rules=head_rules, rare_below=rare)
    text = json.dumps(report, indent=2, ensure_ascii=False) if as_json else format_report(report)
    with open_output(output) as file:
        print(text, file=file)
