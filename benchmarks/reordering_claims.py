"""The reordering paper's claims, with small networks over frozen BERT.

These commands give the tables in docs/papers.md. MASC, with its traces resolved, stands in for the
discontinuous Penn Treebank.

    B="python -m benchmarks.reordering_claims"
    $B alpino TREEBANKS RESULTS --reorderers paper successors
    $B alpino TREEBANKS RESULTS --reorderers paper-no-labeller --parsers
    $B masc TREEBANKS RESULTS --reorderers paper --steps 7200 --parser-steps 2400
    $B masc TREEBANKS RESULTS --reorderers successors --steps 2400

It trains reorderers and continuous parsers, and scores each pair. As in the paper, each has an
encoder of its own, which here is a BiLSTM, 256 wide, over frozen BERT base (multilingual for
Dutch). The parsers have one attention layer. The chart parser has the margin loss, and the other
decodes greedily. Each trains with Muon for 3,600 steps of 1,200 words unless the command says
otherwise, which takes about 15 to 40 minutes on one core.

All are scored from the dev split's words after their last step. In the last eighth of a run, a
parser gained at most 0.3 F1, and a reorderer's F1 changed by at most 1.0, so a longer run may still
gain. The order of a built-in model's trees shows how hard the corpus is.

Two more trials did not close the gap between positions and successors (64.3 F1 on Alpino's moved
words). Scores for distances, as in `paper-distances`, gave 57.8. `--steps 7200 --labelled FILE`,
with the train.jsonl of the Dutch distillation, adds 20,000 model-labelled sentences, and gave 59.8
with the labeller and 59.7 without.
"""

import argparse
import hashlib
import random
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
import spacy
from thinc.api import Config

from scripts.corpora import alpino, english
from spacy_multipointer.pipeline.loading import find_model
from spacy_multipointer.scoring import Counts, score
from spacy_multipointer.treebanks import read_treebank, write_treebank
from spacy_multipointer.trees import Sentence
from spacy_multipointer.trees.transforms.arrangement import arrange, canonical_positions
from spacy_multipointer.trees.transforms.punctuation import attach_punctuation
from spacy_multipointer.trees.transforms.traces import resolve_traces

from .reordering import arranged_docs, bare_docs, parse, percent
from .runs import LAST_GAIN, last_gain, make_config, print_table, run, set_pipeline

CORPORA = {
    "alpino": ("nl", "google-bert/bert-base-multilingual-cased"),
    "masc": ("en", "google-bert/bert-base-cased"),
}
ENCODER = {"components.encoder.model.width": 256, "training.dropout": 0.25}
# Each one's target, labeller and max_distance.
REORDERERS = {
    "paper-no-labeller": ("positions", False, 0),
    "paper": ("positions", True, 0),
    "paper-distances": ("positions", True, 24),
    "successors": ("successors", True, 24),
}
ATTENTION = {"depth": 0, "attention_depth": 1, "attention_size": 256, "attention_heads": 4}
PARSERS: dict[str, dict[str, Any]] = {
    "chart": {
        "factory": "chart_parser",
        "loss": "margin",
        "model": {"@architectures": "multipointer.ChartNetwork.v1"},
    },
    "attach-juxtapose": {
        "factory": "multipointer_attach_juxtapose",
        "model": {"@architectures": "multipointer.AttachJuxtaposeNetwork.v1"},
    },
}
ORDER_SCORES = ["accuracy", "moved: recall", "precision", "F1", "F1 on which words move"]
ORDER_SCORES += ["recall, moved by 1", "by 5 or more"]
N_LABELLED = 20_000
Orders = list[list[int]]


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("corpus", choices=CORPORA)
    parser.add_argument("treebanks", type=Path, help="the folder with the archives")
    parser.add_argument("results", type=Path, help="the folder for the runs and BERT's vectors")
    parser.add_argument("--reorderers", nargs="*", choices=REORDERERS, default=list(REORDERERS))
    parser.add_argument("--parsers", nargs="*", choices=PARSERS, default=list(PARSERS))
    parser.add_argument(
        "--labelled",
        type=Path,
        help=f"model-labelled trees, of which {N_LABELLED:,} new ones join the training split",
    )
    parser.add_argument("--steps", type=int, default=3600)
    parser.add_argument("--parser-steps", type=int, help="if other than --steps")
    parser.add_argument("--limit", type=int, default=0, help="of sentences in each split; 0: all")
    arguments = parser.parse_args()
    folder = arguments.results / arguments.corpus
    if arguments.labelled:
        # Splits and finished runs are kept, so other trees need a folder of their own.
        digest = hashlib.sha256(arguments.labelled.read_bytes()).hexdigest()
        folder = folder.with_name(f"{folder.name}-labelled-{digest[:8]}")
    if not (folder / "train.jsonl").exists():
        write_splits(arguments, folder)

    curves = {}
    for name in (*arguments.reorderers, *arguments.parsers):
        curves[name] = run(configure(name, arguments, folder), folder / name)
    gold = list(read_treebank(folder / "dev.jsonl"))[: arguments.limit or None]
    orders = {name: reorder(folder / name, gold) for name in arguments.reorderers}
    orders["gold"] = canonical_orders(gold)
    if arguments.reorderers:
        train = list(read_treebank(folder / "train.jsonl"))[: arguments.limit or None]
        seen = random.Random(0).sample(train, min(len(train), len(gold)))
        seen_shifts = shifts(canonical_orders(seen))
        rows = []
        for name in arguments.reorderers:
            memorised = moved_words(seen_shifts, shifts(reorder(folder / name, seen))).f1
            gain = f"{last_gain(curves[name], 'moved_f'):+.2f}"
            cells = order_cells(orders["gold"], orders[name])
            rows.append([name, *cells, percent(memorised), gain])
        lang, _ = CORPORA[arguments.corpus]
        for name in (lang, f"{lang}_trf"):
            cells = order_cells(orders["gold"], built_in_orders(name, gold))
            rows.append([name, *cells, "-", "-"])
        print_table(["order from", *ORDER_SCORES, "F1 on train", "last gain in F1"], rows)
    orders["as written"] = [list(range(len(sentence.words))) for sentence in gold]
    if arguments.parsers:
        print()
        rows = [
            [name, *row, f"{last_gain(curves[name], 'const_f1'):+.2f}"]
            for name in arguments.parsers
            for row in tree_rows(folder / name, gold, orders)
        ]
        print_table(["parser", "order", "F1", "DF1", "last gain in F1, on the gold order"], rows)
    print(f"\n{LAST_GAIN}")


def write_splits(arguments: argparse.Namespace, folder: Path) -> None:
    if arguments.corpus == "alpino":
        found = alpino.from_folder(arguments.treebanks)
    else:
        files = english.from_folder(arguments.treebanks)
        found = {
            split: list(map(resolve_traces, english.masc_with_traces(files, split)))
            for split in ("train", "dev")
        }
    if arguments.labelled:
        known = {texts(sentence) for sentences in found.values() for sentence in sentences}
        labelled = {texts(each): each for each in read_treebank(arguments.labelled) if each.tree}
        new = [sentence for key, sentence in labelled.items() if key not in known]
        found["train"] += random.Random(0).sample(new, min(len(new), N_LABELLED))
    folder.mkdir(parents=True, exist_ok=True)
    for split in ("dev", "train"):
        trees = [attach_punctuation(sentence) for sentence in found[split] if sentence.tree]
        arranged = (arrange(sentence, canonical_positions(sentence.tree)) for sentence in trees)
        write_treebank(arranged, folder / f"{split}-arranged.jsonl")
        write_treebank(trees, folder / f"{split}.jsonl")


def configure(name: str, arguments: argparse.Namespace, folder: Path) -> Config:
    lang, bert = CORPORA[arguments.corpus]
    suffix = "-arranged.jsonl" if name in PARSERS else ".jsonl"
    overrides = ENCODER | {"nlp.lang": lang, "components.encoder.model.context.name": bert}
    overrides |= {f"paths.{split}": str(folder / (split + suffix)) for split in ("train", "dev")}
    overrides |= {"paths.cache": str(arguments.results / "cache")}
    steps = arguments.steps
    if name in PARSERS and arguments.parser_steps:
        steps = arguments.parser_steps
    config = make_config("reorder-transformer.cfg", overrides, steps=steps, limit=arguments.limit)
    encoder = {"tok2vec": config["components"]["encoder"]["model"]}
    if name in PARSERS:
        model = PARSERS[name]["model"] | ATTENTION | encoder
        set_pipeline(config, {"parser": PARSERS[name] | {"model": model}})
        return config
    target, labeller, max_distance = REORDERERS[name]
    reorderer = config["components"]["reorderer"] | {"target": target, "labeller": labeller}
    reorderer["model"] |= encoder | {"max_distance": max_distance}
    if target == "positions":
        reorderer["decoder"] = {"@misc": "multipointer.BeamPermutationDecoder.v1"}
    set_pipeline(config, {"reorderer": reorderer})
    return config


def reorder(run_folder: Path, sentences: list[Sentence]) -> Orders:
    nlp = spacy.load(run_folder / "model-last")
    docs = nlp.pipe(bare_docs(nlp, sentences))
    return [[token._.canonical_position for token in doc] for doc in docs]


def built_in_orders(name: str, sentences: list[Sentence]) -> Orders:
    nlp = spacy.load(find_model(name, None))
    return canonical_orders(map(attach_punctuation, parse(nlp, bare_docs(nlp, sentences))))


def canonical_orders(sentences: Iterable[Sentence]) -> Orders:
    return [canonical_positions(sentence.tree) for sentence in sentences]


def shifts(orders: Orders) -> np.ndarray:
    """How far each word moves."""
    return np.concatenate([order - np.arange(len(order)) for order in orders])


def moved_words(true: np.ndarray, found: np.ndarray) -> Counts:
    matched = np.count_nonzero(true * (true == found))
    return Counts(matched=matched, gold=np.count_nonzero(true), predicted=np.count_nonzero(found))


def order_cells(gold: Orders, predicted: Orders) -> list[str]:
    """The paper's scores, and whether the errors are in which words move, or in how far."""
    true, found = shifts(gold), shifts(predicted)
    moved, which = moved_words(true, found), moved_words(true != 0, found != 0)
    is_right = true == found
    recalls = (is_right[words].mean() for words in (abs(true) == 1, abs(true) >= 5))
    shares = (is_right.mean(), moved.recall, moved.precision, moved.f1, which.f1, *recalls)
    return list(map(percent, shares))


def tree_rows(
    run_folder: Path, gold: list[Sentence], orders: dict[str, Orders]
) -> Iterator[list[str]]:
    nlp = spacy.load(run_folder / "model-last")
    for name, own in orders.items():
        scores = score(gold, parse(nlp, arranged_docs(nlp, gold, own)))
        yield [name, percent(scores.brackets.f1), percent(scores.discontinuous.f1)]


def texts(sentence: Sentence) -> tuple[str, ...]:
    return tuple(word.text for word in sentence.words)


if __name__ == "__main__":
    main()
