"""Sentences to a Doc, and back."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace

import numpy as np
from spacy.attrs import DEP, HEAD, LEMMA, MORPH, POS, SENT_START, TAG
from spacy.parts_of_speech import IDS as POS_IDS
from spacy.tokens import Doc, Span
from spacy.vocab import Vocab

from ..errors import MultipointerError
from ..trees import NO_HEAD, ROOT_LABEL, Sentence
from ..trees.transforms.retokenize import complete_heads, retokenize
from .attributes import UNSPECIFIED, set_columns
from .entries import overlapping_entries
from .index import Entry, get_index
from .keys import record_key, user_data
from .layers import to_layers
from .noun_chunks import enable_noun_chunks
from .records import OWN_HEADS, identify
from .tables import as_spacy_morph, doc_to_tables, entry_to_table, in_ud_order

__all__ = ["doc_to_sentences", "entry_to_sentence", "sentences_to_doc", "span_to_sentences"]


def sentences_to_doc(vocab: Vocab, sentences: Iterable[Sentence]) -> Doc:
    """One Doc with the sentences' annotation on its tokens, and their trees in the extensions.

    Empty elements and words of white space are dropped, and sentences with nothing else.
    """
    kept = [sentence for sentence in map(_prepare, sentences) if sentence.words]
    words = [word for sentence in kept for word in sentence.words]
    enable_noun_chunks(vocab)
    doc = Doc(vocab, [word.text for word in words], [word.space_after for word in words])
    if not words:
        return doc

    add = vocab.strings.add
    morphs = {morph: as_spacy_morph(vocab, morph) for morph in {word.morph for word in words}}
    arcs = [arc for sentence in kept for arc in _token_arcs(sentence)]
    columns = {
        TAG: [add(word.tag or "") for word in words],
        POS: [int(POS_IDS.get(word.pos or "", 0)) for word in words],
        LEMMA: [add(word.lemma or "") for word in words],
        MORPH: [add(morphs[word.morph] or "") for word in words],
        HEAD: [distance % 2**64 for distance, _ in arcs],
        DEP: [add(label) for _, label in arcs],
    }
    set_columns(doc, list(columns), np.array(list(columns.values()), np.uint64).T)

    starts, row = np.full(len(doc), -1, np.int64), 0
    for sentence in kept:
        starts[row] = 1
        span = doc[row : (row := row + len(sentence.words))]
        record = identify([word.text for word in sentence.words])
        record |= to_layers(_without_token_attributes(sentence, morphs))
        if sentence.dependencies is not None:
            record[OWN_HEADS] = {}
        user_data(doc)[record_key(span.start_char, span.end_char)] = record
    # Last, because setting heads replaces the boundaries with those of the trees.
    set_columns(doc, [SENT_START], starts.view(np.uint64))
    return doc


def doc_to_sentences(doc: Doc) -> list[Sentence]:
    """The Doc's sentences as they were stored, or spaCy's if none were, without white space.

    Where no dependencies were stored, those of the tokens are taken, if they are complete.
    """
    return [table.sentence() for table in doc_to_tables(doc)]


def span_to_sentences(span: Span) -> list[Sentence]:
    """Like `doc_to_sentences`, for a Span of whole sentences."""
    if not get_index(span.doc).records:
        return doc_to_sentences(span.as_doc())
    entries = overlapping_entries(span, None)
    if entries and (entries[0].rows[0] < span.start or entries[-1].rows[-1] >= span.end):
        raise MultipointerError(
            f"tokens {span.start} to {span.end} hold part of a sentence, which has no tree of its "
            "own: give whole sentences, such as those of `doc.sents`"
        )
    return [entry_to_sentence(span.doc, entry) for entry in entries]


def entry_to_sentence(doc: Doc, entry: Entry) -> Sentence:
    """A stored sentence, with the annotation that its tokens have now."""
    entry.tokens(doc, range(len(entry.rows)))
    return entry_to_table(doc, entry).sentence()


def _prepare(sentence: Sentence) -> Sentence:
    keeps_empties = sentence.tree is None
    texts = [word.text for word in sentence.words if keeps_empties or not word.is_empty]
    return complete_heads(retokenize(sentence, texts))


def _token_arcs(sentence: Sentence) -> Iterator[tuple[int, str]]:
    """Each word's distance to its head, and its label. A second root would split the sentence."""
    arcs = sentence.dependencies
    if arcs is None:
        yield from [(0, "")] * len(sentence.words)
        return
    root = arcs.heads.index(NO_HEAD)
    for word, (head, label) in enumerate(zip(arcs.heads, arcs.labels, strict=True)):
        if head == NO_HEAD:
            yield root - word, ROOT_LABEL if word == root else UNSPECIFIED
        else:
            yield head - word, label or UNSPECIFIED


def _without_token_attributes(
    sentence: Sentence, morphs: Mapping[str | None, str | None]
) -> Sentence:
    """Leave the record only the parts of speech and features that a token cannot hold exactly."""
    words = tuple(
        word._replace(
            pos=None if word.pos in POS_IDS else word.pos,
            morph=None if in_ud_order(morphs[word.morph]) == word.morph else word.morph,
        )
        for word in sentence.words
    )
    return replace(sentence, words=words)
