"""The bytes a word that stored trees add to a DocBin."""

import argparse
import lzma
import os
from itertools import islice
from pathlib import Path

import spacy
from spacy.tokens import Doc, DocBin


def size(docs: list[Doc], *, with_trees: bool) -> int:
    return len(DocBin(docs=docs, store_user_data=with_trees).to_bytes())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", nargs="?", default=os.environ.get("MULTIPOINTER_TEST_DATA"))
    parser.add_argument("--model", help="a package or folder (default: the built-in model)")
    parser.add_argument("--lang", default="nl")
    parser.add_argument("--lines", type=int, default=1000, help="lines of Wikipedia text to parse")
    args = parser.parse_args()
    if args.data is None:
        parser.error("give the data folder, or set MULTIPOINTER_TEST_DATA")

    path = Path(args.data) / "text" / f"{args.lang}-wikipedia.txt.xz"
    with lzma.open(path, "rt", encoding="utf8") as file:
        lines = list(islice(filter(None, map(str.strip, file)), args.lines))
    nlp = spacy.blank(args.lang)
    nlp.add_pipe("multipointer", config={"model": args.model})
    docs = list(nlp.pipe(lines))
    n_words = sum(len(doc._.dependencies) for doc in docs)

    print(f"Bytes a word, over {n_words:,} words in {len(docs):,} Docs.\n")
    print("| DocBin | without trees | with trees | added |\n|---|---:|---:|---:|")
    for name, groups in [("one for all Docs", [docs]), ("one for each", [[doc] for doc in docs])]:
        bare, full = (
            sum(size(group, with_trees=with_trees) for group in groups) / n_words
            for with_trees in (False, True)
        )
        print(f"| {name} | {bare:.1f} | {full:.1f} | {full - bare:.1f} |")


if __name__ == "__main__":
    main()
