"""`multipointer distill`"""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import click

from ..errors import require_training_extra
from . import training_options

_SEVERAL = "Files or folders, separated by commas, "
_FILE = click.Path(exists=True, path_type=Path)
_FOLDER = click.Path(file_okay=False, path_type=Path)
_COUNT = click.IntRange(min=0)
_STAGES = ("senter", "label", "student")


def _split(context: object, parameter: object, listed: str) -> tuple[str, ...]:
    return tuple(filter(None, map(str.strip, listed.split(","))))


def _names(option: str, help: str) -> Any:
    return click.option(option, default="", metavar="LIST", callback=_split, help=help)


@click.command(context_settings=training_options.TAKES_OVERRIDES)
@click.argument("teacher")
@click.argument("treebank", type=_FILE)
@click.option("--dev", type=_FILE, required=True, help="The treebank that chooses checkpoints.")
@training_options.output
@_names("--sentences", _SEVERAL + "with a sentence on each line.")
@_names("--paragraphs", _SEVERAL + "with a paragraph on each line.")
@_names("--relabel", _SEVERAL + "of treebanks that are taken as text.")
@click.option("--encoding", metavar="NAME", help="That of those files. Default: UTF-8 or Latin-1.")
@click.option("--words", type=_COUNT, default=0, help="Label only so many. 0: all.")
@_names("--drop-labels", "Phrases to leave out of the teacher's trees.")
@click.option("--gap-copies", type=click.IntRange(min=1), default=1, help="Repeat sure gaps.")
@click.option("--processes", type=click.IntRange(min=1), default=1, help="For labelling.")
@click.option("--labelled", type=_FOLDER, help="Default: DIR/labelled.")
@click.option("--senter", type=_FOLDER, help="The sentence finder's. Default: DIR/senter.")
@click.option("--senter-config", type=_FILE, help="Default: that of the built-in models.")
@click.option("--senter-words", type=_COUNT, default=450_000, help="Its words of text. 0: all.")
@click.option("--senter-steps", type=_COUNT, default=0, help="As --steps.")
@click.option("--config", type=_FILE, help="The student's. Default: that of en and de.")
@training_options.steps
@click.option("--lang", metavar="CODE", help="Default: the teacher's language.")
@click.option("--only", type=click.Choice(_STAGES), help="Run only this stage.")
@training_options.gpu_id
@training_options.overrides
def run(only: str | None, options: str, overrides: Sequence[str], **settings: Any) -> None:
    """Train a small model on a TREEBANK and on text that a TEACHER labels.

    The teacher is a built-in model, such as en_trf, or a trained pipeline. The result is
    DIR/model-best. Run again, the command goes on where it was. Further options, such as
    --training.dropout 0.2, override the student's config.
    """
    require_training_extra("Training")
    from ..workflows.distillation.stages import Distillation

    distillation = Distillation(overrides=training_options.read(overrides, options), **settings)
    stages = distillation.train_senter, distillation.label, distillation.train_student
    with training_options.resumable():
        for name, stage in zip(_STAGES, stages, strict=True):
            if only in (None, name):
                stage()
