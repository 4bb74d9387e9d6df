"""What `init-config --base` and `train` make of a few trees, with the small English model."""

import argparse
import random
import resource
import subprocess
import sys
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.accuracy import from_words, load
from scripts.corpora import english
from spacy_multipointer import write_treebank
from spacy_multipointer.scoring import score

OLD, NEW = "PP", "PREP"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder with `treebanks`")
    parser.add_argument("--base", default="en")
    parser.add_argument("--only", choices=["renamed", "genre"])
    arguments, overrides = parser.parse_known_args()
    dev = english.read_split(english.from_folder(arguments.data / "treebanks"), "dev")
    base = load("en", arguments.base)

    def report(name, train, measure):
        with TemporaryDirectory() as folder:
            seconds = fine_tune(arguments.base, train, folder, overrides)
            models = [(base, OLD), (load("en", f"{folder}/model-best"), NEW)]
        for (nlp, label), when in zip(models, ("before", "after"), strict=True):
            las = score(dev["ewt"], from_words(nlp, dev["ewt"])).las.f1
            print(f"| {name} | {when} | {100 * measure(nlp, label):.2f} | {100 * las:.2f} |")
        print(f"| {name} | CPU-seconds | {seconds:.0f} | |", flush=True)

    print("| data | | F1 | LAS on EWT dev |\n|---|---|--:|--:|")
    if arguments.only != "genre":
        trees = random.Random(0).sample(dev["masc"], len(dev["masc"]))
        train = [renamed(sentence, {OLD: NEW}.get) for sentence in trees[:150]]
        report(f"150 MASC trees, {OLD} renamed", train, lambda *m: label_f1(trees[150:], *m))
    if arguments.only != "renamed":
        # From other articles than the held-out trees.
        half = len(dev["craft"]) // 2
        train, rest = random.Random(0).sample(dev["craft"][: half - 200], 500), dev["craft"][half:]
        report(
            "500 CRAFT trees", train, lambda nlp, _: score(rest, from_words(nlp, rest)).brackets.f1
        )


def renamed(sentence, rename):
    nodes = (n._replace(label=rename(n.label) or n.label) for n in sentence.tree.nodes)
    return replace(sentence, tree=replace(sentence.tree, nodes=tuple(nodes)))


def label_f1(gold, nlp, label):
    """All other phrases get a label that scoring deletes."""

    def only(sentences, wanted):
        return [
            renamed(s, lambda name: name and (OLD if name == wanted else "TOP")) for s in sentences
        ]

    return score(only(gold, OLD), only(from_words(nlp, gold), label)).brackets.f1


def fine_tune(base, sentences, folder, overrides):
    write_treebank(sentences, Path(folder, "trees.jsonl"))
    start = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    for command in (
        ["init-config", "trees.jsonl", "--base", base, "-o", "my.cfg"],
        ["train", "my.cfg", "--output", ".", *overrides],
    ):
        command = [sys.executable, "-m", "spacy_multipointer", *command]
        subprocess.run(command, cwd=folder, check=True, stdout=sys.stderr)
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - start


if __name__ == "__main__":
    main()
