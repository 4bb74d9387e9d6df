"""Passages to Docs, and parsed Docs to sentences."""

import re
from dataclasses import replace

import numpy as np
from spacy.attrs import SENT_START, TAG
from spacy.language import Language
from spacy.tokens import Doc

from ..errors import InputError
from ..tokens.attributes import set_columns
from ..tokens.conversion import doc_to_sentences
from ..tokens.entries import doc_entries
from ..tokens.layers import to_layers
from ..trees import Sentence
from .passages import Passage

# spaCy's tokenizer splits these off one by one, in quadratic time.
_MAX_SYMBOLS = 2_000
_SYMBOLS = re.compile(r"[^\w\s]{100,}|_{100,}")


def make_doc(nlp: Language, passage: Passage, *, with_tags: bool = False) -> Doc:
    """Given words and sentence boundaries are set, and the rest is left to the pipeline."""
    if passage.words:
        doc = Doc(nlp.vocab, list(passage.words), list(passage.spaces))
        if with_tags:
            set_columns(
                doc, [TAG], np.array([*map(nlp.vocab.strings.add, passage.tags)], np.uint64)
            )
    elif any(len(run) > _MAX_SYMBOLS for run in _SYMBOLS.findall(passage.text)):
        raise InputError(f"the text is past the limit of {_MAX_SYMBOLS:,} symbols in a row")
    else:
        doc = nlp.make_doc(passage.text)
    if passage.is_sentence:
        starts = np.full(len(doc), -1, np.int64)
        starts[0] = 1
        set_columns(doc, [SENT_START], starts.view(np.uint64))
    return doc


def clear_tags(doc: Doc) -> None:
    set_columns(doc, [TAG], np.zeros(len(doc), np.uint64))


def parsed_sentences(doc: Doc, passage: Passage) -> list[Sentence]:
    """The Doc's sentences, with the passage's ids and comments."""
    sentences = doc_to_sentences(doc)
    for number, sentence in enumerate(sentences, start=1):
        words = sentence.words
        if number == len(sentences) and not passage.words:
            # The line break after a passage is not in its Doc.
            words = (*words[:-1], words[-1]._replace(space_after=True))
        sentences[number - 1] = replace(
            sentence,
            words=words,
            id=passage.sentence_id(number),
            comments=passage.comments if number == 1 else (),
            extra_rows=passage.ranges,
        )
    return sentences


def store_ids(doc: Doc, passage: Passage) -> None:
    """Put in the Doc's records what `parsed_sentences` adds, so that a DocBin keeps it."""
    for number, entry in enumerate(doc_entries(doc, None), start=1):
        comments = passage.comments if number == 1 else ()
        notes = Sentence((), None, None, passage.sentence_id(number), comments, passage.ranges)
        doc.user_data[entry.key] = {**entry.record, **to_layers(notes)}  # type: ignore[index]
