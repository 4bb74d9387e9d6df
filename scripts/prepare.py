"""Write a corpus's splits, with both layers joined, as `.spacy` files."""

import argparse
import sys
from pathlib import Path
from typing import get_args

from spacy_multipointer.errors import MultipointerError
from spacy_multipointer.training.join import JoinBy, join_layers
from spacy_multipointer.treebanks import read_treebank, write_treebank
from spacy_multipointer.trees import Sentence

from .corpora import alpino, english, german

ASSETS = Path(__file__).parent.parent / "assets"
LANGUAGES = {"alpino": "nl", "english": "en", "german": "de", "german-only": "de"}
SPLITS = ("train", "dev")
LAYERS = ("constituents", "dependencies")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", help=f"sample, {', '.join(LANGUAGES)}, or a name of your own")
    parser.add_argument("output", type=Path)
    parser.add_argument("--treebanks", default="", help="a folder of archives; default: download")
    parser.add_argument("--lang", help="the pipeline's, which must be that of a known corpus")
    parser.add_argument("--join", choices=get_args(JoinBy), default="auto")
    for split in SPLITS:
        for layer in LAYERS:
            parser.add_argument(f"--{split}-{layer}", default="", metavar="PATH")
    arguments = parser.parse_args()
    try:
        splits = read_corpus(arguments)
        arguments.output.mkdir(parents=True, exist_ok=True)
        for split, sentences in splits.items():
            write_treebank(sentences, arguments.output / f"{split}.spacy")
            n_trees = sum(sentence.tree is not None for sentence in sentences)
            n_arcs = sum(sentence.dependencies is not None for sentence in sentences)
            print(f"{split}: {n_trees} sentences with constituents, {n_arcs} with dependencies")
    except (MultipointerError, OSError) as error:
        sys.exit(f"Error: {error}")


def read_corpus(arguments: argparse.Namespace) -> dict[str, list[Sentence]]:
    files = {
        split: [getattr(arguments, f"{split}_{layer}") for layer in LAYERS] for split in SPLITS
    }
    if not any(map(any, files.values())):
        if arguments.lang not in (None, lang := LANGUAGES.get(arguments.corpus, arguments.lang)):
            raise MultipointerError(f"The corpus {arguments.corpus!r} needs --vars.lang={lang}.")
        if arguments.corpus == "alpino" and arguments.treebanks:
            return alpino.from_folder(Path(arguments.treebanks))
        if arguments.corpus == "alpino":
            return alpino.from_upstream(ASSETS / "downloads", alpino.Upstream())
        if arguments.corpus == "english" and arguments.treebanks:
            return english.splits(english.from_folder(Path(arguments.treebanks)))
        if arguments.corpus == "english":
            return english.splits(english.from_upstream(ASSETS / "downloads", english.SOURCES))
        if arguments.corpus in ("german", "german-only"):
            alone = arguments.corpus == "german-only"
            if arguments.treebanks:
                return german.from_folder(Path(arguments.treebanks), alone=alone)
            return german.from_upstream(ASSETS / "downloads", alone=alone)
        if arguments.corpus == "sample":
            sample = ASSETS / "sample"
            files = {s: [sample / f"{s}.export", sample / f"{s}.conllu"] for s in SPLITS}
    splits = {}
    for split, paths in files.items():
        if not any(paths):
            raise MultipointerError(
                f"The corpus {arguments.corpus!r} has no {split} files. Name them with "
                f"--vars.{split}_constituents and --vars.{split}_dependencies (one is enough), or "
                "choose --vars.corpus=sample, alpino, english or german."
            )
        trees, arcs = (read_treebank(path) if path else () for path in paths)
        splits[split] = join_layers(trees, arcs, by=arguments.join)
    return splits


if __name__ == "__main__":
    main()
