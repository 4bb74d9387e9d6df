"""Add model-labelled sentences to a corpus: those on whose trees two different models agree.

A tree that both models give is far more often right than one of either model alone. Each layer is
judged apart, so a sentence can give its constituents, its dependencies, or both.
"""

import argparse
import sys
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain
from pathlib import Path

import spacy
from spacy.language import Language

from spacy_multipointer.errors import MultipointerError
from spacy_multipointer.pipeline.loading import find_model
from spacy_multipointer.tokens.conversion import doc_to_sentences
from spacy_multipointer.tokens.tokenizer import improve_tokenizer
from spacy_multipointer.training.rehearsal import unparsed
from spacy_multipointer.treebanks import read_treebank, write_treebank
from spacy_multipointer.trees import DependencyTree, Sentence, Tree, Word
from spacy_multipointer.trees.transforms.punctuation import is_punctuation
from spacy_multipointer.workflows.distillation.texts import Sources, read_chunks

# Shorter sentences teach little, and two models hardly ever agree on longer ones.
_LENGTHS = range(5, 31)
# Gaps are what a small treebank has too few of.
_GAP_COPIES = 2


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, help="a folder with train.spacy and dev.spacy")
    parser.add_argument("output", type=Path, help="a folder for the larger corpus")
    parser.add_argument("--models", required=True, help="two; the first gives the functions")
    parser.add_argument("--sentences", required=True, help="files with a sentence a line")
    parser.add_argument("--words", type=int, default=0, help="how many to read; 0: all")
    arguments = parser.parse_args()
    if len(names := arguments.models.split(",")) != 2:
        parser.error("name two models, separated by a comma")
    try:
        sources = Sources(tuple(arguments.sentences.split(",")), words=arguments.words)
        texts = (item.text for item in chain.from_iterable(read_chunks(sources)))
        labelled = list(label(texts, *(spacy.load(find_model(name, None)) for name in names)))
        arguments.output.mkdir(parents=True, exist_ok=True)
        for split, added in (("train", labelled), ("dev", [])):
            gold = read_treebank(arguments.corpus / f"{split}.spacy")
            write_treebank(chain(gold, added), arguments.output / f"{split}.spacy")
    except (MultipointerError, OSError) as error:
        sys.exit(f"Error: {error}")
    for name, kept in {
        "constituents": [s for s in labelled if s.tree],
        "of which with a gap": [s for s in labelled if s.tree and s.tree.is_discontinuous],
        "dependencies": [s for s in labelled if s.dependencies],
    }.items():
        print(f"{name}: {len(kept)} sentences, {sum(len(s.words) for s in kept)} words")


def label(texts: Iterable[str], first: Language, second: Language) -> Iterator[Sentence]:
    """Parse each text as one sentence with both models, and yield what they agree on."""
    improve_tokenizer(first)
    tokenized = (
        Sentence(
            tuple(Word(t.text, space_after=bool(t.whitespace_)) for t in doc if not t.is_space)
        )
        for doc in map(first.make_doc, texts)
    )
    sentences = [sentence for sentence in tokenized if len(sentence.words) in _LENGTHS]
    for parses in zip(_parse(first, sentences), _parse(second, sentences), strict=True):
        if sentence := agreed(*parses):
            has_gap = sentence.tree is not None and sentence.tree.is_discontinuous
            yield from [sentence] * (_GAP_COPIES if has_gap else 1)


def agreed(first: Sentence, second: Sentence) -> Sentence | None:
    """Return the first parse without all that the second contradicts, or `None` if both trees go.

    Punctuation and functions are not compared.
    """
    tree, arcs = first.tree, first.dependencies
    content = {n for n, word in enumerate(first.words) if not is_punctuation(word)}
    if _brackets(tree, content) != _brackets(second.tree, content):
        tree = None
    if _arcs(arcs, content) != _arcs(second.dependencies, content):
        arcs = None
    if tree is None and arcs is None:
        return None
    words = [_agreed_word(*pair) for pair in zip(first.words, second.words, strict=True)]
    words[-1] = words[-1]._replace(space_after=True)
    return Sentence(
        tuple(words),
        tree and replace(tree, nodes=tuple(node._replace(confidence=None) for node in tree.nodes)),
        arcs and DependencyTree(arcs.heads, arcs.labels),
    )


def _parse(nlp: Language, sentences: Iterable[Sentence]) -> Iterator[Sentence]:
    for doc in nlp.pipe(unparsed(sentence, nlp) for sentence in sentences):
        yield from doc_to_sentences(doc)


def _brackets(tree: Tree | None, content: set[int]) -> list[tuple[str, list[int]]]:
    if tree is None:
        return []
    return sorted((tree.nodes[p].label, sorted(content & {*tree.yields[p]})) for p in tree.phrases)


def _arcs(arcs: DependencyTree | None, content: set[int]) -> list[tuple[int, str]]:
    return [(arcs.heads[n], arcs.labels[n]) for n in sorted(content)] if arcs else []


def _agreed_word(first: Word, second: Word) -> Word:
    """Missing features count as unknown, and not as none, only in a word without a lemma."""
    tag, pos = (
        a if a == b else None for a, b in ((first.tag, second.tag), (first.pos, second.pos))
    )
    word = Word(first.text, tag, pos, space_after=first.space_after)
    if (first.lemma, first.morph) == (second.lemma, second.morph):
        return word._replace(lemma=first.lemma, morph=first.morph)
    return word


if __name__ == "__main__":
    main()
