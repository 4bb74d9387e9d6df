"""Search CRAFT with five typical patterns, beside NLTK's `tgrep`, which must find as many matches.

Both get the same trees, already in memory, and a compiled pattern. The times are processor time,
and ours include building the tables of each sentence anew for each pattern.
"""

import argparse
import gc
import os
import time
from dataclasses import replace
from itertools import islice
from pathlib import Path

from nltk.tgrep import tgrep_compile, tgrep_nodes
from nltk.tree import ParentedTree

from spacy_multipointer.query import Pattern
from spacy_multipointer.treebanks import read_treebank
from spacy_multipointer.trees import Sentence

PATTERNS = (
    "NP < PP",
    "VP << (PP < (IN < of))",
    "NP !< DT < /^NNS?$/",
    "JJ . NN",
    "S < (NP $.. (VP < VBN|VBD))",
)


def as_parented_tree(sentence: Sentence) -> ParentedTree:
    tree = sentence.tree
    built = {node: ParentedTree(word.tag, [word.text]) for node, word in enumerate(sentence.words)}
    for node in reversed(range(tree.root, len(tree.nodes))):
        children = [built.pop(child) for child in tree.children[node]]
        built[node] = ParentedTree(tree.nodes[node].label, children)
    return built[tree.root]


def time_ours(text: str, sentences: list[Sentence]) -> tuple[int, float]:
    pattern = Pattern(text)
    # Copies, without what the trees have cached.
    fresh = [replace(sentence, tree=replace(sentence.tree)) for sentence in sentences]
    start = time.process_time()
    return sum(len(pattern.find(sentence)) for sentence in fresh), time.process_time() - start


def time_tgrep(text: str, trees: list[ParentedTree]) -> tuple[int, float]:
    pattern = tgrep_compile(text)
    start = time.process_time()
    return sum(map(len, tgrep_nodes(pattern, trees))), time.process_time() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", nargs="?", type=Path, default=os.getenv("MULTIPOINTER_TEST_DATA"))
    parser.add_argument("--limit", type=int, default=10_000, help="sentences; 0 for all")
    args = parser.parse_args()
    if args.data is None:
        parser.error("name the data folder, or set MULTIPOINTER_TEST_DATA")

    craft = read_treebank(args.data / "treebanks/en-craft/craft.tar.xz", format="bracket")
    sentences = list(islice(craft, args.limit or None))
    trees = list(map(as_parented_tree, sentences))
    # Neither side should pay for collections that walk the other's trees.
    gc.freeze()

    print(f"{len(sentences):,} sentences of CRAFT\n")
    print("| pattern | matches | ours (s) | tgrep (s) | times as fast |\n|---|--:|--:|--:|--:|")
    for text in PATTERNS:
        (count, ours), (their_count, theirs) = time_ours(text, sentences), time_tgrep(text, trees)
        if count != their_count:
            raise SystemExit(f"{text}: we find {count} matches, and tgrep {their_count}")
        cell = text.replace("|", r"\|")
        print(f"| `{cell}` | {count:,} | {ours:.2f} | {theirs:.2f} | {theirs / ours:.1f} |")


if __name__ == "__main__":
    main()
