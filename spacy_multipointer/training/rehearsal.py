"""Keeping what a model knows while it learns from data that lacks some of its tasks.

The model as it was fills in the missing layers, and then goes on learning those too.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from spacy.language import Language
from spacy.tokens import Doc

from ..tokens.conversion import doc_to_sentences
from ..trees import Sentence


def complete(sentences: Sequence[Sentence], nlp: Language) -> Iterator[Sentence]:
    docs = nlp.pipe(unparsed(sentence, nlp) for sentence in sentences)
    for sentence, doc in zip(sentences, docs, strict=True):
        yield completed(sentence, *doc_to_sentences(doc))


def unparsed(sentence: Sentence, nlp: Language) -> Doc:
    """One sentence, with nothing but its words."""
    texts, spaces = [w.text for w in sentence.words], [w.space_after for w in sentence.words]
    return Doc(nlp.vocab, texts, spaces, sent_starts=[not place for place in range(len(texts))])


def completed(gold: Sentence, parsed: Sentence) -> Sentence:
    # Where a sentence has features, a word without any has none.
    has_features = any("=" in (word.morph or "") for word in gold.words)
    words = tuple(
        own._replace(
            tag=own.tag or word.tag,
            pos=own.pos or word.pos,
            lemma=own.lemma or word.lemma,
            morph=own.morph if has_features else word.morph,
        )
        for own, word in zip(gold.words, parsed.words, strict=True)
    )
    tree, arcs = gold.tree or parsed.tree, gold.dependencies or parsed.dependencies
    return replace(gold, words=words, tree=tree, dependencies=arcs)
