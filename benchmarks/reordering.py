"""The reordering recipe on a dev split, with gold words and sentences.

    spacy project run prepare . --vars.corpus=alpino
    python benchmarks/reordering_models.py MODELS    # trains them
    python benchmarks/reordering.py trees MODELS     # F1 and DF1, beside the joint parser
    python benchmarks/reordering.py speed MODELS

MODELS holds `chart`, and may hold `supar/model`, a pickle that needs MULTIPOINTER_ALLOW_PICKLE=1.
"""

import argparse
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import spacy
from spacy.language import Language
from spacy.tokens import Doc

from spacy_multipointer.pipeline.loading import find_model
from spacy_multipointer.pipeline.reordering.adapters import SuPar
from spacy_multipointer.scoring import score
from spacy_multipointer.tokens.conversion import doc_to_sentences
from spacy_multipointer.tokens.storage.records import write_layers
from spacy_multipointer.tokens.words import Words
from spacy_multipointer.treebanks import read_treebank
from spacy_multipointer.trees import Sentence
from spacy_multipointer.trees.transforms.arrangement import canonical_positions
from spacy_multipointer.trees.transforms.punctuation import attach_punctuation


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("table", choices=["trees", "speed"])
    parser.add_argument("models", type=Path)
    parser.add_argument("--dev", type=Path, default=Path("corpus/alpino/dev.spacy"))
    parser.add_argument("--joint", default="nl", help="the joint model, or '' for none")
    arguments = parser.parse_args()
    gold = [attach_punctuation(s) for s in read_treebank(arguments.dev) if s.tree is not None]
    table = {"trees": tree_table, "speed": speed_table}[arguments.table]
    for number, row in enumerate(table(arguments, gold)):
        print("| " + " | ".join(row) + " |", flush=True)
        if not number:
            print("|---" * len(row) + "|")


def tree_table(arguments: argparse.Namespace, gold: list[Sentence]) -> Iterator[list[str]]:
    def row(name: str, parses: list[Sentence]) -> list[str]:
        scores = score(gold, parses)
        counts = (scores.brackets, scores.discontinuous, scores.function_brackets)
        return [name, *(percent(each.f1) for each in counts)]

    orders = [canonical_positions(sentence.tree) for sentence in gold]
    yield ["parser", "F1", "DF1", "F1 with functions"]
    for name, nlp in parsers(arguments):
        parses = parse(nlp, bare_docs(nlp, gold))
        yield row(name, parses)
        if "reorderer" in nlp.pipe_names:
            with nlp.select_pipes(disable="reorderer"):
                yield row(
                    "... on the gold arrangement", parse(nlp, arranged_docs(nlp, gold, orders))
                )
                yield row("... without reordering", parse(nlp, bare_docs(nlp, gold)))
        if "SuPar" in name:
            restored = parse_through_files(arguments)
            n_equal = sum(brackets(a) == brackets(b) for a, b in zip(parses, restored, strict=True))
            yield row(f"... through files ({n_equal} of {len(gold)} trees equal)", restored)


def speed_table(arguments: argparse.Namespace, gold: list[Sentence]) -> Iterator[list[str]]:
    yield ["parser", "words/s", "sentences/s"]
    for name, nlp in parsers(arguments):
        parse(nlp, bare_docs(nlp, gold[:20]))
        seconds = []
        for _ in range(1 if "SuPar" in name else 3):
            docs, start = bare_docs(nlp, gold), time.perf_counter()
            list(nlp.pipe(docs))
            seconds.append(time.perf_counter() - start)
        yield [name, *(f"{n / min(seconds):,.0f}" for n in (sum(map(len, docs)), len(docs)))]


def parsers(arguments: argparse.Namespace) -> Iterator[tuple[str, Language]]:
    if arguments.joint:
        yield "joint", spacy.load(find_model(arguments.joint, None))
    yield "reorderer + chart_parser", spacy.load(arguments.models / "chart")
    if (supar := arguments.models / "supar" / "model").exists():
        nlp = spacy.load(arguments.models / "chart", exclude=["parser"])
        parser = {"@misc": "multipointer.SuPar.v1", "model": str(supar)}
        nlp.add_pipe("multipointer_outside_parser", config={"parser": parser})
        yield "reorderer + SuPar", nlp


def parse_through_files(arguments: argparse.Namespace) -> list[Sentence]:
    def multipointer(*words: str | Path) -> None:
        subprocess.run([sys.executable, "-m", "spacy_multipointer", *words], check=True)

    with tempfile.TemporaryDirectory() as folder:
        flat, order, trees, restored = (
            Path(folder, name) for name in ("in.bracket", "order", "out.bracket", "out.discbracket")
        )
        model = arguments.models / "chart"
        multipointer("reorder", arguments.dev, "--model", model, "-o", flat, "--order", order)
        supar = SuPar(str(arguments.models / "supar" / "model")).parser
        supar.predict(str(flat), pred=str(trees), verbose=False)
        multipointer("restore", trees, "--order", order, "-o", restored)
        return list(read_treebank(restored))


def bare_docs(nlp: Language, sentences: list[Sentence]) -> list[Doc]:
    docs = []
    for sentence in sentences:
        texts = [word.text for word in sentence.words]
        spaces = [word.space_after for word in sentence.words]
        starts = [True] + [False] * (len(texts) - 1)
        docs.append(Doc(nlp.vocab, texts, spaces, sent_starts=starts))
    return docs


def arranged_docs(nlp: Language, sentences: list[Sentence], orders: list[list[int]]) -> list[Doc]:
    docs = bare_docs(nlp, sentences)
    positions = [place for order in orders for place in order]
    write_layers(Words(docs), {"order": {"positions": positions}})
    return docs


def parse(nlp: Language, docs: list[Doc]) -> list[Sentence]:
    return [sentence for doc in nlp.pipe(docs) for sentence in doc_to_sentences(doc)]


def brackets(sentence: Sentence) -> list[tuple[str, tuple[int, ...]]]:
    tree = sentence.tree
    return [(tree.nodes[phrase].label, tree.yields[phrase]) for phrase in tree.phrases]


def percent(share: float | None) -> str:
    return "-" if share is None else f"{100 * share:.1f}"


if __name__ == "__main__":
    main()
