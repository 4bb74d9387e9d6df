"""Keeping what a model knows while it learns from data that lacks some of its tasks.

The model as it was fills in the missing layers, and then goes on learning those too.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from spacy.language import Language
from spacy.tokens import Doc

from ..tokens.conversion import doc_to_sentences, sentences_to_doc
from ..trees import Sentence, Tree


def complete(sentences: Sequence[Sentence], nlp: Language) -> Iterator[Sentence]:
    """Yield the sentences with the layers that they lack filled in by the model.

    Words of white space are dropped, as they are from any Doc's trees.
    """
    sentences = doc_to_sentences(sentences_to_doc(nlp.vocab, sentences))
    docs = nlp.pipe(unparsed(sentence, nlp) for sentence in sentences)
    for sentence, doc in zip(sentences, docs, strict=True):
        (parsed,) = doc_to_sentences(doc)
        if sentence.tree and parsed.tree and not any(n.function for n in sentence.tree.nodes):
            sentence = replace(sentence, tree=_with_functions(sentence.tree, parsed.tree))
        yield completed(sentence, parsed)


def unparsed(sentence: Sentence, nlp: Language) -> Doc:
    """Return a Doc of this one sentence, with nothing but its words."""
    texts, spaces = [w.text for w in sentence.words], [w.space_after for w in sentence.words]
    return Doc(nlp.vocab, texts, spaces, sent_starts=[not place for place in range(len(texts))])


def completed(gold: Sentence, parsed: Sentence) -> Sentence:
    """Return the gold sentence, with the parse's annotation wherever it has none."""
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


def _with_functions(tree: Tree, parsed: Tree) -> Tree:
    """Give the highest node over each set of words the function that the parse has there."""

    def highest(own: Tree) -> dict[tuple[int, ...], int]:
        return {own.yields[node]: node for node in (*range(own.n_words), *reversed(own.phrases))}

    nodes, sources = list(tree.nodes), highest(parsed)
    for words, node in highest(tree).items():
        if words in sources:
            nodes[node] = nodes[node]._replace(function=parsed.nodes[sources[words]].function)
    return replace(tree, nodes=tuple(nodes))
