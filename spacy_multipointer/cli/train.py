"""`multipointer train`"""

from collections.abc import Sequence
from pathlib import Path

import click

from ..errors import require_training_extra
from . import training_options


@click.command(context_settings=training_options.TAKES_OVERRIDES)
@click.argument("config", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@training_options.output
@training_options.steps
@training_options.gpu_id
@training_options.overrides
def run(
    config: Path,
    output: Path,
    steps: int | None,
    gpu_id: int,
    options: str,
    overrides: Sequence[str],
) -> None:
    """Train as `spacy train` does, but go on from the last checkpoint after an interruption.

    The result is DIR/model-best. Further options, such as --training.dropout 0.2, override the
    config.
    """
    require_training_extra("Training")
    from ..workflows.train import train

    with training_options.resumable():
        train(config, output, training_options.read(overrides, options), steps, gpu_id)
