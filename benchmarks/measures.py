"""How far `multipointer measure` can be trusted, and what it costs.

oracle       Our counts on MASC's continuous gold trees, read from three formats, against those of
             L2SCA's patterns. Those are read from neosca: run scripts/install_oracles.py first.
correlation  Each ratio from a model's parses against that from the gold trees, over MASC's dev and
             test documents. The model gets each document as one running text without any line
             break, which is harder than most real files, and then with its sentences given.
cost         The wall-clock time and peak memory of whole commands, so the machine must be quiet.
"""

import argparse
import json
import lzma
import os
import subprocess
import sys
import time
import warnings
from collections import Counter
from dataclasses import replace
from itertools import islice
from pathlib import Path
from statistics import correlation, mean
from tempfile import TemporaryDirectory

from scripts.corpora import english, masc
from scripts.corpora.classic_style import in_classic_style
from spacy_multipointer import drop_empty, measure, read_treebank, resolve_traces, write_treebank
from spacy_multipointer.measures.l2sca import RATIOS
from spacy_multipointer.query import Pattern
from spacy_multipointer.query.tree_index import TreeIndex
from spacy_multipointer.query.treebank_style import guess_style
from spacy_multipointer.trees import Document

NEOSCA = Path(__file__).resolve().parents[1] / ".oracles/neosca/data/structure_data.json"
COUNTS = ("S", "VP", "C", "T", "DC", "CT", "CP", "CN")
FORMATS = ("bracket", "export", "jsonl")
LINES_PER_DOCUMENT = 20


def masc_documents(data, splits):
    """Return each document's sentences, cleaned and with their traces."""
    files = english.from_folder(data / "treebanks")["masc"]
    names = [name for split in splits for name in english._names(split, ".+/.+")]
    paths = {name: next(path for path in files if path.endswith(f"/{name}.mrg")) for name in names}
    return {name: list(masc.clean(masc.read(files[path]))) for name, path in paths.items()}


def oracle_counts(sentences):
    """Yield each sentence's counts by neosca's patterns, in which C is C1 + C2, and so on."""
    structures = json.loads(NEOSCA.read_text("utf8"))["structures"]
    patterns = {
        s["name"]: Pattern(s["tregex_pattern"]) for s in structures if "tregex_pattern" in s
    }
    style = guess_style(sentences, "ptb")
    for sentence in sentences:
        index, counts = TreeIndex(sentence, style), Counter()
        for name, pattern in patterns.items():
            counts[name.rstrip("123")] += len(pattern.match(index))
        yield [counts[name] for name in COUNTS]


def compare_with_oracle(data, splits):
    gold = [drop_empty(s) for own in masc_documents(data, splits).values() for s in own]
    counts = {"oracle": list(oracle_counts(gold))}
    words = {}
    with TemporaryDirectory() as folder, warnings.catch_warnings(action="ignore"):
        for format in FORMATS:
            write_treebank(gold, path := Path(folder, format), format=format)
            rows = measure(read_treebank(path), by="sentence")
            counts[format] = [[row[name] for name in COUNTS] for row in rows]
            words[format] = f"{sum(row['W'] for row in rows):,}"
    print(f"| | W | {' | '.join(COUNTS)} | sentences that differ |\n|---|{'--:|' * 10}")
    for name, rows in counts.items():
        totals = " | ".join(f"{sum(column):,}" for column in zip(*rows, strict=True))
        n_different = sum(a != b for a, b in zip(rows, counts["oracle"], strict=True))
        print(f"| {name} | {words.get(name, '')} | {totals} | {n_different} |")


def correlate(data, splits, model):
    import spacy

    documents = masc_documents(data, splits)
    gold = {
        name: [in_classic_style(resolve_traces(s)) for s in own] for name, own in documents.items()
    }
    expected = measure(replace(s, document=Document(n)) for n, own in gold.items() for s in own)
    nlp = spacy.blank("en")
    nlp.add_pipe("multipointer", config={"model": model})
    sizes = sorted(row["W"] for row in expected)
    print(f"{model}: {len(sizes)} documents of {sizes[0]:,} to {sizes[-1]:,} words")
    conditions = {
        "running text": (nlp.make_doc(" ".join(s.text for s in own)) for own in gold.values()),
        "given sentences": (with_sentences(nlp, own) for own in gold.values()),
    }
    for condition, docs in conditions.items():
        found = measure(map(nlp, docs))
        print(
            f"\n| {condition} | Pearson | Spearman | gold mean | parsed mean |\n|---|{'--:|' * 4}"
        )
        for name in RATIOS:
            pairs = [(a[name], b[name]) for a, b in zip(expected, found, strict=True)]
            sides = list(zip(*(pair for pair in pairs if None not in pair), strict=True))
            figures = correlation(*sides), correlation(*map(ranks, sides)), *map(mean, sides)
            print(f"| {name} | {' | '.join(f'{figure:.3f}' for figure in figures)} |", flush=True)


def with_sentences(nlp, sentences):
    """Return a Doc with the model's own tokens, and the gold sentence boundaries."""
    from spacy.tokens import Doc

    tokens = [token for sentence in sentences for token in nlp.make_doc(f"{sentence.text} ")]
    words, spaces = [t.text for t in tokens], [bool(t.whitespace_) for t in tokens]
    return Doc(nlp.vocab, words, spaces, sent_starts=[token.i == 0 for token in tokens])


def ranks(values):
    return [sum((other < value) + (other == value) / 2 for other in values) for value in values]


def run(*arguments):
    """Return a command's seconds and megabytes."""
    start = time.perf_counter()
    command = [sys.executable, "-m", "spacy_multipointer", *map(str, arguments)]
    with subprocess.Popen(command) as process:
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"multipointer {arguments[0]} failed")
    return time.perf_counter() - start, usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)


def english_lines(data):
    for path in sorted((data / "text").glob("en-*.txt.xz")):
        with lzma.open(path, "rt", encoding="utf8") as file:
            yield from file


def write_texts(lines, folder):
    """Return the number of words. They are streamed, since our memory counts as a command's."""
    folder.mkdir()
    n_words = 0
    while text := "\n".join(islice(lines, LINES_PER_DOCUMENT)):
        (folder / f"{n_words}.txt").write_text(text, "utf8")
        n_words += len(text.split())
    return n_words


def compare_with_parse(data, model, n_words):
    step = max(1, round(sum(len(line.split()) for line in english_lines(data)) / n_words))
    print("| words | command | seconds | against parse | peak MB |\n|--:|---|--:|--:|--:|")
    for every in (10 * step, step):
        with TemporaryDirectory() as folder:
            texts, parses, table = (Path(folder, name) for name in ("texts", "a.jsonl", "a.csv"))
            size = write_texts(islice(english_lines(data), 0, None, every), texts)
            runs = {
                "parse": run("parse", model, texts, "-o", parses),
                "measure, from texts": run("measure", texts, "--model", model, "-o", table),
                "measure, from parses": run("measure", parses, "-o", table),
            }
        for name, (seconds, peak) in runs.items():
            share = seconds / runs["parse"][0]
            print(f"| {size:,} | {name} | {seconds:.1f} | {share:.2f} | {peak:.0f} |")


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("what", choices=["oracle", "correlation", "cost"])
    parser.add_argument("data", nargs="?", type=Path, default=os.getenv("MULTIPOINTER_TEST_DATA"))
    parser.add_argument("--model", default="en")
    parser.add_argument(
        "--split", action="append", help="default: dev, and for correlation test too"
    )
    parser.add_argument("--words", type=int, default=1_000_000, help="for cost: the larger corpus")
    args = parser.parse_args()
    if args.data is None:
        parser.error("name the data folder, or set MULTIPOINTER_TEST_DATA")
    if args.what == "oracle":
        compare_with_oracle(args.data, args.split or ["dev"])
    elif args.what == "correlation":
        correlate(args.data, args.split or ["dev", "test"], args.model)
    else:
        compare_with_parse(args.data, args.model, args.words)


if __name__ == "__main__":
    main()
