"""How fast `multipointer serve` is, and how many edits its parsing again saves, with `en`.

edit    The wall-clock time from a key to the new trees on the screen, in headless Chromium, for
        the most doubtful sentences of a corpus. Each has phrases removed, and is saved each time.
search  The wall-clock time to the first hits on the screen, in a corpus that is still being read.
effort  The edits that lead from a parse to the gold tree on MASC dev, punctuation included. The
        simulated user always makes the edit that by itself mends the most phrases, and sets the
        functions once the phrases are right.
"""

import argparse
import lzma
import os
import re
import shutil
import subprocess
import sys
import time
from collections import Counter
from contextlib import contextmanager
from pathlib import Path
from statistics import median, quantiles
from tempfile import TemporaryDirectory

import psutil
from playwright.sync_api import sync_playwright

from scripts.corpora import english
from spacy_multipointer.errors import MultipointerError
from spacy_multipointer.serve import edits
from spacy_multipointer.serve.models import Model
from spacy_multipointer.serve.reparsing import parse_around
from spacy_multipointer.trees.transforms.punctuation import attach_punctuation

COMMAND = [sys.executable, "-m", "spacy_multipointer"]
TEXTS = ("en-wikinews", "en-wikipedia")
PATTERNS = ("NP < SBAR", "VP{gap} < WHNP")
N_SENTENCES, EDITS_EACH = 40, 3
MOST_EDITS = 200
# Presses a key, and gives the milliseconds until the frame with the new trees is drawn.
TIME_KEY = """key => new Promise((resolve) => {
  const [trees, start] = [document.getElementById("correct-trees"), performance.now()];
  const stop = () => resolve(performance.now() - start);
  new MutationObserver((_, observer) => {
    observer.disconnect();
    requestAnimationFrame(() => setTimeout(stop));
  }).observe(trees, { childList: true });
  trees.dispatchEvent(new KeyboardEvent("keydown", { key, bubbles: true }));
})"""


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("part", choices=["edit", "search", "effort"])
    parser.add_argument("data", nargs="?", type=Path, default=os.getenv("MULTIPOINTER_TEST_DATA"))
    parser.add_argument("--words", type=int, help="default: 20,000 to edit, a million to search")
    parser.add_argument("--every", type=int, default=1, help="take every Nth sentence of MASC dev")
    arguments = parser.parse_args()
    if arguments.data is None:
        parser.error("name the data folder, or set MULTIPOINTER_TEST_DATA")
    if arguments.part == "effort":
        return count_edits(arguments.data, arguments.every)
    measure, n_words = (time_edits, 20_000) if arguments.part == "edit" else (time_search, 10**6)
    with TemporaryDirectory() as folder, sync_playwright() as driver:
        corpus = parse_corpus(arguments.data, arguments.words or n_words, Path(folder))
        browser = driver.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 1366, "height": 768})
        page.set_default_timeout(600_000)
        measure(page, corpus)


def parse_corpus(data, n_words, folder):
    with (folder / "text.txt").open("w", encoding="utf8") as out:
        for name in TEXTS:
            with lzma.open(data / "text" / f"{name}.txt.xz", "rt", encoding="utf8") as lines:
                while n_words > 0 and (line := lines.readline()):
                    out.write(line)
                    n_words -= len(line.split())
    options = ["--lines", "paragraphs", "-o", folder / "corpus.jsonl"]
    subprocess.run([*COMMAND, "parse", "en", folder / "text.txt", *options], check=True)
    return folder / "corpus.jsonl"


@contextmanager
def serving(corpus):
    command = [*COMMAND, "serve", corpus, "--port", "0", "--no-browser"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            yield re.search(r"http\S+", server.stdout.readline())[0], psutil.Process(server.pid)
        finally:
            server.terminate()


def time_edits(page, corpus):
    times, lengths = [], []
    with serving(corpus) as (url, _):
        page.goto(f"{url}#correct")
        page.wait_for_selector("#correct-trees svg")
        for _ in range(N_SENTENCES):
            assert page.is_checked("#parse-again")
            lengths.append(page.locator("#correct-trees .sentence span").count())
            labels = page.locator("#correct-trees [data-field=label]")
            for _ in range(EDITS_EACH):
                numbers = sorted(labels.evaluate_all("all => all.map((g) => +g.dataset.node)"))
                if len(numbers) > 1:
                    labels.and_(page.locator(f"[data-node='{numbers[len(numbers) // 2]}']")).click()
                    times.append(page.evaluate(TIME_KEY, "x"))
            page.evaluate(TIME_KEY, "j")
    print(f"{len(times)} edits, in sentences of {min(lengths)} to {max(lengths)} words")
    print(f"median {median(times):.0f} ms, 95th percentile {quantiles(times, n=20)[-1]:.0f} ms")


def time_search(page, corpus):
    def search(pattern):
        page.fill("#pattern", "")
        page.keyboard.press("Enter")
        page.fill("#pattern", pattern)
        start = time.perf_counter()
        page.keyboard.press("Enter")
        page.wait_for_selector(".row")
        print(f"first hits of `{pattern}`: {time.perf_counter() - start:.2f} s after Enter")
        return start

    launch = time.perf_counter()
    with serving(corpus) as (url, server):
        page.goto(f"{url}#search")
        page.wait_for_selector("#search-examples button")
        print(f"the page is ready {time.perf_counter() - launch:.1f} s after the command")
        search(PATTERNS[0])
        page.wait_for_selector("#count:not(.busy)")
        print(f"all read and counted after {time.perf_counter() - launch:.1f} s")
        print(f"{page.inner_text('#corpus')}, {server.memory_info().rss / 1e6:.0f} MB")
        start = search(PATTERNS[1])
        page.wait_for_selector("#count:not(.busy)")
        print(f"its whole count: {time.perf_counter() - start:.1f} s")


def count_edits(data, every):
    masc = english.read_split(english.from_folder(data / "treebanks"), "dev")["masc"]
    sentences, model = list(map(attach_punctuation, masc[::every])), Model("en")
    totals = {False: Counter(), True: Counter()}
    for gold in sentences:
        start = edits.Correction(model.readings(gold, 1)[0])
        for parses_again, total in totals.items():
            total.update(correct(start, gold.tree, model.parse if parses_again else None))
    print(f"{len(sentences):,} sentences, {sum(len(s.words) for s in sentences):,} words\n")
    columns = ("phrase edits", "function edits", "parses that failed", "sentences given up")
    print(f"| parsing again | {' | '.join(columns)} |\n|---|{'--:|' * len(columns)}")
    for parses_again, total in totals.items():
        cells = " | ".join(f"{total[column]:,}" for column in columns)
        print(f"| {'yes' if parses_again else 'no'} | {cells} |")


def correct(correction, gold, parse):
    """Yield the name of each thing to count, until the tree is the gold one."""
    for _ in range(MOST_EDITS):
        if distance(correction.sentence.tree, gold):
            candidates = phrase_edits(correction, gold)
            correction = min(candidates, key=lambda each: distance(each.sentence.tree, gold))
            yield "phrase edits"
        elif edited := function_edit(correction, gold):
            correction = edited
            yield "function edits"
        else:
            return
        try:
            correction = parse_around(correction, parse) if parse else correction
        except MultipointerError:
            yield "parses that failed"
    yield "sentences given up"


def labelled(tree):
    return Counter((tree.yields[phrase], tree.nodes[phrase].label) for phrase in tree.phrases)


def distance(tree, gold):
    own, right = labelled(tree), labelled(gold)
    return (own - right).total() + (right - own).total()


def phrase_edits(correction, gold):
    """Yield the results of the edits that a user who knows the gold tree might make."""
    tree = correction.sentence.tree
    wrong, missing = labelled(tree) - labelled(gold), labelled(gold) - labelled(tree)
    extra = [p for p in tree.phrases if (tree.yields[p], tree.nodes[p].label) in wrong]
    for words, label in missing:
        for phrase in extra:
            if tree.yields[phrase] == words:
                yield edits.set_value(correction, phrase, "label", label)
        yield edits.make_phrase(correction, words, label)
    wanted, right = {words for words, _ in missing}, set(gold.yields)
    for node, words in enumerate(tree.yields):
        if node == tree.root or words not in right:
            continue
        above = edits.ancestors(tree, node)
        loses = [tuple(w for w in tree.yields[p] if w not in words) in wanted for p in above]
        for target in (tree.root, *tree.phrases):
            own = tree.yields[target]
            if target in above:
                helps = any(loses[: above.index(target)])
            else:
                helps = set(own).isdisjoint(words) and tuple(sorted(own + words)) in wanted
            if helps:
                yield edits.move(correction, [node], target)
    for phrase in extra:
        yield edits.remove_phrase(correction, phrase)


def function_edit(correction, gold):
    """Set the first wrong function. The order within a chain over the same words is not judged."""

    def in_order(tree):
        return sorted(tree.phrases, key=lambda p: (tree.yields[p], tree.nodes[p].label))

    tree = correction.sentence.tree
    for phrase, right in zip(in_order(tree), in_order(gold), strict=True):
        if tree.nodes[phrase].function != (function := gold.nodes[right].function):
            return edits.set_value(correction, phrase, "function", function or "")
    return None


if __name__ == "__main__":
    main()
