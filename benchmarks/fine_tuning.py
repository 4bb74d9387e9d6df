"""What `init-config --base` and `train` make of a few trees from the dev splits."""

import argparse
import random
import resource
import subprocess
import sys
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.accuracy import from_words, load, read_english, read_german
from spacy_multipointer import write_treebank
from spacy_multipointer.scoring import score

OLD, NEW = "PP", "PREP"
# Each case's language, treebank and number of trees, and whether those call `OLD` by a new name.
CASES = {
    "ten-de": ("de", "PCC", 10, False),
    "ten-en": ("en", "MASC", 10, False),
    "ten-renamed": ("en", "MASC", 10, True),
    "renamed": ("en", "MASC", 150, True),
    "genre": ("en", "CRAFT", 500, False),
}
LANGUAGES = {"de": (read_german, "GSD"), "en": (read_english, "EWT")}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder with `treebanks`")
    parser.add_argument("--base", help="default: the language's small model")
    parser.add_argument("--only", nargs="+", choices=CASES, default=CASES)
    parser.add_argument("--seed", type=int, default=0, help="for drawing the trees")
    arguments, overrides = parser.parse_known_args()
    print(f"| data | | F1 on them | F1 elsewhere | DF1 | F1 of {OLD} | LAS | CPU-seconds |")
    print(f"|---|---|{'--:|' * 6}")
    for case in arguments.only:
        lang, treebank, n_trees, is_renamed = CASES[case]
        read, with_arcs = LANGUAGES[lang]
        dev, base = read(arguments.data, "dev"), arguments.base or lang
        own, others = draw(dev[treebank], n_trees, arguments.seed, apart=treebank == "CRAFT")
        names = {OLD: NEW} if is_renamed else {}
        with TemporaryDirectory() as folder:
            seconds = fine_tune(base, [renamed(s, names.get) for s in own], folder, overrides)
            adapted = load(lang, f"{folder}/model-best")
        name = f"{n_trees} {treebank} trees" + f", {OLD} renamed" * is_renamed
        before = measure(load(lang, base), own, others, dev[with_arcs], OLD)
        after = measure(adapted, own, others, dev[with_arcs], names.get(OLD, OLD))
        print(
            f"| {name} | before | {before} | |\n| | after | {after} | {seconds:.0f} |", flush=True
        )


def draw(trees, n_trees, seed, *, apart):
    """The trees to learn and those to score, which come from other articles if they are `apart`."""
    rng, half = random.Random(seed), len(trees) // 2
    if apart:
        return rng.sample(trees[: half - 200], n_trees), trees[half:]
    shuffled = rng.sample(trees, len(trees))
    return shuffled[:n_trees], shuffled[n_trees:]


def measure(nlp, own, others, with_arcs, label):
    """`label` is the model's name for `OLD`. Elsewhere both names count, except in its own F1."""
    parsed = from_words(nlp, others)
    elsewhere = score(others, [renamed(sentence, {NEW: OLD}.get) for sentence in parsed])
    counts = (
        score([renamed(s, {OLD: label}.get) for s in own], from_words(nlp, own)).brackets,
        elsewhere.brackets,
        elsewhere.discontinuous,
        score(only(others, OLD), only(parsed, label)).brackets,
        score(with_arcs, from_words(nlp, with_arcs)).las,
    )
    return " | ".join(f"{100 * own.f1:.2f}" for own in counts)


def renamed(sentence, rename):
    nodes = (n._replace(label=rename(n.label) or n.label) for n in sentence.tree.nodes)
    return replace(sentence, tree=replace(sentence.tree, nodes=tuple(nodes)))


def only(sentences, wanted):
    """All other phrases get a label that scoring deletes."""
    return [renamed(s, lambda name: name and (OLD if name == wanted else "TOP")) for s in sentences]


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
