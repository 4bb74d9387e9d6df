"""An English model on text that it was not trained on.

MCTB has continuous trees for five domains. They have no NML, so that is removed from the parses.
In each of its files, the first, third, fifth ... sentences are the test half, and the others dev.
The cases are everyday constructions, each with the phrases that its trees must and must not hold.
"""

import argparse
import json
from dataclasses import replace
from pathlib import Path
from statistics import mean

import spacy

from benchmarks.accuracy import from_words
from scripts.corpora.download import read_members
from scripts.corpora.files import File
from scripts.corpora.penn_style import splice_out
from spacy_multipointer import doc_to_sentences
from spacy_multipointer.scoring import COLLINS, score
from spacy_multipointer.trees import stretches
from spacy_multipointer.trees.transforms.continuous import make_continuous
from spacy_multipointer.trees.transforms.punctuation import is_punctuation

# EVALB would leave out each sentence in which a punctuation mark is mistagged.
CONVENTION = replace(COLLINS, scorer="discodop")
HALVES = {"test": slice(0, None, 2), "dev": slice(1, None, 2)}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder with `treebanks` and `cases`")
    parser.add_argument("--model", help="default: the small built-in one")
    parser.add_argument("--split", choices=HALVES, default="dev", help="which half of MCTB")
    arguments = parser.parse_args()
    nlp = spacy.blank("en")
    nlp.add_pipe("multipointer", config={"model": arguments.model})
    for name in ("english.jsonl", "english-penn.jsonl"):
        print_cases(nlp, arguments.data / "cases" / name)
    print_mctb(nlp, arguments.data / "treebanks/en-mctb/mctb.tar.xz", HALVES[arguments.split])


def print_mctb(nlp, archive, half):
    print("\n| domain | F1 | F1 by EVALB's rule |\n|---|---:|---:|")
    rows = []
    for name, data in sorted(read_members(archive, lambda name: name.endswith(".txt")).items()):
        gold = list(File(name, data, None).sentences())[half]
        parsed = [without_nominals(make_continuous(each)) for each in from_words(nlp, gold)]
        rows.append([100 * score(gold, parsed, c).brackets.f1 for c in (CONVENTION, COLLINS)])
        print(f"| {Path(name).name.split('.')[0]} | {rows[-1][0]:.2f} | {rows[-1][1]:.2f} |")
    print("| mean | {:.2f} | {:.2f} |".format(*map(mean, zip(*rows, strict=True))))


def without_nominals(sentence):
    tree = sentence.tree
    nominals = {phrase for phrase in tree.phrases if tree.nodes[phrase].label == "NML"}
    return replace(sentence, tree=splice_out(tree, nominals))


def print_cases(nlp, path):
    cases, n_right = list(map(json.loads, path.read_text("utf8").splitlines())), 0
    for case in cases:
        sentences = doc_to_sentences(nlp(case["text"]))
        found = {
            "phrases": {phrase for s in sentences for phrase in phrases(make_continuous(s))},
            "gaps": {phrase for s in sentences for phrase in phrases(s)},
        }
        missing = [pair for kind in found for pair in case[kind] if bare(pair) not in found[kind]]
        needless = [pair for pair in case.get("absent", ()) if bare(pair) in found["phrases"]]
        n_right += not (missing or needless)
        if missing or needless:
            print(f"{case['text']} lacks {missing}, and should not have {needless}")
    print(f"{path.name}: {n_right} of {len(cases)} cases are right.", flush=True)


def bare(pair):
    """A case's phrase as `phrases` gives it, without parentheses at its ends."""
    return pair[0], pair[1].strip("()")


def phrases(sentence):
    """Each one's label and text, with `...` for a gap, and no punctuation at the ends."""
    for phrase in sentence.tree.phrases:
        positions = sentence.tree.yields[phrase]
        if real := [n for n in positions if not is_punctuation(sentence.words[n])]:
            parts = stretches([n for n in positions if real[0] <= n <= real[-1]])
            texts = (
                "".join(w.text + " " * w.space_after for w in sentence.words[start:end]).strip()
                for start, end in parts
            )
            yield sentence.tree.nodes[phrase].label, " ... ".join(texts)


if __name__ == "__main__":
    main()
