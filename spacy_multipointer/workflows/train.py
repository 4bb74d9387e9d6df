"""`spacy train`, but an interrupted run goes on from its last checkpoint.

Weights, step and learning rate carry over; the optimizer's running averages start afresh.
"""

import gc
import hashlib
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from spacy.language import DEFAULT_CONFIG, Language
from spacy.schemas import ConfigSchemaTraining
from spacy.tokens import DocBin
from spacy.training import loop
from spacy.training.initialize import init_nlp
from spacy.util import load_config, registry, resolve_dot_names
from thinc.api import Config, ConfigValidationError, Optimizer, fix_random_seed, set_gpu_allocator

from ..batch.files import fingerprint, locked
from ..batch.models import use_gpu
from ..errors import DivergenceError, MultipointerError
from ..ml.thinc.shim import network_shims, pipeline_models
from ..ml.torch.growth import copy_new_label_marks
from ..pipeline.licences import write_licence_files
from ..training.fine_tuning import is_fine_tuning
from ..training.plateau import PlateauDecay
from ..training.steps import set_steps, steps_needed
from ..treebanks import read_treebank
from .comparison import compare_with_base
from .output_folder import OutputFolder, Progress

_LOOP_SETTINGS = (
    "dropout",
    "accumulate_gradient",
    "patience",
    "eval_frequency",
    "annotating_components",
    "before_update",
)


def train(
    path: Path, output: Path, overrides: dict[str, Any], steps: int | None, gpu_id: int = -1
) -> None:
    """Train the config at `path` with the overrides, and write the models to `output`.

    If `steps` is 0, the size of the corpus decides their number, and if it is `None`, the config
    does.
    """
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
        use_gpu(gpu_id)
    train_resumably(config, output, gpu_id)


def train_resumably(config: Config, output: Path, gpu_id: int) -> None:
    """Train a config, going on from the last checkpoint of the same run if `output` has one."""
    folder, values = OutputFolder(output, *_fingerprints(config)), _values(config)
    if folder.is_finished:
        print(f"{folder.best} is already trained with this config and data.")
        return
    if (base := values["paths"].get("base")) and Path(base).resolve().parent == output.resolve():
        raise MultipointerError(f"Training would replace its base, {base}. Name another --output.")
    # A second run at the same time would move the first one's checkpoints.
    refusal = f"Another run is training in {output}. Wait for it, or name another --output."
    with locked(output, refusal):
        progress = folder.start()
        with _without_garbage_collection():
            nlp = init_nlp(config, use_gpu=gpu_id)
        if start := progress.last_step:
            print(f"Resuming at step {start}; the steps below count on from there.")
            _load_checkpoint(nlp, folder.checkpoint(start))
        try:
            if not 0 < values["training"]["max_steps"] <= start:
                _train_remaining_steps(nlp, folder, progress, gpu_id)
        except DivergenceError as error:
            best = folder.checkpoint(progress.best_step)
            kept = f" The best checkpoint so far is {best}." if progress.scores else ""
            raise MultipointerError(f"{error}{kept}") from None
        folder.finish(progress)
    print(f"The best checkpoint, of step {progress.best_step}, is in {folder.best}.")
    if is_fine_tuning(values):
        print(*compare_with_base(values, folder.best), sep="\n")


def _load_checkpoint(nlp: Language, path: Path, exclude: Sequence[str] = ()) -> None:
    """Load a checkpoint, and keep the marks on new labels, which a checkpoint does not store."""
    shims = [shim for model in pipeline_models(nlp) for shim in network_shims(model)]
    earlier = [shim.network for shim in shims]
    nlp.from_disk(path, exclude=exclude)
    for network, shim in zip(earlier, shims, strict=True):
        copy_new_label_marks(network, shim.network)


@contextmanager
def _without_garbage_collection() -> Iterator[None]:
    """Keep the garbage collector from going through a corpus's millions of objects again."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()


def _train_remaining_steps(
    nlp: Language, folder: OutputFolder, progress: Progress, gpu_id: int
) -> None:
    """Run the loop of spaCy's `train` from the last checkpoint. spaCy's starts only at step 0."""
    config, start = nlp.config.interpolate(), progress.last_step
    fix_random_seed((config["training"]["seed"] or 0) + start)
    if gpu_id >= 0 and (allocator := config["training"]["gpu_allocator"]):
        set_gpu_allocator(allocator)
    training = registry.resolve(config["training"], schema=ConfigSchemaTraining)
    train, dev = resolve_dot_names(config, [training["train_corpus"], training["dev_corpus"]])
    optimizer, frozen = training["optimizer"], training["frozen_components"]
    _advance_schedules(optimizer, progress)
    if not _follow_plateau(nlp, optimizer, folder.checkpoint(progress.best_step)):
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
                before_to_disk(nlp).to_disk(folder.checkpoint(step))
            write_licence_files(nlp.meta, folder.checkpoint(step))
            # A few trees are soon all right, and the model goes on settling near its base.
            _note_score(progress, step, info["score"], prefers_later=is_fine_tuning(config))
            folder.record(progress)
            log(info | {"step": step, "output_path": str(folder.checkpoint(step))})
            if not _follow_plateau(nlp, optimizer, folder.checkpoint(progress.best_step)):
                break
    finally:
        finish_log()


def _follow_plateau(nlp: Language, optimizer: Optimizer, best: Path) -> bool:
    """Go back to the best weights if the schedule asks for it, and tell whether to train on."""
    plateaus = [s for s in optimizer.schedules.values() if isinstance(s, PlateauDecay)]
    if any(schedule.wants_restart for schedule in plateaus):
        print(f"Going on from the weights of step {best.name}.")
        _load_checkpoint(nlp, best, exclude=["vocab", "tokenizer"])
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
            schedule.is_followed = True
            for score in progress.scores:
                schedule.observe(score)
    for _ in range(progress.last_step):
        optimizer.step_schedules()


def _note_score(progress: Progress, step: int, score: float, *, prefers_later: bool) -> None:
    progress.last_step = step
    progress.scores.append(score)
    is_better = score >= progress.best_score if prefers_later else score > progress.best_score
    # Step 0 of fine-tuning is the base itself, which can score best on trees that it made.
    if is_better or not progress.best_step:
        progress.best_step, progress.best_score = step, score


def _values(config: Config) -> Config:
    """Return the config with spaCy's defaults filled in and its variables interpolated."""
    return DEFAULT_CONFIG.merge(config).interpolate()


def _fingerprints(config: Config) -> tuple[str, str]:
    """Return a hash of the config and its data, and the hash that version 0.2.0 stored for them.

    That version left out the files of word vectors and head rules.
    """
    digest, values = hashlib.sha256(config.to_str().encode()), _values(config)

    def add(*names: str) -> None:
        for name in filter(values["paths"].get, names):
            if (path := Path(values["paths"][name])).is_file():
                with path.open("rb") as file:
                    hashlib.file_digest(file, lambda: digest)
            elif name == "senter":
                digest.update(b"".join(map(Path.read_bytes, sorted(path.rglob("*.safetensors")))))
            else:
                digest.update(fingerprint([path]).encode())

    add("train", "dev", "train_dependencies", "dev_dependencies", "senter", "base")
    released = digest.hexdigest()
    add("word2vec")
    if (rules := values["corpora"].get("train", {}).get("head_rules")) and Path(rules).is_file():
        digest.update(Path(rules).read_bytes())
    return digest.hexdigest(), released


def _steps_needed(config: Config) -> int:
    if not config["paths"].get("train"):
        raise MultipointerError("No corpus is named. Set --paths.train and --paths.dev.")
    if (path := Path(config["paths"]["train"])).suffix == ".spacy":
        n_words = sum(map(len, DocBin().from_disk(path).tokens))
    else:
        n_words = sum(len(sentence.words) for sentence in read_treebank(path))
    needed = steps_needed(n_words)
    return min(config["training"]["max_steps"] or needed, needed)
