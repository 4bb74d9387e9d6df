"""Fitting confidences to how often the parser is right on held-out data."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from spacy.language import Language
from spacy.training import Example

from ..decoding.confidence import fit_weights
from ..scoring import judge_phrases
from ..tokens.conversion import doc_to_sentences
from ..tokens.words import Words
from ..trees import Sentence, Tree, Word
from ..trees.transforms.augmented import AugmentedTree, decode

__all__ = ["calibrate_pipeline", "fit_phrase_weights", "fit_tree_weights"]


def calibrate_pipeline(nlp: Language, corpus: Callable[[Language], Iterable[Example]]) -> Language:
    """Call `calibrate` on each component that has it, with Docs that the pipeline has seen."""
    held_out = list(corpus(nlp))
    docs = nlp.pipe(example.predicted.copy() for example in held_out)
    examples = [
        Example(doc, example.reference) for doc, example in zip(docs, held_out, strict=True)
    ]
    for _, component in nlp.pipeline:
        if hasattr(component, "calibrate"):
            component.calibrate(examples)
    return nlp


def fit_phrase_weights(
    words: Words,
    examples: Sequence[Example],
    columns: Mapping[str, Sequence[Any]],
    evidence: NDArray[np.float32],
) -> list[float]:
    """Weights for the phrases of an `AugmentedTree`'s columns over the batch, given each word's
    evidence for the phrase that it builds."""
    trees = []
    for _, start, end in words.sentences():
        # In place of a confidence, each phrase is told the word that its confidence comes from.
        sources = range(start, end)
        own: dict[str, Any] = {name: values[start:end] for name, values in columns.items()}
        trees.append(decode(AugmentedTree(**own, confidences=sources, unary_confidences=sources)))
    return fit_tree_weights(words, examples, trees, evidence)


def fit_tree_weights(
    words: Words, examples: Sequence[Example], trees: Sequence[Tree], evidence: NDArray[np.float32]
) -> list[float]:
    """The same for each sentence's tree, whose confidences are numbers of rows of `evidence`."""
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
    return fit_weights(evidence[table[:, 0]], table[:, 1] == 1)
