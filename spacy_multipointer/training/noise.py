"""Treebank sentences as a model will meet them: typed by people and tokenized by spaCy."""

import random
from collections.abc import Callable
from dataclasses import replace

from spacy.language import Language

from ..transforms.retokenize import retokenize
from ..trees import Sentence

__all__ = ["as_tokenized", "as_typed"]

_FINAL_MARKS = frozenset(".!?。！？")


def as_tokenized(sentence: Sentence, nlp: Language) -> Sentence:
    """With the tokens of the pipeline's tokenizer, and both trees carried over to them."""
    texts = [token.text for token in nlp.make_doc(sentence.text) if not token.is_space]
    if texts == [word.text for word in sentence.words]:
        return sentence
    return retokenize(sentence, texts)


def as_typed(sentence: Sentence, rng: random.Random) -> Sentence:
    """Without its final mark as a heading is, in lower case, both, or now and then in capitals."""
    style = rng.random()
    if style < 0.65:
        sentence = _without_final_mark(sentence)
    if style > 0.35:
        sentence = _recased(sentence, str.upper if style > 0.92 else str.lower)
    return sentence


def _recased(sentence: Sentence, recase: Callable[[str], str]) -> Sentence:
    words = tuple(word._replace(text=recase(word.text)) for word in sentence.words)
    return replace(sentence, words=words, extra_rows=())


def _without_final_mark(sentence: Sentence) -> Sentence:
    *words, last = sentence.words
    tree, arcs = sentence.tree, sentence.dependencies
    if not words or last.text not in _FINAL_MARKS or (arcs and len(words) in arcs.heads):
        return sentence
    return Sentence(
        words=(*words[:-1], words[-1]._replace(space_after=True)),
        tree=tree and tree.select_words(range(len(words))),
        dependencies=arcs and type(arcs)(arcs.heads[:-1], arcs.labels[:-1]),
        id=sentence.id,
    )
