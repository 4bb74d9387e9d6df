"""The training runs of the papers' experiments. A finished one is kept, and not trained again."""

import json
import sys
from contextlib import redirect_stdout
from pathlib import Path
from typing import Any

from spacy.training.initialize import init_nlp
from spacy.training.loop import train
from spacy.util import load_config, registry
from thinc.api import Config

CONFIGS = Path(__file__).resolve().parents[1] / "configs"
EVALUATIONS = 8
LAST_GAIN = f"Last gain: in the last 1/{EVALUATIONS} of the steps."
# The treebank's own words. Muon and batches of few lengths make a run short enough for a CPU.
_SETTINGS = {
    "corpora.train.retokenize": 0.0,
    "corpora.train.noise": 0.0,
    "corpora.train.words_per_doc": 300,
    "training.batcher.batcher.size": 1200,
    "training.optimizer.@optimizers": "multipointer.Muon.v1",
}
Curve = list[dict[str, float]]


def make_config(name: str, overrides: dict[str, Any], *, steps: int, limit: int) -> Config:
    length = {"training.max_steps": steps, "training.eval_frequency": max(1, steps // EVALUATIONS)}
    length |= {"corpora.train.limit": limit, "corpora.dev.limit": limit}
    return load_config(CONFIGS / name, overrides=_SETTINGS | length | overrides, interpolate=True)


def set_pipeline(config: Config, components: dict[str, Any]) -> None:
    config["nlp"]["pipeline"], config["components"] = list(components), components


def run(config: Config, folder: Path) -> Curve:
    """The dev scores at each evaluation. The pipeline is saved as `model-last` in `folder`."""
    record, settings = folder / "curve.json", config.to_str()
    if record.exists() and (stored := json.loads(record.read_text()))["config"] == settings:
        return stored["curve"]
    curve: Curve = []

    def log(step: dict[str, Any] | None) -> None:
        if step is not None:
            curve.append(step["other_scores"] | {"score": step["score"]})
            print(f"{folder.name}, step {step['step']}: {step['score']:.4f}", file=sys.stderr)

    registry.loggers.register("curve", func=lambda: lambda *_: (log, lambda: None))
    folder.mkdir(parents=True, exist_ok=True)
    with redirect_stdout(sys.stderr):
        nlp = init_nlp(config)
        nlp.config["training"] |= {"logger": {"@loggers": "curve"}, "before_to_disk": None}
        train(nlp, folder, stdout=sys.stderr)
    record.write_text(json.dumps({"curve": curve, "config": settings}, indent=2, default=float))
    return curve


def last_gain(curve: Curve, key: str) -> float:
    return 100 * (curve[-1][key] - curve[-2][key])


def print_table(header: list[str], rows: list[list[str]]) -> None:
    for row in (header, ["---"] + ["---:"] * (len(header) - 1), *rows):
        print(f"| {' | '.join(row)} |")
