"""The options by which `inspect` and `init-config` find and read a treebank."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from ..training.own_files import OwnFiles, read_own_files

__all__ = ["Dev", "Empty", "EmptyOption", "HeadRules", "Join", "JoinOption", "Train", "read_splits"]


class Join(StrEnum):
    auto = "auto"
    id = "id"
    position = "position"
    none = "none"


class Empty(StrEnum):
    drop = "drop"
    resolve = "resolve"


Train = Annotated[
    list[Path],
    typer.Argument(
        metavar="TRAIN...", help="The training data: a file or folder, or one for each layer."
    ),
]
Dev = Annotated[
    list[Path] | None,
    typer.Option("--dev", metavar="PATH", help="The dev data. Give it twice for two layers."),
]
JoinOption = Annotated[
    Join, typer.Option(help="How the layers' sentences pair up; `none` for separate corpora.")
]
EmptyOption = Annotated[
    Empty, typer.Option(help="Empty elements: `resolve` turns traces into crossing branches.")
]
HeadRules = Annotated[
    str | None,
    typer.Option(
        metavar="RULES", help="ptb, negra, alpino, ctb or a file. Default: those that fit best."
    ),
]


def read_splits(
    train: list[Path], dev: list[Path] | None, join: Join, empty: Empty, encoding: str | None
) -> tuple[OwnFiles, OwnFiles | None]:
    def read(paths: list[Path]) -> OwnFiles:
        resolve = empty is Empty.resolve
        return read_own_files(paths, join=join.value, resolve=resolve, encoding=encoding)

    return read(train), read(dev) if dev else None
