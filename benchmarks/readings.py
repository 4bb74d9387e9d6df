"""What a model gains from one given phrase and from ten trees, and its trees' confidences.

Each sentence is given one gold phrase that its parse lacks, drawn at random. Punctuation is left
where the treebank has it.
"""

import argparse
import random
from dataclasses import replace
from pathlib import Path

import numpy as np

from benchmarks.accuracy import N_BINS, load, read_dutch, read_english, read_german
from spacy_multipointer.pipeline.host.one_sentence import parse_sentence
from spacy_multipointer.scoring import judge_phrases, score
from spacy_multipointer.trees import Word
from spacy_multipointer.trees.constraints import Bracket, Constraints
from spacy_multipointer.trees.given import has_phrases

TREEBANKS = {"en": (read_english, "MASC"), "nl": (read_dutch, "Alpino"), "de": (read_german, "PCC")}
N_BEST = 10


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder with `treebanks` and `reference`")
    parser.add_argument("--lang", choices=TREEBANKS, default="en")
    parser.add_argument("--model", help="default: the small built-in one")
    arguments = parser.parse_args()
    read, name = TREEBANKS[arguments.lang]
    measure(load(arguments.lang, arguments.model), read(arguments.data, "dev")[name])


def measure(nlp, gold):
    words = [[Word(w.text, space_after=w.space_after) for w in s.words] for s in gold]
    parses = [parse_sentence(nlp, own, n_best=N_BEST) for own in words]
    print(f"the parse: F1 {f1(gold, parses):.2f}")

    rng, mended, kept = random.Random(0), [], []
    for own, right, parse in zip(words, gold, parses, strict=True):
        verdicts = zip(right.tree.phrases, *judge_phrases([parse], [right]), strict=True)
        if lacking := [phrase for phrase, verdict in verdicts if verdict is False]:
            phrase, tree = rng.choice(lacking), right.tree
            given = Constraints([Bracket(tree.yields[phrase], tree.nodes[phrase].label)])
            parse = parse_sentence(nlp, own, given)
            kept.append(has_phrases(parse.tree, given))
        mended.append(parse)
    print(f"with one gold phrase: F1 {f1(gold, mended):.2f}; {sum(kept)} of {len(kept)} are kept")

    best, first, later = [], [], []
    for right, parse in zip(gold, parses, strict=True):
        readings = [replace(parse, tree=tree) for tree in parse.alternatives]
        counts = [score([right], [reading]).brackets for reading in readings]
        errors = [own.gold + own.predicted - 2 * own.matched for own in counts]
        best.append(readings[errors.index(min(errors))])
        roots = [tree.nodes[tree.root].confidence for tree in parse.alternatives]
        judged = [(root, not error) for root, error in zip(roots, errors, strict=True)]
        first.append(judged[0])
        later += judged[1:]
    print(f"the best of {N_BEST} trees: F1 {f1(gold, best):.2f}")
    for name, judged in (("parses", first), ("other trees", later)):
        confidences, correct = np.array(judged, float).T
        bins = np.minimum(confidences * N_BINS, N_BINS - 1).astype(int)
        error = np.abs(np.bincount(bins, confidences - correct)).sum() / len(bins)
        print(
            f"{len(judged)} {name}: {correct.sum():.0f} are right, "
            f"{confidences.sum():.0f} expected; calibration error {error:.3f}"
        )


def f1(gold, parses):
    return 100 * score(gold, parses).brackets.f1


if __name__ == "__main__":
    main()
