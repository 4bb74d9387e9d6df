"""Parsing words as exactly one sentence, under constraints that no Doc needs to hold."""

from collections.abc import Sequence

from spacy.language import Language
from spacy.tokens import Doc
from spacy.vocab import Vocab

from ...errors import InputError
from ...settings import check_n_best
from ...tokens.conversion import doc_to_sentences, sentences_to_doc
from ...tokens.given.reading import Given
from ...trees import Sentence, Word
from ...trees.conflicts import check_positions
from ...trees.constraints import Constraints
from .multipointer import Multipointer
from .request import Request, check_model


def parse_sentence(
    nlp: Language, words: Sequence[Word], constraints: Constraints | None = None, n_best: int = 1
) -> Sentence:
    """Return the words with both trees and the `alternatives`, from the `multipointer` in `nlp`.

    The tags, parts of speech, lemmas and features that the words have are kept. Constraints that
    exclude each other raise a `ConflictError`.
    """
    check_n_best(n_best)
    if not words or any(word.is_empty or not word.text.strip() for word in words):
        raise InputError("a sentence needs words, and none can be empty or white space")
    component = next(c for _, c in nlp.pipeline if isinstance(c, Multipointer))
    constraints = constraints or Constraints()
    check_positions(constraints, len(words))
    has = {
        "heads": constraints.heads or constraints.relations or constraints.absent_arcs,
        "phrases": constraints.phrases or constraints.absent_phrases or constraints.functions,
    }
    check_model(component.pipeline, [name for name in has if has[name]], n_best)
    doc = tagged_doc(nlp.vocab, words)
    given = Given(constraints, is_from_file=True) if any(has.values()) else None
    has_tags = any(word.tag or word.pos or word.lemma or word.morph for word in words)
    component.annotate([doc], Request([given], has_tags, n_best, component.continuous))
    return doc_to_sentences(doc)[0]


def tagged_doc(vocab: Vocab, words: Sequence[Word]) -> Doc:
    """Return a Doc of one sentence, with the words' tags, parts of speech, lemmas and features."""
    plain = tuple(word._replace(enhanced=None, misc=None) for word in words)
    return sentences_to_doc(vocab, [Sentence(plain)])
