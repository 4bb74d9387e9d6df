"""Fitting confidences to how often the parser is right on held-out data."""

from collections.abc import Callable, Iterable, Sequence

import numpy as np
from spacy.language import Language
from spacy.training import Example

from ..decoding.arrays import Floats
from ..decoding.confidence import Weights, fit_weights
from ..decoding.dependencies.decoder import Dependencies
from ..scoring import judge_phrases, score
from ..tokens.conversion import doc_to_sentences
from ..tokens.storage.records import UNKNOWN
from ..tokens.words import Words
from ..trees import Sentence, Tree, Word
from .conventions import teach_conventions
from .fine_tuning import holds_out_sentences, is_fine_tuning
from .gold import Gold, dependency_labels, token_heads

Reader = Callable[[Language], Iterable[Example]]


def calibrate_pipeline(nlp: Language, corpus: Reader, train: Reader | None = None) -> Language:
    """Fit the confidences of each component that has a `calibrate` method, and return `nlp`.

    If the training corpus is given, the parser first learns its conventions.
    """
    if train is not None:
        teach_conventions(nlp, train(nlp))
    config = nlp.config.interpolate()
    if is_fine_tuning(config) and not holds_out_sentences(config):
        # On its own training trees a model is always right. It keeps its base's confidences.
        nlp.meta["performance"] = {}
        return nlp
    held_out = list(corpus(nlp))
    docs = nlp.pipe(example.predicted.copy() for example in held_out)
    examples = [
        Example(doc, example.reference) for doc, example in zip(docs, held_out, strict=True)
    ]
    for _, component in nlp.pipeline:
        if hasattr(component, "calibrate"):
            component.calibrate(examples)
    _drop_unmeasured_scores(nlp)
    return nlp


def _drop_unmeasured_scores(nlp: Language) -> None:
    """Remove the zeros that spaCy records for frozen components, and for given boundaries."""
    training = nlp.config["training"]
    keys = [key for key, weight in training["score_weights"].items() if weight is None]
    for name in set(training["frozen_components"]) & set(nlp.component_names):
        keys += nlp.get_pipe_meta(name).default_score_weights or ()
    for key in keys:
        if nlp.meta.get("performance", {}).get(key) == 0:
            del nlp.meta["performance"][key]


def fit_arc_weights(
    words: Words,
    examples: Sequence[Example],
    arcs: Dependencies,
    labels: Sequence[str],
    old: Weights,
) -> list[float]:
    """Return the weights that turn the evidence for a dependency into its confidence."""
    gold = Gold(words, examples)
    heads = gold.heads(token_heads(gold.reference))
    is_right = (
        gold.label_ids(dependency_labels(gold.reference), labels, "dependencies") == arcs.labels
    )
    is_right &= np.where(arcs.heads < 0, arcs.heads, arcs.heads + words.sentence_firsts) == heads
    return fit_weights(arcs.evidence[heads != UNKNOWN], is_right[heads != UNKNOWN], old)


def fit_tree_weights(
    words: Words, examples: Sequence[Example], trees: Sequence[Tree], evidence: Floats, old: Weights
) -> list[float]:
    """Return the weights that turn the evidence for a phrase into its confidence.

    In place of a confidence, each phrase in `trees` holds the number of its row in `evidence`.
    """
    predicted = [
        Sentence(tuple(map(Word, words.texts[start:end])), tree)
        for tree, (_, start, end) in zip(trees, words.sentences(), strict=True)
    ]
    gold = [sentence for example in examples for sentence in doc_to_sentences(example.reference)]
    judged = [
        (sentence.tree.nodes[phrase].confidence, verdict)
        for sentence, verdicts in zip(predicted, judge_phrases(gold, predicted), strict=True)
        if sentence.tree is not None
        for phrase, verdict in zip(sentence.tree.phrases, verdicts, strict=True)
        if verdict is not None
    ]
    table = np.array(judged, np.int64).reshape(-1, 2)
    return fit_weights(evidence[table[:, 0]], table[:, 1] == 1, old)


def fit_root_weights(examples: Sequence[Example], evidence: Floats, old: Weights) -> list[float]:
    """Return the weights that turn each sentence's evidence into the confidence in its whole tree.

    A sentence counts if its reference has a tree over the same words.
    """
    verdicts: list[bool | None] = []
    for example in examples:
        gold = {_texts(s): s for s in doc_to_sentences(example.reference) if s.tree}
        for parse in doc_to_sentences(example.predicted):
            own = gold.get(_texts(parse))
            verdicts.append(None if own is None else is_exact(own, parse))
    is_known = np.array([verdict is not None for verdict in verdicts], bool)
    return fit_weights(evidence[is_known], np.array(verdicts, bool)[is_known], old)


def is_exact(gold: Sentence, parse: Sentence) -> bool:
    """Return whether both have the same labelled phrases, punctuation aside."""
    counts = score([gold], [parse]).brackets
    return counts.matched == counts.gold == counts.predicted


def _texts(sentence: Sentence) -> tuple[str, ...]:
    return tuple(word.text for word in sentence.words)
