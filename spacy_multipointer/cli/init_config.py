"""`multipointer init-config`"""

import shlex
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import click

from ..errors import MultipointerError
from ..training.join import JoinBy
from ..training.report import Report, make_report
from ..training.split_files import SplitFiles
from ..training.steps import set_steps, steps_needed
from ..treebanks.output import is_standard_output, open_output
from . import options, treebank_options
from .overwriting import refuse_overwriting

_MOST_STEPS = 30_000
_RECIPE_HELP = "`joint` learns both layers, and `reorder` constituents by reordering words."
_LANG_HELP = "spaCy's code for the language. Default: en, de, nl or zh as the words show, or xx."
_GPU_HELP = "A wider network in larger batches, and a transformer is fine-tuned."
_BASE_HELP = "Fine-tune this model: a built-in one such as en, a folder or a package."
_STEPS_HELP = "How long to train. Default: as the number of words suggests."
_TRANSFORMER_HELP = "A Hugging Face model or its folder. It stays frozen without --gpu."


@click.command(epilog=treebank_options.TRAIN_HELP)
@treebank_options.train
@treebank_options.dev
@options.output
@click.option(
    "--recipe", type=click.Choice(["joint", "reorder"]), default="joint", help=_RECIPE_HELP
)
@click.option("--lang", metavar="CODE", help=_LANG_HELP)
@click.option("--gpu/--cpu", help=_GPU_HELP)
@click.option("--transformer", metavar="NAME", help=_TRANSFORMER_HELP)
@click.option("--base", metavar="MODEL", help=_BASE_HELP)
@click.option("--steps", type=click.IntRange(min=1), metavar="N", help=_STEPS_HELP)
@treebank_options.join
@treebank_options.empty
@treebank_options.head_rules
@options.encoding
@click.option("--force", is_flag=True, help="Replace an existing file.")
def run(
    train: Sequence[Path],
    dev: Sequence[Path],
    output: str | None,
    recipe: str,
    lang: str | None,
    gpu: bool,
    transformer: str | None,
    base: str | None,
    steps: int | None,
    join: JoinBy,
    empty: str,
    head_rules: str | None,
    encoding: str | None,
    force: bool,
) -> None:
    """Write a config for `multipointer train` or `spacy train` that fits a treebank.

    It prints what it chose, and why. Without --dev, every tenth sentence is held out, except that
    --base learns from all of fewer than 200.
    """
    if not is_standard_output(output) and Path(str(output)).exists() and not force:
        raise MultipointerError(f"{output} exists: name another file, or replace it with --force")
    refuse_overwriting(output, [*train, *dev, head_rules])
    if base and (transformer or recipe != "joint"):
        raise MultipointerError("--base decides the networks: leave out --transformer and --recipe")
    splits = treebank_options.read_splits(train, dev, join, empty, encoding)
    for files in filter(None, splits):
        _check_usable(files)
    report = make_report(*splits, head_rules=head_rules)
    _check_scorable(report)

    from ..training import fine_tuning, init_config

    n_words, holds_out, reasons = report["train"]["words"], True, list[str]()
    if base:
        config = _fine_tuning_config(base, lang)
        set_steps(config, steps or fine_tuning.steps_to_adapt(n_words))
        holds_out = report["train"]["sentences"] >= fine_tuning.FEWEST_TO_HOLD_OUT
    else:
        lang = lang or init_config.guess_language(splits[0].sentences)
        config, reasons = init_config.fit_config(
            recipe, lang, splits[0], report, gpu=gpu, transformer=transformer
        )
        set_steps(config, steps or min(steps_needed(n_words), _MOST_STEPS))
    reading = {"join": join, "resolve_traces": empty == "resolve", "encoding": encoding}
    init_config.set_corpora(config, *splits, report, reading, holds_out=holds_out)
    config = init_config.with_defaults(config)
    with open_output(output) as file:
        print(config.to_str(interpolate=False), file=file)

    name = "CONFIG" if is_standard_output(output) else shlex.quote(str(output))
    arguments = f"{name} --output {'adapted' if base else 'training'}{' --gpu-id 0' * gpu}"
    lines = [*_summary(config, report), *reasons]
    lines.append("Train with either of these. Only the first can resume.")
    lines += [f"  {program} train {arguments}" for program in ("multipointer", "spacy")]
    print("\n".join(lines), file=sys.stderr)


def _fine_tuning_config(base: str, lang: str | None) -> Any:
    from ..batch.models import model_folder
    from ..training.fine_tuning import base_config

    config = base_config(model_folder(base))
    if lang not in (None, own := config["nlp"]["lang"]):
        raise MultipointerError(f"{base} is for the language {own!r}: leave out --lang")
    return config


def _check_usable(files: SplitFiles) -> None:
    if not (files.path.is_file() or files.path.is_dir()):
        raise MultipointerError("a config must name its data: give files or folders, not a pipe")
    if files.disagreements:
        raise MultipointerError(
            f"the layers in {files.path} and {files.dependencies} disagree: "
            f"{files.disagreements[0].rstrip('.')}. `multipointer inspect` lists all such places, "
            "and --join none takes the layers as separate corpora"
        )


def _check_scorable(report: Report) -> None:
    layers = [key for key in ("with_constituents", "with_dependencies") if report["train"][key]]
    if "dev" in report and not any(report["dev"][key] for key in layers):
        raise MultipointerError("the dev data has another layer than the training data: add --dev")


def _summary(config: Any, report: Report) -> list[str]:
    train = report["train"]
    lines = [
        f"Sentences: {train['with_constituents']:,} with constituents, "
        f"{train['with_dependencies']:,} with dependencies",
        f"Language: {config['nlp']['lang']} (--lang names another)",
        f"Pipeline: {', '.join(config['nlp']['pipeline'])}",
        f"Steps: {config['training']['max_steps']:,}",
    ]
    if train["head_choices"]:
        missed = sum(miss["count"] for miss in train["head_misses"].values())
        share = f"{missed / train['head_choices']:.1%}"
        lines.append(f"Head rules: {report['head_rules']}, which miss {share} of the phrases")
    if config["corpora"]["dev"].get("part") == "dev":
        lines.append("Dev data: every tenth sentence, which is not trained on")
    elif "dev" not in report:
        lines.append("Dev data: none, since there are few sentences (--dev names some)")
    if train["with_empty_elements"] and not config["corpora"]["train"]["resolve_traces"]:
        lines.append("Empty elements are dropped (--empty resolve makes traces crossing branches)")
    return lines
