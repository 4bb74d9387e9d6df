"""Each single-task parser beside the joint one, over several seeds: do the tasks help each other?

    spacy project run prepare . --vars.corpus=alpino
    python -m benchmarks.multitask RESULTS

This trains nine small models on Alpino: three kinds of parser, with three seeds. They have the
paper's LSTM decoders over a two-layer BiLSTM, 192 wide, and no part-of-speech tagger. Those that
give constituents also train the unary tagger. Each trains with Muon for 6,400 steps of 1,200 words,
which takes about 20 to 25 minutes on one core.

Each is scored from the dev split's words after its last step, so that the dev split chooses no
checkpoint. The last row shows whether the runs were long enough. For the table in docs/papers.md,
LAS and F1 changed by about 0.2 or less in the last eighth of the steps. The learning rate falls to
zero by then, so a longer run may still gain.
"""

import argparse
from pathlib import Path
from statistics import mean, stdev
from typing import Any

from .runs import LAST_GAIN, Curve, last_gain, make_config, print_table, run, set_pipeline

SMALL = {
    "components.encoder.model.width": 192,
    "components.encoder.model.depth": 2,
    "components.parser.model.decoder_size": 96,
    "components.parser.model.arc_size": 96,
    "components.parser.model.max_distance": 0,
}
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


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("results", type=Path, help="the folder for the runs")
    parser.add_argument("--corpus", type=Path, default=Path("corpus/alpino"))
    parser.add_argument("--seeds", type=int, nargs="+", default=[0, 1, 2])
    parser.add_argument("--steps", type=int, default=6400)
    parser.add_argument("--limit", type=int, default=0, help="of sentences in each split; 0: all")
    arguments = parser.parse_args()
    if not (arguments.corpus / "train.spacy").exists():
        parser.error(f"{arguments.corpus} holds no train.spacy: see --help")

    runs: dict[str, list[Curve]] = {name: [] for name in PARSERS}
    for seed in arguments.seeds:
        for name in PARSERS:
            runs[name].append(train_parser(name, seed, arguments))

    print_table(["parser", *COLUMNS], compare(runs))
    print(f"\nMean ± standard deviation over seeds {arguments.seeds}, {arguments.steps} steps.")
    print(LAST_GAIN)


def compare(runs: dict[str, list[Curve]]) -> list[list[str]]:
    names = ["single-task", "joint", "joint minus single-task", "last gain: single-task, joint"]
    columns = []
    for task, key in COLUMNS.values():
        both = runs[f"{task} only"], runs["joint"]
        single, joint = ([100 * curve[-1][key] for curve in curves] for curves in both)
        differences = [after - before for before, after in zip(single, joint, strict=True)]
        gains = (f"{mean(last_gain(curve, key) for curve in curves):+.2f}" for curves in both)
        columns.append([*map(spread, (single, joint, differences)), ", ".join(gains)])
    return [list(row) for row in zip(names, *columns, strict=True)]


def train_parser(name: str, seed: int, arguments: argparse.Namespace) -> Curve:
    overrides: dict[str, Any] = SMALL | {"system.seed": seed}
    overrides |= {f"paths.{s}": str(arguments.corpus / f"{s}.spacy") for s in ("train", "dev")}
    overrides |= {f"components.parser.{task}": on for task, on in PARSERS[name].items()}
    config = make_config("joint.cfg", overrides, steps=arguments.steps, limit=arguments.limit)
    # Without the tagger, which the paper does not have and which would be a further task.
    kept = ["encoder", "parser", *["unary_tagger"] * PARSERS[name]["constituents"]]
    set_pipeline(config, {component: config["components"][component] for component in kept})
    return run(config, arguments.results / f"{name.replace(' ', '-')}-{seed}")


def spread(values: list[float]) -> str:
    return f"{mean(values):.2f}" + (f" ± {stdev(values):.2f}" if len(values) > 1 else "")


if __name__ == "__main__":
    main()
