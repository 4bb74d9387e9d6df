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
from .word_usage import WordUsage


def write_boundaries(lang: str, treebank: Path, sources: Sources, output: Path) -> None:
    """Write the sentences of the treebank and the text to `output`, laid out as running text."""
    # All the text is read, so that a fault shows now and not after the teacher has been trained.
    deque(read_chunks(sources._replace(words=0)), maxlen=0)
    has_sentences = sources.sentences or sources.relabel
    chunks = read_chunks(sources._replace(paragraphs=())) if has_sentences else ()
    items = [*map(as_text, read_treebank(treebank)), *chain.from_iterable(chunks)]
    found = [(text, item) for item in items if (text := " ".join(item.text.split()))]
    usage = WordUsage([text for text, _ in found])
    # Such lines would teach it not to end a sentence there.
    texts = [t for t, item in found if isinstance(item, Sentence) or not usage.hides_boundary(t)]
    nlp = spacy.blank(lang)
    improve_tokenizer(nlp)
    docs = map(nlp.make_doc, Layouts(texts, lang))
    words = (tuple(Word(t.text, space_after=bool(t.whitespace_)) for t in doc) for doc in docs)
    write_treebank(map(Sentence, words), output)
