"""`spacy train`, but an interrupted run goes on from its last checkpoint.

Weights, step and learning rate carry over; the optimizer's running averages start afresh.
Further options, such as `--training.dropout 0.2`, override the config.
"""

import argparse
import gc
import hashlib
import json
import os
import shlex
import shutil
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from spacy.language import Language
from spacy.schemas import ConfigSchemaTraining
from spacy.tokens import DocBin
from spacy.training import loop
from spacy.training.initialize import init_nlp
from spacy.util import load_config, registry, resolve_dot_names
from thinc.api import Config, Optimizer, fix_random_seed, require_gpu, set_gpu_allocator

from spacy_multipointer.errors import MultipointerError
from spacy_multipointer.training.plateau import PlateauDecay
from spacy_multipointer.training.steps import set_steps, steps_needed
from spacy_multipointer.treebanks import open_output, read_treebank

_LOOP_SETTINGS = (
    "dropout",
    "accumulate_gradient",
    "patience",
    "eval_frequency",
    "annotating_components",
    "before_update",
)


@dataclass
class Progress:
    """Written after the checkpoints that it names, so that it never names half of one."""

    fingerprint: str
    last_step: int = 0
    best_step: int = 0
    best_score: float = -1.0
    scores: list[float] = field(default_factory=list)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("config", type=Path)
    parser.add_argument("corpus", type=Path, help="the folder with train.spacy and dev.spacy")
    parser.add_argument("output", type=Path)
    parser.add_argument("--gpu-id", type=int, default=-1)
    parser.add_argument("--steps", type=int, default=0, help="0: as many as the corpus needs")
    # `spacy project run` strips the dashes from a variable's value.
    parser.add_argument("--options", default="", help="further overrides: KEY=VALUE KEY=VALUE")
    arguments, rest = parser.parse_known_args()
    overrides = {f"paths.{s}": str(arguments.corpus / f"{s}.spacy") for s in ("train", "dev")}
    try:
        overrides |= parse_overrides(rest + [f"--{o}" for o in arguments.options.split()])
        overrides |= parse_overrides(shlex.split(os.environ.get("SPACY_CONFIG_OVERRIDES", "")))
        config = load_config(arguments.config, overrides=overrides)
        set_steps(config, arguments.steps or _steps_needed(config))
        if arguments.gpu_id >= 0:
            require_gpu(arguments.gpu_id)
        train_resumably(config, arguments.output, arguments.gpu_id)
    except (MultipointerError, OSError) as error:
        sys.exit(f"Error: {error}")
    except KeyboardInterrupt:
        sys.exit("Interrupted. Run the same command again to go on from the last checkpoint.")


def parse_overrides(arguments: Sequence[str]) -> dict[str, Any]:
    """As `spacy train` reads them. Its own function for that is private."""
    overrides, pending = {}, list(arguments)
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
            overrides[key[2:]] = json.loads(value)
        except ValueError:
            overrides[key[2:]] = value
    return overrides


def train_resumably(config: Config, output: Path, gpu_id: int) -> None:
    folder, finished, mark = output / "checkpoints", output / "finished.txt", _fingerprint(config)
    if (output / "model-best").exists() and finished.exists() and finished.read_text() == mark:
        print(f"{output / 'model-best'} is already trained with this config and data.")
        return
    progress = _read_progress(folder, mark)
    start = progress.last_step
    with _without_garbage_collection():
        nlp = init_nlp(config, use_gpu=gpu_id)
    if start:
        print(f"Resuming at step {start}; the steps below count on from there.")
        nlp.from_disk(folder / str(start))
    if start < config["training"]["max_steps"]:
        folder.mkdir(parents=True, exist_ok=True)
        _train_remaining_steps(nlp, folder, progress, gpu_id)
    finished.unlink(missing_ok=True)
    for name, step in (("model-best", progress.best_step), ("model-last", progress.last_step)):
        shutil.rmtree(output / name, ignore_errors=True)
        shutil.copytree(folder / str(step), output / name)
    finished.write_text(mark)
    shutil.rmtree(folder)
    print(f"The best checkpoint, of step {progress.best_step}, is in {output / 'model-best'}.")


@contextmanager
def _without_garbage_collection() -> Iterator[None]:
    """A corpus is millions of objects that stay, which each collection would go through again."""
    gc.disable()
    try:
        yield
    finally:
        gc.collect()
        gc.enable()


def _train_remaining_steps(nlp: Language, folder: Path, progress: Progress, gpu_id: int) -> None:
    """The parts of spaCy's `train`, which itself can start only at step 0."""
    config, start = nlp.config.interpolate(), progress.last_step
    fix_random_seed((config["training"]["seed"] or 0) + start)
    if gpu_id >= 0 and (allocator := config["training"]["gpu_allocator"]):
        set_gpu_allocator(allocator)
    training = registry.resolve(config["training"], schema=ConfigSchemaTraining)
    train, dev = resolve_dot_names(config, [training["train_corpus"], training["dev_corpus"]])
    optimizer, frozen = training["optimizer"], training["frozen_components"]
    _advance_schedules(optimizer, progress)
    before_to_disk = loop.create_before_to_disk_callback(training["before_to_disk"])
    steps = loop.train_while_improving(
        nlp,
        optimizer,
        loop.create_train_batches(nlp, train, training["batcher"], training["max_epochs"]),
        loop.create_evaluation_callback(nlp, dev, training["score_weights"]),
        max_steps=training["max_steps"] - start,
        exclude=frozen,
        **{name: training[name] for name in _LOOP_SETTINGS},
    )
    with nlp.select_pipes(disable=frozen):
        log, finish_log = training["logger"](nlp, sys.stdout, sys.stderr)
    try:
        for _, info, is_best in steps:
            # A resumed run's first score is that of the checkpoint that it started from.
            if is_best is None or (start and not info["step"]):
                continue
            step = start + info["step"]
            with nlp.select_pipes(disable=frozen):
                loop.update_meta(training, nlp, info)
            with nlp.use_params(optimizer.averages):
                before_to_disk(nlp).to_disk(folder / str(step))
            _record_checkpoint(folder, step, info["score"], progress)
            log(info | {"step": step, "output_path": str(folder / str(step))})
    finally:
        finish_log()


def _advance_schedules(optimizer: Optimizer, progress: Progress) -> None:
    for schedule in optimizer.schedules.values():
        if isinstance(schedule, PlateauDecay):
            for score in progress.scores:
                schedule.observe(score)
    for _ in range(progress.last_step):
        optimizer.step_schedules()


def _record_checkpoint(folder: Path, step: int, score: float, progress: Progress) -> None:
    progress.last_step = step
    progress.scores.append(score)
    if score > progress.best_score:
        progress.best_step, progress.best_score = step, score
    with open_output(folder / "progress.json") as file:
        json.dump(asdict(progress), file)
    for old in folder.glob("[0-9]*"):
        if int(old.name) not in (step, progress.best_step):
            shutil.rmtree(old)


def _read_progress(folder: Path, fingerprint: str) -> Progress:
    if not (folder / "progress.json").exists():
        return Progress(fingerprint)
    progress = Progress(**json.loads((folder / "progress.json").read_text()))
    if progress.fingerprint != fingerprint:
        raise MultipointerError(
            f"{folder} holds an unfinished run with another config or other data. Go back to "
            "those to finish it, or delete that folder to start afresh."
        )
    return progress


def _fingerprint(config: Config) -> str:
    digest = hashlib.sha256(config.to_str().encode())
    files = [Path(config["paths"][split]) for split in ("train", "dev")]
    if senter := config["paths"].get("senter"):
        files += sorted(Path(senter).rglob("*.safetensors"))
    for file in files:
        digest.update(file.read_bytes())
    return digest.hexdigest()


def _steps_needed(config: Config) -> int:
    if (path := Path(config["paths"]["train"])).suffix == ".spacy":
        n_words = sum(map(len, DocBin().from_disk(path).tokens))
    else:
        n_words = sum(len(sentence.words) for sentence in read_treebank(path))
    needed = steps_needed(n_words)
    return min(config["training"]["max_steps"] or needed, needed)


if __name__ == "__main__":
    main()
