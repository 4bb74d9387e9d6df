"""Each single-task parser beside the joint one, over several seeds: do the tasks help each other?

This trains nine small models, so it takes long. Finished runs are kept, and not trained again.
Each is scored on the dev split after its last step, so that the dev split chooses no checkpoint.
The last column shows whether the runs were long enough.
"""

import argparse
import json
import sys
from contextlib import redirect_stdout
from pathlib import Path
from statistics import mean, stdev
from typing import Any

from spacy.training.initialize import init_nlp
from spacy.training.loop import train
from spacy.util import load_config, registry

CONFIG = Path(__file__).resolve().parents[1] / "configs" / "joint.cfg"
SMALL = {
    "components.encoder.model.width": 192,
    "components.encoder.model.depth": 2,
    "components.parser.model.decoder_size": 96,
    "components.parser.model.arc_size": 96,
    "components.parser.model.max_distance": 0,
    "corpora.train.retokenize": 0.0,
    "corpora.train.noise": 0.0,
}
# Without the tagger, which the paper does not have and which would be a further task.
PARSERS = {
    "dependencies only": {"dependencies": True, "constituents": False},
    "constituents only": {"dependencies": False, "constituents": True},
    "joint": {"dependencies": True, "constituents": True},
}
COLUMNS = {
    "UAS": ("dependencies", "dep_uas"),
    "LAS": ("dependencies", "dep_las"),
    "F1": ("constituents", "const_f1"),
    "DF1": ("constituents", "const_df1"),
}
EVALUATIONS = 8
Curve = list[dict[str, float]]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", type=Path, help="the folder for each run's scores")
    parser.add_argument(
        "--corpus",
        type=Path,
        default=Path("corpus/alpino"),
        help="as written by: spacy project run prepare . --vars.corpus=alpino",
    )
    parser.add_argument("--seeds", type=int, nargs="+", default=[0, 1, 2])
    parser.add_argument("--steps", type=int, default=4000)
    parser.add_argument("--limit", type=int, default=0, help="of sentences in each split; 0: all")
    arguments = parser.parse_args()
    if not (arguments.corpus / "train.spacy").exists():
        parser.error(f"{arguments.corpus} holds no train.spacy: see --help")

    overrides: dict[str, Any] = SMALL | {"training.max_steps": arguments.steps}
    overrides |= {"training.eval_frequency": max(1, arguments.steps // EVALUATIONS)}
    for split in ("train", "dev"):
        overrides[f"paths.{split}"] = str(arguments.corpus / f"{split}.spacy")
        overrides[f"corpora.{split}.limit"] = arguments.limit
    runs: dict[str, list[Curve]] = {name: [] for name in PARSERS}
    for seed in arguments.seeds:
        for name, tasks in PARSERS.items():
            path = arguments.results / f"{name.replace(' ', '-')}-{seed}.json"
            runs[name].append(run(overrides | {"system.seed": seed}, tasks, path))

    print(f"| parser | {' | '.join(COLUMNS)} | last gain |\n|---|{'---:|' * len(COLUMNS)}---:|")
    for name, tasks in PARSERS.items():
        cells = [
            spread([100 * curve[-1][key] for curve in runs[name]]) if tasks[task] else ""
            for task, key in COLUMNS.values()
        ]
        gain = mean(100 * (curve[-1]["score"] - curve[-2]["score"]) for curve in runs[name])
        print(f"| {name} | {' | '.join(cells)} | {gain:+.2f} |")
    print(f"\nMean ± standard deviation over seeds {arguments.seeds}, {arguments.steps} steps.")
    print(f"Last gain: of the overall dev score, in the last 1/{EVALUATIONS} of the steps.")


def run(overrides: dict[str, Any], tasks: dict[str, bool], path: Path) -> Curve:
    """The dev scores at each evaluation."""
    config = load_config(CONFIG, overrides=overrides, interpolate=True)
    config["components"]["parser"] |= tasks
    kept = ["encoder", "parser", *["unary_tagger"] * tasks["constituents"]]
    config["nlp"]["pipeline"] = kept
    config["components"] = {name: config["components"][name] for name in kept}
    settings = config.to_str()
    if path.exists() and (stored := json.loads(path.read_text()))["config"] == settings:
        return stored["curve"]
    curve: Curve = []

    def record(step: dict[str, Any] | None) -> None:
        if step is not None:
            curve.append(step["other_scores"] | {"score": step["score"]})
            print(f"{path.stem}, step {step['step']}: {step['score']:.4f}", file=sys.stderr)

    registry.loggers.register("curve", func=lambda: lambda *_: (record, lambda: None))
    config["training"]["logger"] = {"@loggers": "curve"}
    with redirect_stdout(sys.stderr):
        train(init_nlp(config), stdout=sys.stderr)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps({"curve": curve, "config": settings}, indent=2, default=float))
    return curve


def spread(values: list[float]) -> str:
    return f"{mean(values):.1f}" + (f" ± {stdev(values):.1f}" if len(values) > 1 else "")


if __name__ == "__main__":
    main()
