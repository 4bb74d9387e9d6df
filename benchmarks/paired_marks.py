"""How often a phrase holds one bracket or quotation mark of a pair without the other.

It parses running text, and counts in the trees with gaps and in the continuous ones.
"""

import argparse
import lzma
import random
from pathlib import Path

from benchmarks.accuracy import load
from spacy_multipointer import doc_to_sentences
from spacy_multipointer.trees.transforms.continuous import make_continuous
from spacy_multipointer.trees.transforms.paired_marks import BRACKETS, find_pairs

TEXTS = {
    "en": ["en-wikipedia", "en-wikinews", "en-oanc-news"],
    "nl": ["nl-wikipedia", "nl-europarl", "nl-ntrex"],
    "de": ["de-wikipedia2", "de-news", "de-ntrex"],
}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder with `text`")
    parser.add_argument("models", nargs="+", help="such as en nl_trf")
    parser.add_argument("--lines", type=int, default=1000, help="so many that have such a mark")
    arguments = parser.parse_args()
    print("| model | marks | pairs | cut | cut in continuous trees |\n|---|---|---:|---:|---:|")
    for model in arguments.models:
        lines = read_lines(arguments.data, model[:2], arguments.lines)
        sentences = [s for doc in load(model[:2], model).pipe(lines) for s in doc_to_sentences(doc)]
        for kind in ("brackets", "quotation marks"):
            views = [
                [cut for sentence in view for cut in cuts(sentence, kind == "brackets")]
                for view in (sentences, map(make_continuous, sentences))
            ]
            shares = " | ".join(f"{sum(view) / len(view):.1%}" for view in views)
            print(f"| `{model}` | {kind} | {len(views[0])} | {shares} |", flush=True)


def read_lines(data, lang, n_lines):
    files = (data / "text" / f"{name}.txt.xz" for name in TEXTS[lang])
    lines = [line for file in files for line in lzma.decompress(file.read_bytes()).splitlines()]
    marked = [text for text in map(bytes.decode, lines) if not set(text).isdisjoint('("“')]
    return random.Random(0).sample(marked, n_lines)


def cuts(sentence, of_brackets):
    """Whether each pair is cut."""
    tree = sentence.tree
    phrases = [set(tree.yields[phrase]) for phrase in tree.phrases]
    for opening, closing in find_pairs(sentence.words):
        if (sentence.words[opening].text in BRACKETS) == of_brackets:
            yield any((opening in words) != (closing in words) for words in phrases)


if __name__ == "__main__":
    main()
