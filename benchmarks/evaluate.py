"""The time that `multipointer evaluate` and `discodop eval` take on CRAFT, and their figures.

Gold is CRAFT with its traces resolved. As the prediction stands CRAFT with its traces dropped, and
a tenth of its phrases relabelled. Run `scripts/install_oracles.py` first.
"""

import argparse
import json
import os
import random
import re
import resource
import subprocess
import sys
import tempfile
import time
import warnings
from dataclasses import replace
from itertools import islice
from pathlib import Path

from spacy_multipointer.treebanks import read_treebank, write_treebank
from spacy_multipointer.trees import Sentence
from spacy_multipointer.trees.transforms.empties import drop_empty
from spacy_multipointer.trees.transforms.functions import drop_functions
from spacy_multipointer.trees.transforms.traces import resolve_traces

ORACLES = Path(__file__).resolve().parents[1] / ".oracles"
FIGURES = {
    "precision": "labeled precision",
    "recall": "labeled recall",
    "f1": "labeled f-measure",
    "exact_match": "exact match",
}


def relabel(sentence: Sentence, rng: random.Random) -> Sentence:
    assert sentence.tree
    nodes = list(sentence.tree.nodes)
    for phrase in sentence.tree.phrases:
        if rng.random() < 0.1:
            nodes[phrase] = nodes[phrase]._replace(label=rng.choice(("NP", "VP", "PP", "S")))
    return replace(sentence, tree=replace(sentence.tree, nodes=tuple(nodes)))


def run(*arguments: str | Path) -> tuple[str, float, float]:
    """A Python module's output, and its seconds on the clock and on the CPU."""
    before, start = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter()
    output = subprocess.check_output([sys.executable, "-m", *arguments], cwd=ORACLES, text=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return output, time.perf_counter() - start, sum(after[:2]) - sum(before[:2])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    default = os.environ.get("MULTIPOINTER_TEST_DATA")
    parser.add_argument("data", nargs="?" if default else None, default=default, type=Path)
    parser.add_argument("--limit", type=int, help="sentences; default: all")
    args = parser.parse_args()
    if not (ORACLES / "discodop").exists():
        parser.error("disco-dop is missing: run scripts/install_oracles.py")
    warnings.filterwarnings("ignore", "passed over")
    craft = read_treebank(args.data / "treebanks/en-craft/craft.tar.xz", format="bracket")
    sentences = [drop_functions(sentence) for sentence in islice(craft, args.limit)]
    rng = random.Random(0)

    with tempfile.TemporaryDirectory() as folder:
        gold, predicted, one = (Path(folder, f"{name}.discbracket") for name in ("g", "p", "one"))
        write_treebank(map(resolve_traces, sentences), gold)
        write_treebank((relabel(drop_empty(sentence), rng) for sentence in sentences), predicted)
        write_treebank([drop_empty(sentences[0])], one)
        start_up = min(run("spacy_multipointer", "evaluate", one, one)[1] for _ in range(5))
        ours, *our_times = run("spacy_multipointer", "evaluate", gold, predicted, "--json")
        theirs, *their_times = run(
            "discodop", "eval", gold, predicted, "discodop/proper.prm", "--fmt=discbracket"
        )

    printed = dict(re.findall(r"^([a-z -]+):.* (\S+)$", theirs, re.MULTILINE))
    rows = {
        "multipointer evaluate": [*our_times, *map(json.loads(ours).get, FIGURES)],
        "discodop eval": [*their_times, *(float(printed[name]) for name in FIGURES.values())],
    }
    print(f"| {len(sentences):,} sentences | seconds | CPU seconds | {' | '.join(FIGURES)} |")
    print("|---" + "|--:" * 6 + "|")
    for name, row in rows.items():
        print(f"| `{name}` | {' | '.join(f'{value:.2f}' for value in row)} |")
    print(f"\n`multipointer evaluate` is {their_times[0] / our_times[0]:.1f} times as fast.")
    print(f"On one sentence it takes {start_up:.2f} s (the best of five runs).")


if __name__ == "__main__":
    main()
