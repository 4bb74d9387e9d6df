"""The options of the commands that train."""

import json
import os
import shlex
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import click

from ..errors import MultipointerError

TAKES_OVERRIDES = {"ignore_unknown_options": True}

output = click.option(
    "--output",
    "-o",
    type=click.Path(file_okay=False, path_type=Path),
    required=True,
    metavar="DIR",
    help="The folder for checkpoints and the trained model.",
)
steps = click.option(
    "--steps",
    type=click.IntRange(min=0),
    metavar="N",
    help="How long to train. 0: as the number of words suggests, up to the config's number.",
)
gpu_id = click.option("--gpu-id", type=int, default=-1, help="The GPU to use. -1: the CPU.")


def overrides(command: Callable[..., None]) -> Callable[..., None]:
    """Let a command take config overrides, as further arguments and in `--options`."""
    # `spacy project run` strips the dashes from a variable's value.
    listed = click.option("--options", default="", help="More overrides: 'KEY=VALUE KEY=VALUE'.")
    return listed(click.argument("overrides", nargs=-1, type=click.UNPROCESSED)(command))


def read(arguments: Sequence[str], options: str) -> dict[str, Any]:
    """Return all overrides, including those in the variable SPACY_CONFIG_OVERRIDES."""
    given = parse_overrides([*arguments, *(f"--{option}" for option in options.split())])
    return given | parse_overrides(shlex.split(os.environ.get("SPACY_CONFIG_OVERRIDES", "")))


def parse_overrides(arguments: Sequence[str]) -> dict[str, Any]:
    """Read arguments as `spacy train` does, whose own function for that is private."""
    found, pending = {}, list(arguments)
    while pending:
        key, equals, value = pending.pop(0).partition("=")
        if not key.startswith("--") or "." not in key:
            raise MultipointerError(
                f"{key!r} is no option. Override a setting as in --training.dropout 0.2."
            )
        if equals:
            key = "--" + key[2:].replace("-", "_")
        else:
            value = pending.pop(0) if pending and not pending[0].startswith("--") else "true"
        try:
            found[key[2:]] = json.loads(value)
        except ValueError:
            found[key[2:]] = value
    return found


@contextmanager
def resumable() -> Iterator[None]:
    """Turn Ctrl-C into a message that says how to go on."""
    try:
        yield
    except KeyboardInterrupt:
        raise SystemExit("Interrupted. Run the same command again to go on.") from None
