"""How well continuous trees come back from trees with crossing branches, on MASC.

The gold trees have their traces resolved, their punctuation attached and their heads marked, as in
training. They are made continuous again, and scored against the treebank's own without traces.
"""

import argparse
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from scripts.corpora import english
from spacy_multipointer.scoring import COLLINS, score
from spacy_multipointer.trees import Sentence
from spacy_multipointer.trees.transforms.continuous import make_continuous
from spacy_multipointer.trees.transforms.empties import drop_empty
from spacy_multipointer.trees.transforms.functions import drop_functions
from spacy_multipointer.trees.transforms.heads import mark_heads
from spacy_multipointer.trees.transforms.punctuation import attach_punctuation
from spacy_multipointer.trees.transforms.raising import raise_gaps
from spacy_multipointer.trees.transforms.traces import resolve_traces

METHODS: dict[str, Callable[[Sentence], Sentence]] = {
    "plain raising": lambda each: replace(each, tree=each.tree and raise_gaps(each.tree)),
    "`--continuous`": make_continuous,
    "`--continuous`, without functions": lambda each: make_continuous(drop_functions(each)),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("treebanks", type=Path, help="the folder with the English archives")
    parser.add_argument("--split", choices=("train", "dev"), default="dev")
    args = parser.parse_args()
    originals = english.masc_with_traces(english.from_folder(args.treebanks), args.split)
    gold = list(map(drop_empty, originals))
    resolved = [mark_heads(attach_punctuation(resolve_traces(each)), "en") for each in originals]
    print("| method | F1 | exact match |\n|---|--:|--:|")
    for name, method in METHODS.items():
        scores = score(gold, map(method, resolved), COLLINS, align=False)
        print(f"| {name} | {100 * scores.brackets.f1:.2f} | {100 * scores.exact.f1:.2f} |")
    n_changed = sum(make_continuous(each) is not each for each in gold)
    print(f"\nIt changes {n_changed} of the treebank's own {len(gold):,} trees.")


if __name__ == "__main__":
    main()
