"""Accuracy against speed for students of several widths and depths, each after one short run.

    python -m benchmarks.student_sizes RESULTS

It reads the labelled English corpus and the sentence finder that the workflow `student` has made:
see spacy_multipointer/models/README.md. Each student learns from the same sample of that corpus, is
scored on the dev split's words after its last step, and then takes turns with the others on the
Wikipedia sentences of `speed.py`. A run takes about ten minutes on one core.
"""

import argparse
import os
from itertools import islice
from pathlib import Path

import numpy as np
from spacy.util import load_config

from .runs import CONFIGS, print_table, run
from .speed import Parser
from .speed_worker import PEER

SIZES = [(192, 3), (256, 2), (256, 3), (256, 4), (320, 3)]
SCORES = {"LAS": "dep_las", "F1": "const_f1", "DF1": "const_df1"}
N_ROUNDS = 15


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("results", type=Path, help="the folder for the runs")
    parser.add_argument("--data", type=Path, default=os.getenv("MULTIPOINTER_TEST_DATA"))
    parser.add_argument("--corpus", type=Path, default=Path("corpus/english"))
    parser.add_argument("--senter", type=Path, default=Path("training/english-senter/model-last"))
    parser.add_argument("--steps", type=int, default=1200)
    parser.add_argument("--interval", type=int, default=8, help="between the sampled sentences")
    arguments = parser.parse_args()
    if not arguments.data:
        parser.error("name the folder with `text`, as --data")

    sample = arguments.results / "train.jsonl"
    sample.parent.mkdir(parents=True, exist_ok=True)
    with (arguments.corpus / "labelled" / "train.jsonl").open("rb") as lines:
        sample.write_bytes(b"".join(islice(lines, 0, None, arguments.interval)))
    overrides = {
        "nlp.lang": "en",
        "paths.train": str(sample),
        "paths.dev": str(arguments.corpus / "dev.spacy"),
        "paths.word2vec": str(arguments.corpus / "labelled" / "vectors.txt"),
        "paths.senter": str(arguments.senter),
        "training.max_steps": arguments.steps + 1,
        "training.eval_frequency": arguments.steps,
    }
    rows, models = [], []
    for width, depth in SIZES:
        size = {"components.encoder.model.width": width, "components.encoder.model.depth": depth}
        config = load_config(CONFIGS / "student.cfg", overrides | size, interpolate=True)
        scores = run(config, folder := arguments.results / f"{width}x{depth}")[-1]
        rows.append([f"{width}, {depth}", *(f"{100 * scores[key]:.2f}" for key in SCORES.values())])
        models.append(str(folder / "model-last"))

    parsers = [Parser(arguments.data, "en", model) for model in (*models, PEER)]
    times = np.array([[p.ask("pipe", p.take()) for p in parsers] for _ in range(N_ROUNDS)])
    ratios = np.median(times[:, -1:] / times[:, :-1], axis=0)
    header = ["width, depth", *SCORES, f"speed against `{PEER}`"]
    print_table(header, [[*row, f"{r:.2f}"] for row, r in zip(rows, ratios, strict=True)])


if __name__ == "__main__":
    main()
