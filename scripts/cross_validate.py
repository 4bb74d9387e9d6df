"""Find a corpus's wrong constituent trees by cross-validation.

`split` writes two halves of the training trees. Once a model is trained on each, `judge` parses
each half with the other one's model, and lists the trees that it is sure are wrong. The English
list came from the corpus `english` without that list, in the steps below, where HALF is 1 and 2:

    python -m scripts.cross_validate split corpus/english
    spacy project run train . --vars.corpus=english-halfHALF --vars.lang=en --vars.steps=450 \\
        --vars.config=english-teacher --vars.options="components.parser.dependencies=false \\
        components.tagger.lemmas=false components.tagger.morphology=false \\
        training.score_weights.dep_las=null"
    python -m scripts.cross_validate judge corpus/english --output assets/english-wrong-trees.txt \\
        --models training/english-half{1,2}-english-teacher/model-best
"""

import argparse
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

import spacy

from spacy_multipointer.errors import MultipointerError
from spacy_multipointer.scoring import judge_phrases
from spacy_multipointer.tokens.conversion import doc_to_sentences
from spacy_multipointer.training.rehearsal import unparsed
from spacy_multipointer.treebanks import read_treebank, write_treebank
from spacy_multipointer.trees import Sentence

from .corpora.wrong_trees import write_list

# Long runs of sentences keep most documents in one half.
_RUN = 500
_SURE = 0.95
# One sure phrase that the tree lacks is mostly the model's fault, and so are two in a long tree.
_LEAST_FAULTS, _LEAST_SHARE = 2, 0.125


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("step", choices=["split", "judge"])
    parser.add_argument("corpus", type=Path, help="a folder with train.spacy and dev.spacy")
    parser.add_argument("--models", nargs=2, type=Path, help="those of the two halves, in order")
    parser.add_argument("--output", type=Path, help="the file for the list")
    arguments = parser.parse_args()
    halves = [Path(f"{arguments.corpus}-half{number}") for number in (1, 2)]
    if arguments.step == "judge" and not (arguments.models and arguments.output):
        parser.error("judge needs --models and --output")
    try:
        if arguments.step == "split":
            split(arguments.corpus, halves)
        else:
            write_list(judge(halves, arguments.models), arguments.output)
    except (MultipointerError, OSError) as error:
        sys.exit(f"Error: {error}")


def split(corpus: Path, halves: Sequence[Path]) -> None:
    """Write a corpus for each half of the training trees, with all the dev trees."""
    train, dev = (
        [sentence for sentence in read_treebank(corpus / f"{name}.spacy") if sentence.tree]
        for name in ("train", "dev")
    )
    for number, half in enumerate(halves):
        half.mkdir(exist_ok=True)
        own = (sentence for place, sentence in enumerate(train) if place // _RUN % 2 == number)
        write_treebank(own, half / "train.spacy")
        write_treebank(dev, half / "dev.spacy")


def judge(halves: Sequence[Path], models: Sequence[Path]) -> Iterator[Sentence]:
    """Yield the wrong trees of each half, as the model of the other half sees them."""
    for half, model in zip(halves, reversed(models), strict=True):
        nlp, gold = spacy.load(model), list(read_treebank(half / "train.spacy"))
        docs = nlp.pipe(unparsed(sentence, nlp) for sentence in gold)
        for sentence, doc in zip(gold, docs, strict=True):
            if is_wrong(sentence, *doc_to_sentences(doc)):
                yield sentence


def is_wrong(gold: Sentence, parse: Sentence) -> bool:
    """Return whether the gold tree lacks several phrases of which the parser is sure."""
    assert parse.tree is not None
    (verdicts,) = judge_phrases([gold], [parse])
    phrases = (parse.tree.nodes[phrase] for phrase in parse.tree.phrases)
    n_faults = sum(
        verdict is False and (phrase.confidence or 0) > _SURE
        for phrase, verdict in zip(phrases, verdicts, strict=True)
    )
    return n_faults >= max(_LEAST_FAULTS, _LEAST_SHARE * len(verdicts))


if __name__ == "__main__":
    main()
