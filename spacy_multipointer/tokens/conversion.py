"""Sentences to a Doc, and back."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace

import numpy as np
from spacy.attrs import DEP, HEAD, LEMMA, MORPH, POS, SENT_START, TAG
from spacy.parts_of_speech import IDS as POS_IDS
from spacy.tokens import Doc, Span
from spacy.vocab import Vocab

from ..errors import MultipointerError
from ..trees import NO_HEAD, Sentence
from ..trees.transforms.retokenize import complete_heads, retokenize
from .attributes import set_columns
from .corrections import as_token_arcs
from .noun_chunks import set_chunk_rule
from .storage.entries import overlapping_entries
from .storage.index import Entry, get_index
from .storage.keys import find_records, record_key, user_data
from .storage.layers import to_layers
from .storage.records import OWN_HEADS, identify
from .tables import as_spacy_morph, doc_to_tables, entry_to_table, in_ud_order, whole_table

# A layer without columns, which says that no space follows the Doc in the treebank that it is from.
_CONTINUES = "continues"


def sentences_to_doc(vocab: Vocab, sentences: Iterable[Sentence]) -> Doc:
    """Return one Doc in `vocab` with the sentences' annotation on its tokens, and their trees.

    Empty elements and words of white space are dropped, and so are sentences with nothing else.
    """
    kept = [sentence for sentence in map(_prepare, sentences) if sentence.words]
    words = [word for sentence in kept for word in sentence.words]
    set_chunk_rule(vocab)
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
        if row == len(doc) and not words[-1].space_after:
            record[_CONTINUES] = {}
        user_data(doc)[record_key(span.start_char, span.end_char)] = record
    # Last, because setting heads replaces the boundaries with those of the trees.
    set_columns(doc, [SENT_START], starts.view(np.uint64))
    return doc


def doc_to_sentences(doc: Doc) -> list[Sentence]:
    """Return a `Sentence` for each of the Doc's stored sentences, or for spaCy's if it has none.

    White space is left out. The dependencies are the tokens' if this package set those, or if none
    were stored and the tokens' are complete.
    """
    return [table.sentence() for table in doc_to_tables(doc)]


def span_to_sentences(span: Span) -> list[Sentence]:
    """Return what `doc_to_sentences` would, for a Span of whole sentences."""
    if not get_index(span.doc).records:
        return doc_to_sentences(span.as_doc())
    entries = overlapping_entries(span, None)
    if entries and (entries[0].rows[0] < span.start or entries[-1].rows[-1] >= span.end):
        raise MultipointerError(
            f"tokens {span.start} to {span.end} hold part of a sentence, which has no tree of its "
            "own: give whole sentences, such as those of `doc.sents`"
        )
    return [whole_table(span.doc, entry).sentence() for entry in entries]


def has_records(doc: Doc) -> bool:
    return bool(find_records(doc))


def end_with_space(doclike: Doc | Span, sentences: list[Sentence]) -> list[Sentence]:
    """Return its sentences with a space after the Doc's end, which parts it from the next Doc."""
    doc = doclike.doc
    if not sentences or (isinstance(doclike, Span) and doclike.end < len(doc)):
        return sentences
    *words, last = sentences[-1].words
    is_stated = "SpaceAfter=No" in (last.misc or "").split("|")
    if (
        last.space_after
        or is_stated
        or any(_CONTINUES in e.record for e in get_index(doc).entries[-1:])
    ):
        return sentences
    return [
        *sentences[:-1],
        replace(sentences[-1], words=(*words, last._replace(space_after=True))),
    ]


def entry_to_sentence(doc: Doc, entry: Entry, *, dependencies: bool = False) -> Sentence:
    """Return a stored sentence, with the annotation that its tokens have now.

    Dependencies have to be asked for, because heads that are half corrected raise an error.
    """
    entry.tokens(doc, range(len(entry.rows)))
    return entry_to_table(doc, entry, dependencies=dependencies).sentence()


def _prepare(sentence: Sentence) -> Sentence:
    keeps_empties = sentence.tree is None
    texts = [word.text for word in sentence.words if keeps_empties or not word.is_empty]
    return complete_heads(retokenize(sentence, texts))


def _token_arcs(sentence: Sentence) -> Iterator[tuple[int, str]]:
    """Yield each word's distance to its head, and its label."""
    arcs = sentence.dependencies
    if arcs is None:
        yield from [(0, "")] * len(sentence.words)
        return
    for word, (head, label) in enumerate(as_token_arcs(arcs)):
        yield 0 if head == NO_HEAD else head - word, label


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
