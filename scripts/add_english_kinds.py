"""Add extraposition, headlines, instructions and negative inversion to a student's English corpus.

The treebank has some, made by rule, but among millions of words they are too few for a model that
has no pretraining. These are made by the same rules, from the teacher's trees.
"""

import argparse
import gc
import random
import sys
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

from spacy_multipointer.errors import MultipointerError
from spacy_multipointer.treebanks import read_treebank, write_treebank
from spacy_multipointer.trees import Sentence

from .corpora.english_kinds import as_headline, as_instruction, as_inverted
from .corpora.extraposition import extraposed

# The teacher's trees of short sentences are mostly right.
_LONGEST_SOURCE = 25
# These count for each layer.
_MOST_EXTRAPOSED = 3000
_MOST_REWRITTEN = {as_headline: 4000, as_instruction: 3000, as_inverted: 500}
# It marks the sentences that an earlier run has added, which are replaced.
_COMMENT = "made by rule from a model-labelled sentence"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, help="such as corpus/english/labelled/train.jsonl")
    corpus = parser.parse_args().corpus
    # Collecting garbage among a corpus's objects would take as long as reading it.
    gc.disable()
    try:
        originals = [own for own in read_treebank(corpus) if _COMMENT not in own.comments]
        added = list(constructed(originals, random.Random(0)))
        write_treebank([*originals, *added], corpus)
    except (MultipointerError, OSError) as error:
        sys.exit(f"Error: {error}")
    print(f"Added {len(added)} sentences, {sum(len(s.words) for s in added)} words.")


def constructed(sentences: Iterable[Sentence], rng: random.Random) -> Iterator[Sentence]:
    """Yield changed copies of some of the sentences that have both trees, each with one of them."""
    sources = {
        sentence.text: sentence
        for sentence in sentences
        if sentence.tree and sentence.dependencies and len(sentence.words) <= _LONGEST_SOURCE
    }
    trees = [Sentence(sentence.words, sentence.tree) for sentence in sources.values()]
    arcs = [Sentence(sentence.words, None, sentence.dependencies) for sentence in sources.values()]
    for layer in (trees, arcs):
        kinds = [(list(extraposed(layer, rng)), _MOST_EXTRAPOSED)]
        for rewrite, most in _MOST_REWRITTEN.items():
            kinds.append((list(filter(None, (rewrite(own, rng) for own in layer))), most))
        for found, most in kinds:
            for sentence in rng.sample(found, min(len(found), most)):
                yield replace(sentence, comments=(_COMMENT,))


if __name__ == "__main__":
    main()
