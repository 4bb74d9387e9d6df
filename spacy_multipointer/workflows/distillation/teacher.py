"""A teacher's labels for one chunk of text or of a treebank."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

import spacy
from spacy.language import Language
from spacy.tokens import Doc

from ...batch.models import use_gpu
from ...tokens.conversion import doc_to_sentences
from ...tokens.tokenizer import improve_tokenizer
from ...training.rehearsal import completed, unparsed
from ...treebanks import write_treebank
from ...trees import Sentence
from ...trees.transforms.empties import drop_empty
from ...trees.transforms.labels import drop_labels
from .texts import Item, RawText, words_only
from .word_vectors import save_vectors


class Teacher(NamedTuple):
    path: Path
    dropped: tuple[str, ...]
    """Labels of phrases to leave out, such as those of one treebank's page layout."""
    gpu_id: int

    def label(self, chunk: Sequence[Item], output: Path) -> None:
        """Write the chunk's labelled sentences to `output`, and their words' vectors beside it.

        A treebank's sentence keeps its annotation, and gets constituents if it has none.
        """
        nlp = _load(self.path, self.gpu_id)
        items = [drop_empty(item) if isinstance(item, Sentence) else item for item in chunk]
        sentences = [item for item in items if isinstance(item, Sentence) and item.tree]
        rest = [i for i in items if i.text.strip() and (isinstance(i, RawText) or not i.tree)]
        docs = list(nlp.pipe(_make_doc(nlp, item) for item in rest))
        for item, doc in zip(rest, docs, strict=True):
            parsed = [drop_labels(s, self.dropped) for s in doc_to_sentences(doc)]
            sentences += [completed(item, *parsed)] if isinstance(item, Sentence) else parsed
        save_vectors(docs, output)
        # This comes last, since the file marks the chunk as done.
        write_treebank(map(_plain, sentences), output)


@cache
def _load(path: Path, gpu_id: int) -> Language:
    if gpu_id >= 0:
        use_gpu(gpu_id)
    nlp = spacy.load(path)
    improve_tokenizer(nlp)
    return nlp


def _make_doc(nlp: Language, item: Item) -> Doc:
    if isinstance(item, Sentence):
        return unparsed(item, nlp)
    doc = nlp.make_doc(item.text)
    if item.is_sentence:
        for token in doc:
            token.is_sent_start = token.i == 0
    return doc


def _plain(sentence: Sentence) -> Sentence:
    """Drop identifiers, comments and other columns, from which a student learns nothing."""
    pairs = zip(words_only(sentence).words, sentence.words, strict=True)
    words = (bare._replace(tag=w.tag, pos=w.pos, lemma=w.lemma, morph=w.morph) for bare, w in pairs)
    return Sentence(tuple(words), sentence.tree, sentence.dependencies)
