"""Our speed beside that of en_core_web_sm's tok2vec, tagger and parser, on one thread.

The parsers take turns on Wikipedia sentences of their own language, and none reads any twice.
Times are CPU time, and a ratio is the median over the rounds.
"""

import os

os.environ["OMP_NUM_THREADS"] = "1"

import argparse
import json
import lzma
import random
import resource
import subprocess
import sys
import time
from functools import cache
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import spacy

from benchmarks.speed_worker import PEER
from spacy_multipointer.ml.fast.weights import Linear
from spacy_multipointer.ml.thinc.shim import network_shims
from spacy_multipointer.tokens.batch import DocBatch
from spacy_multipointer.tokens.words import Words

SENTENCES_A_ROUND = 350
PARSE_SENTENCES = 4000


class Parser:
    """A parser in a process of its own, which `python` runs."""

    def __init__(self, data, lang, model, python=sys.executable, n_threads=1):
        self.data, self.lang, self.model = data, lang, model
        self.lines = iter(read_lines(data, lang))
        self.python, start = python, time.perf_counter()
        command = [python, Path(__file__).with_name("speed_worker.py"), lang, model, str(n_threads)]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        self.process = subprocess.Popen(command, **pipes, text=True)
        self.process.stdout.readline()
        self.start = time.perf_counter() - start

    def ask(self, task, inputs=None):
        print(json.dumps([task, inputs]), file=self.process.stdin, flush=True)
        return float(self.process.stdout.readline())

    def started_again(self):
        """Return the seconds that a new process takes to its first parse."""
        other = Parser(self.data, self.lang, self.model, self.python)
        other.process.communicate()
        return other.start

    def take(self, n=SENTENCES_A_ROUND):
        return list(islice(self.lines, n))

    def paragraphs(self):
        return self.ask("pipe", [" ".join(self.take(10)) for _ in range(SENTENCES_A_ROUND // 10)])

    def run_on(self, length):
        """Sentences made of as many as it takes."""
        words = [token.text for line in self.take(200) for token in tokenize(self.lang, line)[:-1]]
        return self.ask("long", [words[n - length : n] for n in range(length, len(words), length)])

    def alone(self):
        fitting = (line for line in self.lines if len(tokenize(self.lang, line)) == 20)
        return self.ask("alone", list(islice(fitting, 20)))

    def command(self, lines):
        """From text to JSON Lines, less the same on a few sentences. The peer stops at Docs."""
        if self.model == PEER:
            return self.ask("text", lines[: len(lines) // 4])
        extra = self._parse(lines) - self._parse(lines[:10])
        return extra / sum(len(tokenize(self.lang, line)) for line in lines[10:])

    def _parse(self, lines):
        command = [self.python, "-m", "spacy_multipointer", "parse", self.model, "--to", "jsonl"]
        before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
        with TemporaryDirectory() as folder:
            options = {"input": "\n\n".join(lines), "stdout": subprocess.DEVNULL, "cwd": folder}
            subprocess.run(command, check=True, text=True, **options)
        return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, nargs="?", default=os.getenv("MULTIPOINTER_TEST_DATA"))
    parser.add_argument("--lang", choices=["en", "nl", "de"], default="en")
    parser.add_argument("--model", help="default: the built-in one")
    parser.add_argument(
        "--release", metavar="PYTHON", help="of an environment with another release"
    )
    parser.add_argument("--quick", action="store_true", help="the first three rows only")
    parser.add_argument("--rounds", type=int, default=9)
    arguments = parser.parse_args()
    if not arguments.data:
        parser.error("name the folder with `text`")
    data, lang, rounds = arguments.data, arguments.lang, arguments.rounds
    parsers = {"ours": Parser(data, lang, arguments.model or lang), PEER: Parser(data, "en", PEER)}
    if arguments.release:
        parsers["release"] = Parser(data, lang, arguments.model or lang, arguments.release)

    def compare(name, measure, rounds=rounds, show=lambda seconds: f"{1 / seconds:,.0f}"):
        times = np.array([list(map(measure, parsers.values())) for _ in range(rounds)])
        ratios = np.median(times[:, 1:] / times[:, :1], axis=0)
        print_row(name, *map(show, np.median(times, axis=0)), *(f"{r:.2f}" for r in ratios))
        return np.median(times[:, 0])

    print_row("words a CPU-second", *parsers, *(f"ratio to {name}" for name in list(parsers)[1:]))
    print("|---" * 2 * len(parsers) + "|")
    cost = compare("one sentence in each Doc", lambda p: p.ask("pipe", p.take()))
    peaks = [f"{p.ask('memory'):.0f} MB" for p in parsers.values()]
    compare("ten sentences in each Doc", Parser.paragraphs)
    compare("then each phrase's label and tokens read", lambda p: p.ask("read", p.take()))
    if arguments.quick:
        return
    compare("sentences of 200 words", lambda p: p.run_on(200))
    compare("`multipointer parse`", lambda p: p.command(p.take(PARSE_SENTENCES)), 3)
    compare("one 20-word sentence", Parser.alone, show=lambda seconds: f"{1000 * seconds:.2f} ms")
    print_row("peak memory after the first row", *peaks)
    starts = [[p.started_again() for p in parsers.values()] for _ in range(3)]
    print_row("start to first sentence", *(f"{s:.2f} s" for s in np.median(starts, axis=0)))
    nlp = load(lang, arguments.model, fast=True)
    print_stages(nlp, read_lines(data, lang))
    print_arithmetic(nlp, 1 / cost)


@cache
def read_lines(data, lang):
    names = {"de": ["wikipedia", "wikipedia2"]}.get(lang, ["wikipedia"])
    files = (data / "text" / f"{lang}-{name}.txt.xz" for name in names)
    lines = b"".join(lzma.decompress(file.read_bytes()) for file in files).decode().splitlines()
    random.Random(0).shuffle(lines)
    return lines


blank = cache(spacy.blank)


def tokenize(lang, text):
    return blank(lang).make_doc(text)


def load(lang, model, *, fast):
    nlp = spacy.blank(lang)
    nlp.add_pipe("multipointer", config={"model": model, "fast": fast})
    return nlp


def seconds(function, *arguments):
    start = time.process_time()
    function(*arguments)
    return time.process_time() - start


def print_row(*cells):
    print(f"| {' | '.join(cells)} |", flush=True)


def print_stages(nlp, lines):
    components, rounds = nlp.get_pipe("multipointer").pipeline.pipeline, []
    for start in range(0, 12 * SENTENCES_A_ROUND, SENTENCES_A_ROUND):
        docs = list(nlp.tokenizer.pipe(lines[start : start + SENTENCES_A_ROUND]))
        marks = [time.process_time()]
        batch = DocBatch(Words(docs), is_guest=True)
        marks.append(time.process_time())
        for _, component in components:
            guesses = component.predict_batch(batch)
            marks.append(time.process_time())
            component.store(batch, guesses)
            marks.append(time.process_time())
        batch.write()
        rounds.append(np.diff([*marks, time.process_time()]) * 1e6 / len(batch.words))
    first, *stages, last = (f"{value:.1f}" for value in np.median(rounds, axis=0))
    print("\n| µs a word | predicting | writing |\n|---|---|---|")
    print_row("reading the Docs, and storing the trees", first, last)
    for (name, _), *times in zip(components, stages[::2], stages[1::2], strict=True):
        print_row(name, *times)


def print_arithmetic(nlp, throughput):
    """Lemmas are left out, since few words need their scores."""
    pipeline = nlp.get_pipe("multipointer").pipeline
    shims = [shim for _, pipe in pipeline.pipeline for shim in network_shims(pipe.model)]
    n_weights = sum(
        weights.size
        for shim in shims
        for name, weights in shim.export().arrays.items()
        if weights.ndim == 2 and not name.startswith(("words", "characters", "embedding"))
    )
    tagger = pipeline.get_pipe("tagger")
    width = network_shims(tagger.model)[0].export().arrays["output.weight"].shape[1]
    n_weights -= width * len(tagger.label_data.get("lemmas", ()))
    reached = 2 * n_weights * throughput / 1e9

    weights = np.ones((1024, 1024), np.float32)
    layer, inputs = Linear(weights, weights[0]).quantize(), weights[:512]
    peak = 2 * 512 * 1024**2 / min(seconds(layer.multiply, inputs) for _ in range(20)) / 1e9
    print(f"\nThe networks' matrices take {reached:.0f} billion operations a second, which is")
    print(f"{reached / peak:.0%} of this core's {peak:.0f} in 8-bit integers.")


if __name__ == "__main__":
    main()
