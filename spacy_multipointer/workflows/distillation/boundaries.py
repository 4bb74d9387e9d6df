"""The corpus for a sentence finder: a treebank's sentences in order, and those of text.

Paragraphs are left out, since nothing but a model could say where their sentences end.
"""

from collections import deque
from itertools import chain
from pathlib import Path

import spacy

from ...tokens.tokenizer import improve_tokenizer
from ...treebanks import read_treebank, write_treebank
from ...trees import Sentence, Word
from .layouts import Layouts
from .texts import Sources, as_text, read_chunks


def write_boundaries(lang: str, treebank: Path, sources: Sources, output: Path) -> None:
    """Write the sentences of the treebank and the text to `output`, laid out as running text."""
    # All the text is read, so that a fault shows now and not after the teacher has been trained.
    deque(read_chunks(sources._replace(words=0)), maxlen=0)
    has_sentences = sources.sentences or sources.relabel
    chunks = read_chunks(sources._replace(paragraphs=())) if has_sentences else ()
    items = chain(map(as_text, read_treebank(treebank)), chain.from_iterable(chunks))
    texts = [text for item in items if (text := " ".join(item.text.split()))]
    nlp = spacy.blank(lang)
    improve_tokenizer(nlp)
    docs = map(nlp.make_doc, Layouts(texts, lang))
    words = (tuple(Word(t.text, space_after=bool(t.whitespace_)) for t in doc) for doc in docs)
    write_treebank(map(Sentence, words), output)
