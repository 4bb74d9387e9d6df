"""An experiment's scores, and the papers' own figures to print beside them."""

import csv
from collections.abc import Mapping, Sequence
from pathlib import Path

import spacy
from spacy.training import Example
from spacy.util import registry

from spacy_multipointer import doc_to_sentences, evaluate, write_treebank
from spacy_multipointer.ml.thinc.shim import network_shims

from .corpora import Corpus
from .experiment import Experiment

_FIGURES = Path(__file__).with_name("figures.csv")
_PAPERS = {
    "joint": "Multitask Pointer Network for Multi-Representational Parsing",
    "reorder": "Reducing Discontinuous to Continuous Parsing with Pointer Network Reordering",
}
_MEASURES = {
    "uas": "UAS",
    "las": "LAS",
    "const_las": "LAS of the encoded constituents",
    "f1": "F1",
    "df1": "discontinuous F1",
    "order_acc": "words at the right position",
    "moved_r": "recall of moved words",
    "moved_p": "precision of moved words",
    "moved_f": "F1 of moved words",
}


def score_model(model: Path, gold: Path, parsed: Path, corpus: Corpus) -> dict[str, float]:
    """Score a model from the treebank's words, against its trees, without 8-bit arithmetic."""
    nlp = spacy.load(model)
    for _, component in nlp.pipeline:
        for shim in network_shims(component.model):  # type: ignore[attr-defined]
            shim.use_fast_path = False
    settings = nlp.config.interpolate()["corpora"]["dev"] | {"path": str(gold), "limit": 0}
    unparsed = list(registry.resolve({"reader": settings})["reader"](nlp))
    docs = list(nlp.pipe(example.predicted for example in unparsed))
    write_treebank((sentence for doc in docs for sentence in doc_to_sentences(doc)), parsed)

    standard = evaluate(gold, parsed, params=corpus.convention, align=True)
    suffix = "" if corpus.scores_punctuation else "_no_punct"
    figures = {name: standard[name + suffix] for name in ("uas", "las")}
    figures |= {"f1": standard["f1"], "df1": standard["df1"]}
    examples = [Example(doc, eg.reference) for doc, eg in zip(docs, unparsed, strict=True)]
    scorer = nlp.get_pipe("reorderer" if nlp.has_pipe("reorderer") else "parser")
    own = scorer.score(examples)  # type: ignore[attr-defined]
    figures |= {name: 100 * own[name] for name in _MEASURES if own.get(name) is not None}
    return {name: figures[name] for name in _MEASURES if figures.get(name) is not None}


def format_results(
    experiment: Experiment, split: str, figures: Mapping[str, float], notes: Sequence[str]
) -> str:
    with _FIGURES.open(encoding="utf-8", newline="") as file:
        wanted = (experiment.corpus_name, experiment.recipe, split)
        rows = [r for r in csv.DictReader(file) if (r["corpus"], r["recipe"], r["split"]) == wanted]
    names = {variant for variant in experiment.variants if not variant.endswith(".cfg")}
    theirs = next((row for row in rows if set(row["variants"].split()) == names), None)

    table = [["measure", "this run", "the paper's run"], ["---", "---:", "---:"]]
    for name, title in _MEASURES.items():
        if name in figures or (theirs and theirs[name]):
            ours = f"{figures[name]:.2f}" if name in figures else ""
            table.append([title, ours, theirs[name] if theirs else ""])
    lines = [f"{experiment.name}, {split} split", ""]
    lines += [f"| {' | '.join(row if theirs else row[:2])} |" for row in table]
    punctuation = "with" if experiment.corpus.scores_punctuation else "without"
    lines += ["", f"Brackets follow {experiment.corpus.convention.name}."]
    lines[-1] += f" Attachment scores are {punctuation} punctuation." * ("las" in figures)
    if theirs:
        lines.append(
            f"The paper's figures are Fernández-González and Gómez-Rodríguez's, from "
            f"{theirs['source']} of “{_PAPERS[experiment.recipe]}”."
        )
    elif rows:
        others = "; ".join(row["variants"].replace(" ", ",") or "none" for row in rows)
        lines.append(f"The paper has no figure for these variants, but for: {others}.")
    else:
        lines.append("The papers have no figure for this corpus and split.")
    overlays = [
        f"The overlay {v} changed the config." for v in experiment.variants if v not in names
    ]
    return "\n".join([*lines, *overlays, *notes])
