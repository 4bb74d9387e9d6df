"""`spacy train`, but an interrupted run goes on from its last checkpoint.

Weights, step and learning rate carry over; the optimizer's running averages start afresh.
"""

import gc
import hashlib
import json
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from spacy.language import DEFAULT_CONFIG, Language
from spacy.schemas import ConfigSchemaTraining
from spacy.tokens import DocBin
from spacy.training import loop
from spacy.training.initialize import init_nlp
from spacy.util import load_config, registry, resolve_dot_names
from thinc.api import (
    Config,
    ConfigValidationError,
    Optimizer,
    fix_random_seed,
    require_gpu,
    set_gpu_allocator,
)

from ..batch.files import fingerprint
from ..errors import MultipointerError
from ..training.plateau import PlateauDecay
from ..training.steps import set_steps, steps_needed
from ..treebanks import open_output, read_treebank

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


def train(
    path: Path, output: Path, overrides: dict[str, Any], steps: int | None, gpu_id: int = -1
) -> None:
    """With 0 `steps`, as many as the corpus needs. With `None`, the config's."""
    try:
        config, written = load_config(path, overrides=overrides), _values(load_config(path))
        values = _values(config)
    except ConfigValidationError as error:
        raise MultipointerError(f"{path} cannot be read with these settings. {error}") from None
    schedule = config.get("training", {}).get("optimizer", {}).get("learn_rate")
    # `init-config` writes the schedule's length as a number, which must follow an override.
    is_overridden = "training.optimizer.learn_rate.total_steps" in overrides
    if (
        not is_overridden
        and isinstance(schedule, dict)
        and schedule.get("total_steps") == written["training"]["max_steps"]
    ):
        schedule["total_steps"] = values["training"]["max_steps"]
    if steps is not None:
        config.setdefault("training", {}).update(
            {name: values["training"][name] for name in ("max_steps", "eval_frequency")}
        )
        set_steps(config, steps or _steps_needed(values))
    if gpu_id >= 0:
        require_gpu(gpu_id)
    train_resumably(config, output, gpu_id)


def train_resumably(config: Config, output: Path, gpu_id: int) -> None:
    folder, finished, mark = output / "checkpoints", output / "finished.txt", _fingerprint(config)
    if (output / "model-best").exists() and finished.exists() and finished.read_text() == mark:
        print(f"{output / 'model-best'} is already trained with this config and data.")
        return
    _check_output(output, _values(config)["paths"].get("base"))
    progress = _read_progress(folder, mark)
    start = progress.last_step
    with _without_garbage_collection():
        nlp = init_nlp(config, use_gpu=gpu_id)
    if start:
        print(f"Resuming at step {start}; the steps below count on from there.")
        nlp.from_disk(folder / str(start))
    if not 0 < nlp.config.interpolate()["training"]["max_steps"] <= start:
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
        gc.freeze()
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
    if not _follow_plateau(nlp, optimizer, folder / str(progress.best_step)):
        return
    before_to_disk = loop.create_before_to_disk_callback(training["before_to_disk"])
    steps = loop.train_while_improving(
        nlp,
        optimizer,
        loop.create_train_batches(nlp, train, training["batcher"], training["max_epochs"]),
        loop.create_evaluation_callback(nlp, dev, training["score_weights"]),
        max_steps=max(0, training["max_steps"] - start),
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
            if not _follow_plateau(nlp, optimizer, folder / str(progress.best_step)):
                break
    finally:
        finish_log()


def _follow_plateau(nlp: Language, optimizer: Optimizer, best: Path) -> bool:
    """Go back to the best weights if the schedule asks for that. False if it ends the training."""
    plateaus = [s for s in optimizer.schedules.values() if isinstance(s, PlateauDecay)]
    if any(schedule.wants_restart for schedule in plateaus):
        print(f"Going on from the weights of step {best.name}.")
        nlp.from_disk(best, exclude=["vocab", "tokenizer"])
        for state in (
            optimizer.mom1,
            optimizer.mom2,
            optimizer.nr_update,
            optimizer.averages or {},
        ):
            state.clear()
    return not any(schedule.is_finished for schedule in plateaus)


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
    # Step 0 of fine-tuning is the base itself, which can score best on trees that it made.
    if score > progress.best_score or not progress.best_step:
        progress.best_step, progress.best_score = step, score
    with open_output(folder / "progress.json") as file:
        json.dump(asdict(progress), file)
    for old in folder.glob("[0-9]*"):
        if int(old.name) not in (step, progress.best_step):
            shutil.rmtree(old)


def _values(config: Config) -> Config:
    """With spaCy's defaults, and without variables."""
    return DEFAULT_CONFIG.merge(config).interpolate()


def _check_output(output: Path, base: str | None) -> None:
    if base and Path(base).resolve().parent == output.resolve():
        raise MultipointerError(f"Training would replace its base, {base}. Name another --output.")
    for path in (output / "checkpoints").glob("[!.]*"):
        if not (path.name.startswith("progress.json") or (path.name.isdigit() and path.is_dir())):
            raise MultipointerError(f"Training would delete {path}. Name another --output.")


def _read_progress(folder: Path, mark: str) -> Progress:
    if not (folder / "progress.json").exists():
        return Progress(mark)
    progress = Progress(**json.loads((folder / "progress.json").read_text()))
    if progress.fingerprint != mark:
        raise MultipointerError(
            f"{folder} holds an unfinished run with another config or other data. Go back to "
            "those to finish it, or delete that folder to start afresh."
        )
    return progress


def _fingerprint(config: Config) -> str:
    digest = hashlib.sha256(config.to_str().encode())
    paths = _values(config)["paths"]
    names = "train", "dev", "train_dependencies", "dev_dependencies", "senter", "base"
    for name in filter(paths.get, names):
        if (path := Path(paths[name])).is_file():
            digest.update(path.read_bytes())
        elif name == "senter":
            digest.update(b"".join(map(Path.read_bytes, sorted(path.rglob("*.safetensors")))))
        else:
            digest.update(fingerprint([path]).encode())
    return digest.hexdigest()


def _steps_needed(config: Config) -> int:
    if not config["paths"].get("train"):
        raise MultipointerError("No corpus is named. Set --paths.train and --paths.dev.")
    if (path := Path(config["paths"]["train"])).suffix == ".spacy":
        n_words = sum(map(len, DocBin().from_disk(path).tokens))
    else:
        n_words = sum(len(sentence.words) for sentence in read_treebank(path))
    needed = steps_needed(n_words)
    return min(config["training"]["max_steps"] or needed, needed)
