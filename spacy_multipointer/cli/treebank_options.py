"""The options by which `inspect` and `init-config` find and read a treebank."""

from collections.abc import Sequence
from enum import StrEnum
from pathlib import Path

import click

from ..training.own_files import OwnFiles, read_own_files


class Join(StrEnum):
    auto = "auto"
    id = "id"
    position = "position"
    none = "none"


class Empty(StrEnum):
    drop = "drop"
    resolve = "resolve"


TRAIN_HELP = "TRAIN: the training data, a file or folder, or one for each layer."

train_argument = click.argument(
    "train", metavar="TRAIN...", nargs=-1, required=True, type=click.Path(path_type=Path)
)
dev_option = click.option(
    "--dev",
    type=click.Path(path_type=Path),
    multiple=True,
    metavar="PATH",
    help="The dev data. Give it twice for two layers.",
)
join_option = click.option(
    "--join",
    type=click.Choice(Join),
    default=Join.auto,
    help="How the layers' sentences pair up; `none` for separate corpora.",
)
empty_option = click.option(
    "--empty",
    type=click.Choice(Empty),
    default=Empty.drop,
    help="Empty elements: `resolve` turns traces into crossing branches.",
)
head_rules_option = click.option(
    "--head-rules",
    metavar="RULES",
    help="ptb, negra, alpino, ctb or a file. Default: those that fit best.",
)


def read_splits(
    train: Sequence[Path], dev: Sequence[Path], join: Join, empty: Empty, encoding: str | None
) -> tuple[OwnFiles, OwnFiles | None]:
    def read(paths: Sequence[Path]) -> OwnFiles:
        resolve = empty is Empty.resolve
        return read_own_files(paths, join=join.value, resolve=resolve, encoding=encoding)

    return read(train), read(dev) if dev else None
