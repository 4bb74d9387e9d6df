"""A transformer model's speed on one thread and on two, and its start and memory.

The processes take turns on the same Wikipedia sentences, from tokenized Docs to annotated Docs.
Times are by the clock. The model must have been used before, so that its base is converted.
"""

import argparse
from pathlib import Path

import numpy as np

from benchmarks.speed import Parser, print_row

N_SENTENCES = 192


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder with `text`")
    parser.add_argument("--lang", default="en")
    parser.add_argument(
        "--release", metavar="PYTHON", help="of an environment with another release"
    )
    parser.add_argument("--rounds", type=int, default=5)
    arguments = parser.parse_args()
    model = arguments.data, arguments.lang, f"{arguments.lang}_trf"
    parsers = {"one thread": Parser(*model), "two threads": Parser(*model, n_threads=2)}
    if arguments.release:
        parsers["release"] = Parser(*model, arguments.release)
    rounds = range(arguments.rounds)
    times = np.array(
        [[p.ask("clock", p.take(N_SENTENCES)) for p in parsers.values()] for _ in rounds]
    )
    print("| | words a second | ratio to one thread | start | peak memory |\n|---|--:|--:|--:|--:|")
    for (name, own), seconds in zip(parsers.items(), times.T, strict=True):
        rate, ratio = 1 / np.median(seconds), np.median(times[:, 0] / seconds)
        memory = f"{own.ask('memory'):.0f} MB"
        print_row(name, f"{rate:,.0f}", f"{ratio:.2f}", f"{own.started_again():.1f} s", memory)


if __name__ == "__main__":
    main()
