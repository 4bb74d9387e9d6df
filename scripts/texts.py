"""Running text for distillation: from text files, or from treebanks without their annotation."""

import argparse
import heapq
import random
from collections.abc import Iterable, Iterator
from itertools import accumulate, zip_longest
from operator import itemgetter
from pathlib import Path
from typing import NamedTuple

from spacy.util import minibatch

from spacy_multipointer.batch.paragraphs import cut_text
from spacy_multipointer.errors import InputError, MultipointerError
from spacy_multipointer.treebanks import read_treebank
from spacy_multipointer.treebanks.encodings import decode_lines
from spacy_multipointer.treebanks.streams import find_streams
from spacy_multipointer.trees import Sentence, Word

from .corpora.files import fail

CHUNK_SIZE = 500

_CLOSING, _OPENING = frozenset(".,;:?!)]"), frozenset("([")


class Text(NamedTuple):
    text: str
    is_sentence: bool


Item = Text | Sentence


def add_options(parser: argparse.ArgumentParser) -> None:
    several = "files or folders, separated by commas, "
    parser.add_argument("--sentences", default="", help=several + "with a sentence a line")
    parser.add_argument("--paragraphs", default="", help=several + "with a paragraph a line")
    parser.add_argument("--relabel", default="", help=several + "of treebanks to take as text")
    parser.add_argument("--words", type=int, default=0, help="stop after so many; 0: take all")


def read_chunks(arguments: argparse.Namespace) -> Iterator[list[Item]]:
    """Drawn at random, so that a limit takes equally many words from each source."""
    sources: list[Iterable[list[Item]]] = []
    for is_sentence, listed in ((True, arguments.sentences), (False, arguments.paragraphs)):
        sources += (_text_chunks(Path(name), is_sentence) for name in split_names(listed))
    for name in split_names(arguments.relabel):
        sources.append(minibatch(map(_as_text, read_treebank(name)), CHUNK_SIZE))
    n_words = 0
    for _, chunk in heapq.merge(*map(_drawn, sources), key=itemgetter(0)):
        yield chunk
        n_words += _count_words(chunk)
        if 0 < arguments.words <= n_words:
            return
    if not n_words:
        raise MultipointerError(
            "There is no text to label. Name some with --vars.sentences or --vars.paragraphs."
        )


def _drawn(source: Iterable[list[Item]]) -> Iterator[tuple[int, list[Item]]]:
    """The chunks in a fixed random order, each with the number of words before it."""
    chunks = list(source)
    random.Random(0).shuffle(chunks)
    return zip(accumulate(map(_count_words, chunks), initial=0), chunks, strict=False)


def _count_words(chunk: Iterable[Item]) -> int:
    return sum(len(item.text.split()) for item in chunk)


def split_names(listed: str) -> tuple[str, ...]:
    return tuple(filter(None, map(str.strip, listed.split(","))))


def words_only(sentence: Sentence) -> Sentence:
    """The last word has a space after it, since another sentence will follow."""
    *words, last = (Word(w.text, space_after=w.space_after) for w in sentence.words)
    return Sentence((*words, Word(last.text)))


def _text_chunks(path: Path, is_sentence: bool) -> Iterator[list[Item]]:
    """File by file, so that a new file in a folder changes no other file's chunks."""
    for stream in find_streams(path, fail):
        lines = decode_lines(stream.head, stream.blocks, None, on_guess=lambda: None)
        texts = (Text(text, is_sentence) for line in lines for text in cut_text([line]))
        try:
            yield from minibatch(texts, CHUNK_SIZE)
        except InputError as error:
            cause = "this is not text in a known encoding: save it as UTF-8, or move it away"
            raise InputError(cause, stream.name, error.line) from None


def _as_text(sentence: Sentence) -> Sentence:
    """Where a treebank does not keep its spacing, punctuation is set as people would."""
    words = [word for word in sentence.words if not word.is_empty]
    spaces = [word.space_after for word in words]
    if all(spaces):
        pairs = zip_longest(words, words[1:], fillvalue=Word(""))
        spaces = [word.text not in _OPENING and after.text not in _CLOSING for word, after in pairs]
    pairs_with_space = zip(words, spaces, strict=True)
    return Sentence(tuple(Word(word.text, space_after=space) for word, space in pairs_with_space))
