"""Write the corpus for a sentence finder: a treebank's sentences in order, and those of text.

Paragraphs are left out, since nothing but a model could say where their sentences end.
"""

import argparse
import random
import sys
from collections import deque
from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path

import spacy

from spacy_multipointer.errors import MultipointerError
from spacy_multipointer.treebanks import read_treebank, write_treebank
from spacy_multipointer.trees import Sentence, Word

from . import texts

_QUOTED_SHARE = 0.04
_QUOTES = ['""', "''", "“”", "‘’", "„”", "«»", "()", ("``", "''"), (",,", "''")]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("lang")
    parser.add_argument("treebank", type=Path)
    parser.add_argument("output", type=Path)
    texts.add_options(parser)
    arguments = parser.parse_args()
    try:
        # All of it, so that a fault shows now rather than when the teacher has been trained.
        deque(texts.read_chunks(argparse.Namespace(**vars(arguments) | {"words": 0})), maxlen=0)
        sentences = chain(read_treebank(arguments.treebank), _text_sentences(arguments))
        plain = (texts.words_only(sentence) for sentence in sentences if sentence.words)
        write_treebank(_with_quotations(plain), arguments.output)
    except (MultipointerError, OSError) as error:
        sys.exit(f"Error: {error}")


def _text_sentences(arguments: argparse.Namespace) -> Iterator[Sentence]:
    tokenize = spacy.blank(arguments.lang).make_doc
    if not (arguments.sentences or arguments.relabel):
        return
    arguments = argparse.Namespace(**vars(arguments) | {"paragraphs": ""})
    for item in chain.from_iterable(texts.read_chunks(arguments)):
        if isinstance(item, Sentence):
            yield item
        else:
            tokens = tokenize(" ".join(item.text.split()))
            yield Sentence(tuple(Word(t.text, space_after=bool(t.whitespace_)) for t in tokens))


def _with_quotations(sentences: Iterator[Sentence]) -> Iterator[Sentence]:
    """Now and then a few sentences are quoted. A treebank shows only its own style of that."""
    rng = random.Random(0)
    for sentence in sentences:
        if rng.random() > _QUOTED_SHARE or not sentence.words[0].text.istitle():
            yield sentence
            continue
        opening, closing = rng.choice(_QUOTES)
        # With spaces around them, marks that are alike would not show whose they are.
        is_spaced = opening != closing and rng.random() < 0.4
        quoted = [sentence, *islice(sentences, rng.randrange(3))]
        quoted[0] = Sentence((Word(opening, space_after=is_spaced), *quoted[0].words))
        *words, last = quoted[-1].words
        quoted[-1] = Sentence((*words, last._replace(space_after=is_spaced), Word(closing)))
        yield from quoted


if __name__ == "__main__":
    main()
