"""The options by which `inspect` and `init-config` find and read a treebank."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import get_args

import click

from ..training.join import JoinBy
from ..training.split_files import SplitFiles, read_split

TRAIN_HELP = "TRAIN: the training data, a file or folder, or one for each layer."

train = click.argument(
    "train", metavar="TRAIN...", nargs=-1, required=True, type=click.Path(path_type=Path)
)
dev = click.option(
    "--dev",
    type=click.Path(path_type=Path),
    multiple=True,
    metavar="PATH",
    help="The dev data. Give it twice for two layers.",
)
join = click.option(
    "--join",
    type=click.Choice(get_args(JoinBy)),
    default="auto",
    help="How the layers' sentences pair up; `none` for separate corpora.",
)
empty = click.option(
    "--empty",
    type=click.Choice(["drop", "resolve"]),
    default="drop",
    help="Empty elements: `resolve` turns traces into crossing branches.",
)
head_rules = click.option(
    "--head-rules",
    metavar="RULES",
    help="ptb, negra, alpino, ctb or a file. Default: those that fit best.",
)


def read_splits(
    train: Sequence[Path], dev: Sequence[Path], join: JoinBy, empty: str, encoding: str | None
) -> tuple[SplitFiles, SplitFiles | None]:
    read = partial(read_split, join=join, resolve=empty == "resolve", encoding=encoding)
    return read(train), read(dev) if dev else None
