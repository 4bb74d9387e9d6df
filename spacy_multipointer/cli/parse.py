"""`multipointer parse`"""

from collections.abc import Iterator
from dataclasses import replace
from typing import Annotated

import typer

from ..treebanks import write_treebank
from ..trees import Sentence, Word
from .options import Encoding, FromFormat, Inputs, Output, ToFormat, read_inputs

__all__ = ["run"]


def run(
    model: Annotated[str, typer.Argument(metavar="MODEL", help="nl, en, a package or a folder.")],
    inputs: Inputs = None,
    output: Output = None,
    from_format: FromFormat = None,
    to_format: ToFormat = None,
    encoding: Encoding = None,
) -> None:
    """Parse the words of a treebank."""
    from ..corpora.models import load_parser
    from ..tokens.conversion import doc_to_sentences, sentences_to_doc

    nlp = load_parser(model)

    def parse(sentences: Iterator[Sentence]) -> Iterator[Sentence]:
        def bare(sentence: Sentence) -> Sentence:
            words = [
                Word(w.text, space_after=w.space_after) for w in sentence.words if not w.is_empty
            ]
            return Sentence(tuple(words))

        pairs = ((sentences_to_doc(nlp.vocab, [bare(s)]), s.id) for s in sentences)
        for doc, id in nlp.pipe(pairs, as_tuples=True):
            yield from (replace(sentence, id=id) for sentence in doc_to_sentences(doc))

    with read_inputs(inputs, format=from_format, encoding=encoding) as reader:
        write_treebank(parse(reader), output, format=to_format, warn=False)
