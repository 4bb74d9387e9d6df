"""Running a pipeline on copies of the host's Docs.

Components of other packages would overwrite the host's annotation or its tensors, and word vectors
are found only through the inner pipeline's vocabulary, which the copies have.
"""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from spacy.attrs import ENT_IOB, LEMMA, MORPH, POS, SENT_START, TAG
from spacy.language import Language
from spacy.tokens import Doc
from spacy.vocab import Vocab

from ...tokens.attributes import LabelColumn, set_columns
from ...tokens.batch import DocBatch
from ...tokens.boundaries import INSIDE_ENTITY, complete_docs
from ...tokens.corrections import current_arcs, without_mark
from ...tokens.storage.index import get_index
from ...tokens.storage.keys import find_records, user_data
from ...tokens.storage.records import DAMAGE
from ...tokens.words import Words, token_table
from ..senter import note_given_boundaries
from .request import Request
from .steps import run_steps


class CopyingStep(NamedTuple):
    """A whole pipeline, which takes a batch as one of this package's components does."""

    pipeline: Language
    overwrite: bool
    request: Request

    def predict_batch(self, batch: DocBatch) -> Words:
        """Return the words of the annotated copies."""
        note_given_boundaries(complete_docs(batch.words))
        copies = [_copy_tokens(doc, self.pipeline.vocab) for doc in batch.words.docs]
        if self.request.is_plain:
            return Words(list(self.pipeline.pipe(copies)))
        if self.request.tags_are_given:
            for copy, doc in zip(copies, batch.words.docs, strict=True):
                set_columns(copy, [POS], token_table([doc], [POS]))
        # The copies have no heads of their own to keep, or to derive sentence starts from.
        given = [each and replace(each, sets_heads=None) for each in self.request.given]
        request = replace(self.request, given=given)
        run_steps(self.pipeline, own := request.make_batch(copies), request)
        return Words(own.words.docs)

    def store(self, batch: DocBatch, copied: Words) -> None:
        """Give the batch the copies' sentences, trees, heads and tags."""
        batch.set_starts(copied.token_starts)
        with batch.parsing_again():
            for copy, doc in zip(copied.docs, batch.words.docs, strict=True):
                _copy_records(copy, doc)
            if len(copied):
                self._copy_heads(copied.docs, batch)
        found = (key for key in (TAG, POS, LEMMA, MORPH) if copied.attribute(key).any())
        batch.set_tagging({key: _column(copied, key) for key in found}, overwrite=self.overwrite)

    def _copy_heads(self, copies: Sequence[Doc], batch: DocBatch) -> None:
        """Copy this package's arcs, with the corrections of the model's later components."""
        trees = [
            current_arcs(doc, entry).tree for doc in copies for entry in get_index(doc).entries
        ]
        heads = [head for tree in trees if tree for head in tree.heads]
        if len(heads) == len(batch.words):
            labels = [label for tree in trees if tree for label in tree.labels]
            names, indices = np.unique(labels, return_inverse=True)
            column = LabelColumn(names.tolist(), indices)
            batch.set_heads(np.array(heads), column, overwrite=self.overwrite)


def _copy_tokens(doc: Doc, vocab: Vocab) -> Doc:
    """Copy the tokens and sentence boundaries, and the tags for a model that reads those."""
    copy = Doc(
        vocab,
        words=[token.text for token in doc],
        spaces=[bool(token.whitespace_) for token in doc],
        tags=[token.tag_ for token in doc],
    )
    starts, entities = doc.to_array([SENT_START, ENT_IOB]).reshape(-1, 2).view(np.int64).T
    # The copy has no entities, so it is told that no sentence starts inside one.
    starts = np.where((starts == 0) & (entities == INSIDE_ENTITY), -1, starts)
    set_columns(copy, [SENT_START], starts.view(np.uint64))
    return copy


def _copy_records(copy: Doc, doc: Doc) -> None:
    old = {key: user_data(doc).pop(key) for key in find_records(doc)}
    for key, record in find_records(copy).items():
        with suppress(*DAMAGE):
            if tuple(old[key]["lengths"]) == tuple(record["lengths"]):
                record = {**record, "source": old[key]["source"]}
        # The mark is about the host's tokens, whose heads may stay as they are.
        user_data(doc)[key] = without_mark(record)


def _column(words: Words, attribute: int) -> LabelColumn:
    ids, indices = np.unique(words.attribute(attribute), return_inverse=True)
    strings = words.docs[0].vocab.strings
    return LabelColumn([strings[value] for value in ids.tolist()], indices)
