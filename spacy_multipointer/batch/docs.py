"""Turn passages into Docs, and parsed Docs into sentences."""

from typing import Any

import numpy as np
from spacy.attrs import SENT_START, TAG
from spacy.language import Language
from spacy.tokenizer import Tokenizer
from spacy.tokens import Doc, DocBin

from ..pipeline.host.one_sentence import tagged_doc
from ..tokens.attributes import set_columns
from ..tokens.given.reading import Given
from ..tokens.storage.entries import doc_entries
from ..tokens.storage.layers import to_layers
from ..tokens.tables import doc_to_tables
from ..treebanks.formats.documents import all_comments
from ..trees import Sentence, SentenceTable, Word
from ..trees.constraints import Constraints
from .affixes import check_affixes, check_symbols
from .passages import GivenSentence, Passage


def make_doc(nlp: Language, passage: Passage, *, with_tags: bool = False) -> Doc:
    """Return a Doc with any words and sentence boundaries that the passage gives."""
    if isinstance(passage.given, bytes):
        return next(DocBin(store_user_data=True).from_bytes(passage.given).get_docs(nlp.vocab))
    if passage.given:
        doc = tagged_doc(nlp.vocab, passage.given.words)
    elif passage.words:
        doc = Doc(nlp.vocab, list(passage.words), list(passage.spaces))
    else:
        check_symbols(passage.text)
        if isinstance(nlp.tokenizer, Tokenizer):
            check_affixes(passage.text, nlp.tokenizer.find_prefix, nlp.tokenizer.find_suffix)
        doc = nlp.make_doc(passage.text)
    if passage.words and with_tags:
        set_columns(doc, [TAG], np.array([*map(nlp.vocab.strings.add, passage.tags)], np.uint64))
    if passage.is_sentence:
        starts = np.full(len(doc), -1, np.int64)
        starts[0] = 1
        set_columns(doc, [SENT_START], starts.view(np.uint64))
    return doc


def given_in(passage: Passage) -> Given | None:
    """Return the phrases and heads that a treebank gives for the passage's sentence, if any."""
    given = passage.given
    if isinstance(given, GivenSentence) and given.constraints != Constraints():
        return Given(given.constraints, is_from_file=True)
    return None


def clear_tags(doc: Doc) -> None:
    set_columns(doc, [TAG], np.zeros(len(doc), np.uint64))


def parsed_tables(doc: Doc, passage: Passage) -> list[SentenceTable]:
    """Return the Doc's sentences, with the passage's ids and comments."""
    tables = [
        table._replace(
            id=passage.sentence_id(number),
            comments=passage.sentence_comments(number),
            extra_rows=passage.ranges,
            document=passage.document,
        )
        for number, table in enumerate(doc_to_tables(doc), start=1)
    ]
    if tables and not passage.words:
        # The line break after a passage is not in its Doc.
        spaces: Any = tables[-1].words[Word._fields.index("space_after")]
        spaces[-1] = True
    return tables


def parsed_sentences(doc: Doc, passage: Passage) -> list[Sentence]:
    return [table.sentence() for table in parsed_tables(doc, passage)]


def store_ids(doc: Doc, passage: Passage) -> None:
    """Put in the Doc's records what `parsed_sentences` adds, so that a DocBin keeps it."""
    for number, entry in enumerate(doc_entries(doc, None), start=1):
        own = Sentence((), comments=passage.sentence_comments(number), document=passage.document)
        comments = all_comments(own)
        notes = Sentence((), None, None, passage.sentence_id(number), comments, passage.ranges)
        # Given words can have features that only the record holds.
        source = {**entry.record.get("source", {}), **to_layers(notes)["source"]}
        doc.user_data[entry.key] = {**entry.record, "source": source}  # type: ignore[index]
