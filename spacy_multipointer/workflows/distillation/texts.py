"""Running text for distillation: from text files, or from treebanks without their annotation."""

import heapq
import random
from collections.abc import Iterable, Iterator
from itertools import accumulate, zip_longest
from operator import itemgetter
from pathlib import Path
from typing import NamedTuple

import spacy
from spacy.util import minibatch

from ...batch.paragraphs import cut_text
from ...errors import MultipointerError
from ...treebanks import open_inputs, read_treebank
from ...trees import Sentence, Word

CHUNK_SIZE = 500

_CLOSING, _OPENING = frozenset(".,;:?!)]"), frozenset("([")


class RawText(NamedTuple):
    text: str
    is_sentence: bool


Item = RawText | Sentence


class Sources(NamedTuple):
    """Files or folders: with a sentence a line, with a paragraph a line, and of treebanks."""

    sentences: tuple[str, ...] = ()
    paragraphs: tuple[str, ...] = ()
    relabel: tuple[str, ...] = ()
    words: int = 0
    """How many to take. 0: all."""
    encoding: str | None = None


def read_chunks(sources: Sources) -> Iterator[list[Item]]:
    """Yield chunks in a random order, so that a limit takes as many words from each source."""
    found: list[Iterable[list[Item]]] = []
    for is_sentence, names in ((True, sources.sentences), (False, sources.paragraphs)):
        found += (_text_chunks(name, is_sentence, sources.encoding) for name in names)
    treebanks = (read_treebank(name, encoding=sources.encoding) for name in sources.relabel)
    found += (minibatch(map(as_text, treebank), CHUNK_SIZE) for treebank in treebanks)
    n_words = 0
    for _, chunk in heapq.merge(*map(_drawn, found), key=itemgetter(0)):
        yield chunk
        n_words += _count_words(chunk)
        if 0 < sources.words <= n_words:
            return
    if not n_words:
        raise MultipointerError("There is no text to label. Name some `sentences` or `paragraphs`.")


def split_paragraphs(chunks: Iterable[list[Item]], senter: Path) -> Iterator[list[Item]]:
    nlp = spacy.load(senter)
    for chunk in chunks:
        if isinstance(chunk[0], Sentence) or chunk[0].is_sentence:
            yield chunk
        else:
            docs = nlp.pipe(item.text for item in chunk)
            yield [RawText(sentence.text, True) for doc in docs for sentence in doc.sents]


def _drawn(source: Iterable[list[Item]]) -> Iterator[tuple[int, list[Item]]]:
    """Return the chunks in a fixed random order, each with the number of words before it."""
    chunks = list(source)
    random.Random(0).shuffle(chunks)
    return zip(accumulate(map(_count_words, chunks), initial=0), chunks, strict=False)


def _count_words(chunk: Iterable[Item]) -> int:
    return sum(len(item.text.split()) for item in chunk)


def words_only(sentence: Sentence) -> Sentence:
    """Return the bare words, with a space after the last, since another sentence will follow."""
    *words, last = (Word(w.text, space_after=w.space_after) for w in sentence.words)
    return Sentence((*words, Word(last.text)))


def _text_chunks(path: str, is_sentence: bool, encoding: str | None) -> Iterator[list[Item]]:
    """Cut each file on its own, so that a new file in a folder changes no other file's chunks."""
    for file in open_inputs(path, encoding=encoding):
        texts = (RawText(text, is_sentence) for line in file.lines() for text in cut_text([line]))
        yield from minibatch(texts, CHUNK_SIZE)


def as_text(sentence: Sentence) -> Sentence:
    """Return the spoken words, spaced as people would if the treebank keeps no spacing."""
    words = [word for word in sentence.words if not word.is_empty]
    spaces = [word.space_after for word in words]
    if all(spaces):
        pairs = zip_longest(words, words[1:], fillvalue=Word(""))
        spaces = [word.text not in _OPENING and after.text not in _CLOSING for word, after in pairs]
    pairs_with_space = zip(words, spaces, strict=True)
    return Sentence(tuple(Word(word.text, space_after=space) for word, space in pairs_with_space))
