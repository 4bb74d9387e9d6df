"""Our speed beside that of en_core_web_sm's tok2vec, tagger and parser, on one thread.

Each parses Wikipedia sentences of its own language, matched in length, and none twice. The two
take turns. Times are CPU time, from tokenized Docs to annotated Docs.
"""

import os

os.environ["OMP_NUM_THREADS"] = "1"

import argparse
import lzma
import subprocess
import sys
import time
import warnings
from collections import Counter, defaultdict
from itertools import islice
from pathlib import Path

import numpy as np
import spacy
import torch
from spacy.tokens import Doc

from spacy_multipointer.ml.onnx.graph import Graph
from spacy_multipointer.ml.onnx.integers import quantize_rows, quantized_linear
from spacy_multipointer.ml.thinc.shim import network_shims
from spacy_multipointer.tokens.words import SharedDocs

LOAD_OURS = 'spacy.blank({!r}); nlp.add_pipe("multipointer", config={{"model": {!r}}})'
LOAD_PEER = 'spacy.load("en_core_web_sm", exclude=["attribute_ruler", "lemmatizer", "ner"])'
START_UP = """
import sys, time, spacy
{before}
start = time.process_time()
{load}
loaded = time.process_time()
nlp("Dit is it.")
first = time.process_time()
for doc in nlp.pipe(sys.stdin): pass
peak = [line for line in open("/proc/self/status") if line.startswith("VmHWM")][0].split()[1]
print(loaded - start, first - start, int(peak) / 1024)
"""


class Sentences:
    """Hands out Docs of given lengths, each only once."""

    def __init__(self, nlp, path):
        self.vocab = nlp.vocab
        self.lines = lzma.decompress(path.read_bytes()).decode().splitlines()
        self.docs = defaultdict(list)
        for doc in nlp.tokenizer.pipe(self.lines):
            self.docs[len(doc)].append(doc)

    def take(self, lengths):
        return [self.docs[length].pop() for length in lengths]

    def run_on(self, length):
        """One sentence, made of as many as it takes."""
        words = []
        while len(words) < length:
            words += [token.text for token in self.docs[max(self.docs, key=self._stock)].pop()[:-1]]
        return Doc(self.vocab, words[:length], sent_starts=[True] + [False] * (length - 1))

    def _stock(self, length):
        return len(self.docs[length])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", nargs="?", default=os.environ.get("MULTIPOINTER_TEST_DATA"))
    parser.add_argument("--lang", choices=["nl", "en"], default="nl")
    parser.add_argument("--model", help="default: the built-in one")
    parser.add_argument("--quick", action="store_true", help="the first two rows only")
    parser.add_argument("--rounds", type=int, default=7)
    arguments = parser.parse_args()
    if not arguments.data:
        parser.error("name the folder with `text`")
    warnings.filterwarnings("ignore", "A sentence of over")

    ours, reference = (load(arguments.lang, arguments.model, fast=fast) for fast in (True, False))
    peer = spacy.load("en_core_web_sm", exclude=["attribute_ruler", "lemmatizer", "ner"])
    texts = [
        Sentences(nlp, Path(arguments.data) / "text" / f"{nlp.lang}-wikipedia.txt.xz")
        for nlp in (ours, peer)
    ]
    shared = Counter({n: min(len(t.docs[n]) for t in texts) // 2 for n in list(texts[0].docs)})
    lengths = iter(np.random.default_rng(0).permutation(list(shared.elements())).tolist())
    for nlp in (ours, reference, peer):
        nlp("Dit is it.")

    def draw(n=600):
        return [next(lengths) for _ in range(n)]

    def compare(name, make_docs, rounds, own=ours, read=None):
        pairs = [make_docs() for _ in range(rounds)]
        rates = np.array([[rate(own, one, read), rate(peer, other)] for one, other in pairs])
        ratio = np.median(rates[:, 0] / rates[:, 1])
        print_row(name, *(f"{value:,.0f}" for value in np.median(rates, 0)), f"{ratio:.2f}")
        return np.median(rates[:, 0])

    def sentences():
        drawn = draw()
        return [text.take(drawn) for text in texts]

    def paragraphs():
        return [[Doc.from_docs(d[n : n + 10]) for n in range(0, len(d), 10)] for d in sentences()]

    print("| words a CPU-second | ours | en_core_web_sm | ratio |\n|---|---|---|---|")
    throughput = compare("a sentence a Doc", sentences, arguments.rounds)
    compare("ten sentences a Doc", paragraphs, arguments.rounds)
    if arguments.quick:
        return
    compare("`fast=False`", sentences, 2, own=reference)
    compare("and reading `doc._.constituents`", sentences, 2, read="constituents")
    for n in (10, 25, 50, 100, 200, 400):
        compare(
            f"sentences of {n} words",
            lambda n=n: [[text.run_on(n) for _ in range(4000 // n)] for text in texts],
            3,
        )

    print("\n| | ours | en_core_web_sm |\n|---|---|---|")
    pairs = zip(*(text.take([20] * 300) for text in texts), strict=True)
    times = 1000 * np.array([[seconds(ours, one), seconds(peer, other)] for one, other in pairs])
    for name, share in (("median", 50), ("99th percentile", 99)):
        figures = (f"{value:.2f} ms" for value in np.percentile(times, share, axis=0))
        print_row(f"one 20-word sentence, {name}", *figures)
    print_start_up(arguments.lang, arguments.model, texts)
    print_stages(ours, texts[0].take(draw()))
    print_growth(ours, texts[0])
    print_arithmetic(ours, throughput)


def load(lang, model, *, fast):
    nlp = spacy.blank(lang)
    nlp.add_pipe("multipointer", config={"model": model, "fast": fast})
    return nlp


def seconds(function, *arguments):
    start = time.process_time()
    function(*arguments)
    return time.process_time() - start


def rate(nlp, docs, read=None):
    parsed = (doc._.get(read) if read else doc for doc in nlp.pipe(docs))
    return sum(map(len, docs)) / seconds(list, parsed)


def print_row(*cells):
    print(f"| {' | '.join(cells)} |", flush=True)


def print_start_up(lang, model, texts):
    blank, add_pipe = LOAD_OURS.format(lang, model).split("; ")
    programs = [
        START_UP.format(before=f"nlp = {blank}", load=add_pipe),
        START_UP.format(before="", load=f"nlp = {LOAD_PEER}"),
    ]

    def run(program, lines):
        command, text = [sys.executable, "-c", program], "\n".join(lines)
        output = subprocess.run(command, input=text, capture_output=True, text=True, check=True)
        return list(map(float, output.stdout.split()))

    figures = np.median([[run(program, []) for program in programs] for _ in range(3)], axis=0)
    print_row("`add_pipe`, or `spacy.load`", *(f"{value:.2f} s" for value in figures[:, 0]))
    print_row("the same and a first sentence", *(f"{value:.2f} s" for value in figures[:, 1]))
    peaks = (run(program, t.lines[:2000])[2] for program, t in zip(programs, texts, strict=True))
    print_row("peak memory, 2,000 sentences", *(f"{value:.0f} MB" for value in peaks))


def print_stages(nlp, docs):
    print("\n| stage | µs a word: predicting | writing to the Doc |\n|---|---|---|")
    scale, docs = 1e6 / sum(map(len, docs)), SharedDocs(docs)
    for name, component in nlp.get_pipe("multipointer").pipeline.pipeline:
        start = time.process_time()
        scores = component.predict(docs)
        times = time.process_time() - start, seconds(component.set_annotations, docs, scores)
        print_row(name, *(f"{scale * value:.1f}" for value in times))


def print_growth(nlp, text):
    """Short Docs before and after each long one, since a shared machine's speed drifts."""
    unseen = [doc for docs in text.docs.values() for doc in docs]
    unseen = iter([unseen[n] for n in np.random.default_rng(0).permutation(len(unseen))])

    def cost(n_sentences, n_docs):
        docs = [Doc.from_docs(list(islice(unseen, n_sentences))) for _ in range(n_docs)]
        return sum(seconds(nlp, doc) for doc in docs) / sum(map(len, docs))

    rounds = [(cost(200, 4), cost(2000, 1), cost(200, 4)) for _ in range(3)]
    factor = np.median([20 * long / (before + after) for before, long, after in rounds])
    print(f"\nA Doc of 2,000 sentences takes {factor:.1f} times as long as one of 200.")


def print_arithmetic(nlp, throughput):
    pipeline = nlp.get_pipe("multipointer").pipeline.pipeline
    networks = [shim.network for _, pipe in pipeline for shim in network_shims(pipe.model)]
    matrices = (
        weights
        for network in networks
        for name, weights in network.named_parameters()
        if weights.ndim == 2 and not name.startswith(("words", "characters", "embedding"))
    )
    reached = 2 * sum(weights.numel() for weights in matrices) * throughput / 1e9

    layer, inputs, graph = torch.nn.Linear(1024, 1024), np.ones((512, 1024), np.float32), Graph()
    integers = graph.compile(quantized_linear(graph, quantize_rows(graph, graph.input()), layer))
    peaks = [
        2 * 512 * 1024**2 / min(seconds(multiply, inputs) for _ in range(10)) / 1e9
        for multiply in (layer.weight.detach().numpy().__rmatmul__, integers)
    ]
    print(f"\nThe networks' matrices take {reached:.0f} billion operations a second, which is")
    print(f"{reached / peaks[0]:.0%} of this core's {peaks[0]:.0f} in single precision, and")
    print(f"{reached / peaks[1]:.0%} of its {peaks[1]:.0f} in 8-bit integers.")


if __name__ == "__main__":
    main()
