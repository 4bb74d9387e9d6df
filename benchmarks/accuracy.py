"""A Dutch model's scores on the Alpino dev split, and how well its confidences are calibrated."""

import argparse
import os
from pathlib import Path

import numpy as np
import spacy
from spacy.tokens import Doc
from spacy.util import minibatch

from spacy_multipointer import doc_to_sentences, read_treebank
from spacy_multipointer.metrics import judge_phrases, score
from spacy_multipointer.training.join import join_layers

SENTENCES_PER_TEXT = 10
N_BINS = 10
MEASURES = {
    "UPOS": "upos",
    "XPOS": "xpos",
    "UAS": "uas",
    "LAS": "las",
    "F1": "brackets",
    "DF1": "discontinuous",
    "F1 with functions": "function_brackets",
    "words' functions": "word_functions",
    "sentences": "sentences",
}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", nargs="?", default=os.environ.get("MULTIPOINTER_TEST_DATA"))
    parser.add_argument("--model", default="nl")
    arguments = parser.parse_args()
    if not arguments.data:
        parser.error("name the folder with `treebanks` and `reference`")
    gold = read_gold(Path(arguments.data))
    fast, reference = (load(arguments.model, fast=fast) for fast in (True, False))
    parsed = from_words(fast, gold)

    print(f"| input | {' | '.join(MEASURES)} |\n|---|{'---|' * len(MEASURES)}")
    for name, sentences in {
        "the treebank's words": parsed,
        "the same, `fast=False`": from_words(reference, gold),
        "raw text": from_text(fast, gold),
    }.items():
        scores = score(gold, sentences)
        figures = (f"{100 * getattr(scores, field).f1:.2f}" for field in MEASURES.values())
        print(f"| {name} | {' | '.join(figures)} |")

    print("\n| confidence of | calibration error | precision | of the most confident half |")
    print("|---|---|---|---|")
    print_calibration("constituents", judged_phrases(gold, parsed))
    print_calibration("dependencies", judged_arcs(gold, parsed))


def read_gold(data):
    trees = read_treebank(data / "reference" / "alpino-dev.export")
    arcs = read_treebank(data / "treebanks" / "nl-alpino" / "ud" / "dev.conllu.gz")
    return join_layers(trees, arcs, by="position")


def load(model, *, fast):
    nlp = spacy.blank("nl")
    nlp.add_pipe("multipointer", config={"model": model, "fast": fast})
    return nlp


def from_words(nlp, gold):
    def make_doc(words):
        starts = [True] + [False] * (len(words) - 1)
        return Doc(nlp.vocab, [word.text for word in words], sent_starts=starts)

    docs = nlp.pipe(make_doc(sentence.words) for sentence in gold)
    return [sentence for doc in docs for sentence in doc_to_sentences(doc)]


def from_text(nlp, gold):
    texts = (" ".join(s.text for s in group) for group in minibatch(gold, SENTENCES_PER_TEXT))
    return [sentence for doc in nlp.pipe(texts) for sentence in doc_to_sentences(doc)]


def judged_phrases(gold, parsed):
    return [
        (sentence.tree.nodes[phrase].confidence, verdict)
        for sentence, verdicts in zip(parsed, judge_phrases(gold, parsed), strict=True)
        for phrase, verdict in zip(sentence.tree.phrases, verdicts, strict=True)
        if verdict is not None
    ]


def judged_arcs(gold, parsed):
    pairs = ((g.dependencies, p.dependencies) for g, p in zip(gold, parsed, strict=True))
    return [
        (confidence, (own.heads[word], own.labels[word]) == (right.heads[word], right.labels[word]))
        for right, own in pairs
        for word, confidence in enumerate(own.confidences)
    ]


def print_calibration(name, judged):
    """The error is the mean gap between confidence and precision, over bins of equal width."""
    confidences, correct = np.array(judged, float).T
    bins = np.minimum(confidences * N_BINS, N_BINS - 1).astype(int)
    error = np.abs(np.bincount(bins, confidences - correct)).sum() / len(bins)
    surest = np.argsort(-confidences, kind="stable")[: len(bins) // 2]
    precisions = (f"{100 * part.mean():.1f}" for part in (correct, correct[surest]))
    print(f"| {name} | {error:.3f} | {' | '.join(precisions)} |")


if __name__ == "__main__":
    main()
