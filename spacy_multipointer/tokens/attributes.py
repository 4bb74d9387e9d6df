# cython: boundscheck=True
"""Writing spaCy's own token attributes from arrays over a batch's words."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import cython
import numpy as np
from numpy.typing import NDArray
from spacy.attrs import DEP, HEAD, IS_SPACE, LEMMA, MORPH, ORTH, POS, SENT_START, TAG
from spacy.strings import get_string_id
from spacy.tokens import Doc

from ..decoding.arrays import Flags, Ints
from ..trees import ROOT_LABEL
from .glossary import explain_tags
from .noun_chunks import enable_noun_chunks
from .words import Words, token_table

# What spaCy's own parser calls an arc that it knows nothing about.
UNSPECIFIED = "dep"
# How a token holds an empty bundle of features, as opposed to an unset one.
NO_FEATURES = "_"
_ROOT_ID = get_string_id(ROOT_LABEL)
# What spaCy's own pipelines give white space. Its lemma is its text, which no one label can be.
_SPACE_LABELS = {TAG: "_SP", POS: "SPACE", MORPH: NO_FEATURES, LEMMA: "", DEP: UNSPECIFIED}
_TAGGING = [TAG, POS, LEMMA, MORPH]

_Columns = dict[int, NDArray[np.uint64]]


class LabelColumn(NamedTuple):
    """One attribute of a batch's words: each has `labels[index]`."""

    labels: Sequence[str]
    indices: Ints


def write_tagging(words: Words, columns: Mapping[int, LabelColumn], *, overwrite: bool) -> None:
    """Write any of `TAG`, `POS`, `LEMMA` and `MORPH`.

    Without `overwrite`, tags go to the Docs that have none, so that tag sets do not mix, and lemmas
    and features to the tokens that have none. With it, a token whose tag changes loses its old
    features even if there are no new ones. Where the tags are given, all that a token has stays.
    """
    if not columns or not words.doc_rows[-1]:
        return
    attributes, table = list(columns), np.empty((len(columns), words.doc_rows[-1]), np.uint64)
    for number, key in enumerate(attributes):
        _write_ids(words, key, columns[key], table[number])
    if LEMMA in columns and len(words) < words.doc_rows[-1]:
        orths, is_space = token_table(words.docs, [ORTH, IS_SPACE]).T
        np.copyto(table[attributes.index(LEMMA)], orths, where=is_space != 0)
    if (present := token_table(words.docs, _TAGGING)).any():
        values = dict(zip(attributes, table, strict=True))
        old = dict(zip(_TAGGING, present.T, strict=True))
        if words.tags_are_given:
            _keep_given(values, old)
        else:
            _keep_old(words, values, old, overwrite)
        attributes, table = list(values), np.array(list(values.values()))
    table = table.T
    for doc, rows in words.doc_slices():
        set_columns(doc, attributes, table[rows])


def _keep_given(values: _Columns, old: _Columns) -> None:
    """Put into `values` all the tokens' `old` ones, and drop the features of overruled tags."""
    for key in values.keys() & {TAG, POS} if MORPH in values else ():
        values[MORPH][(old[key] != 0) & (old[key] != values[key])] = 0
    for key, column in values.items():
        values[key] = np.where(old[key], old[key], column)


def _keep_old(words: Words, values: _Columns, old: _Columns, overwrite: bool) -> None:
    """Put into `values` what must stay of the tokens' `old` ones."""
    if LEMMA in values:
        values[LEMMA] = np.where(values[LEMMA], values[LEMMA], old[LEMMA])
    if not overwrite:
        for key, column in values.items():
            if old[key].any():
                is_kept = old[key] if key in (LEMMA, MORPH) else _in_doc(words, old[key] != 0)
                values[key] = np.where(is_kept, old[key], column)
    elif MORPH not in values and old[MORPH].any():
        values[MORPH] = old[MORPH].copy()
        for key in values.keys() & {TAG, POS}:
            values[MORPH][(old[key] != 0) & (old[key] != values[key])] = 0


def _in_doc(words: Words, flags: Flags) -> Flags:
    """Return, for each row, whether any row of its Doc is flagged."""
    counts = np.append(0, flags.cumsum())[words.doc_rows]
    return (np.diff(counts) > 0).repeat(np.diff(words.doc_rows))


def write_heads(
    words: Words,
    heads: Ints,
    labels: LabelColumn,
    *,
    overwrite: bool,
    choices: Mapping[Doc, bool] = {},
) -> list[Doc]:
    """Set heads and labels in the Docs that have none yet, or all, and return those Docs.

    For a Doc in `choices`, its value decides instead.
    `heads` count from 0 in each sentence, which has one root, -1. White space attaches to the word
    before it in its sentence, or else to the word after it. The sentence boundaries stay.
    """
    if not words.docs:
        return []
    table = np.empty((words.doc_rows[-1], 3), np.uint64)
    _write_ids(words, DEP, labels, table[:, 1])
    _write_arcs(words, heads, table)
    written = []
    for vocab in words.vocabs:
        vocab.strings.add(ROOT_LABEL)
    for doc, doc_rows in words.doc_slices():
        if choices.get(doc, not len(doc) or overwrite or not doc.has_annotation(DEP)):
            written.append(doc)
            set_columns(doc, [HEAD, DEP], table[doc_rows, :2])
            # spaCy derives boundaries from subtree edges, which crossing arcs can mislead.
            set_columns(doc, [SENT_START], table[doc_rows, 2])
    for vocab in {id(doc.vocab): doc.vocab for doc in written if len(doc)}.values():
        enable_noun_chunks(vocab)
    for doc in written:
        doc.noun_chunks_iterator = doc.vocab.get_noun_chunks  # type: ignore[attr-defined]
    return written


def set_columns(doc: Doc, attributes: Sequence[int], values: NDArray[np.uint64]) -> None:
    """Call `Doc.from_array`, whose type annotation does not allow the arrays that it needs."""
    doc.from_array(list(attributes), values)  # type: ignore[arg-type]


@cython.cfunc
def _write_arcs(words: Any, heads: cython.longlong[:], table: Any) -> cython.void:
    """Fill in each row's distance to its head, the label of each root, and the sentence starts."""
    signed: cython.longlong[:, ::1] = table.view(np.int64)
    token_starts: cython.longlong[:] = words.token_starts
    rows: cython.longlong[::1] = words.rows
    firsts: cython.longlong[::1] = words.sentence_firsts
    word: cython.Py_ssize_t = 0
    # White space attaches to this row.
    anchor: cython.longlong = 0
    for row in range(signed.shape[0]):
        signed[row, 2] = 1 if token_starts[row] == 1 else -1
        if token_starts[row] == 1:
            # That is the sentence's first word, or its first token if it has no word.
            next_word = rows[word] if word < rows.shape[0] else row
            anchor = row
            while anchor < next_word and token_starts[anchor + 1] != 1:
                anchor += 1
            anchor = anchor if anchor == next_word else row
        head = anchor
        if word < rows.shape[0] and rows[word] == row:
            anchor, head = row, row if heads[word] < 0 else rows[firsts[word] + heads[word]]
            word += 1
        signed[row, 0] = head - row
        if head == row:
            table[row, 1] = _ROOT_ID


@cython.cfunc
def _write_ids(words: Any, attribute: int, column: Any, values: cython.ulonglong[:]) -> cython.void:
    """Write each row's label as a string id that its Doc's vocabulary knows."""
    labels: list[str] = list(column.labels)
    indices: cython.longlong[:] = column.indices
    rows: cython.longlong[::1] = words.rows
    ids: cython.ulonglong[::1] = np.zeros(len(labels), np.uint64)
    # A bundle outlives a memory zone, so its string must too.
    stores = [own.morphology if attribute == MORPH else own.strings for own in words.vocabs]
    if rows.shape[0] < values.shape[0]:
        values[:] = _add(stores, _SPACE_LABELS[attribute])
    used = []
    for word in range(rows.shape[0]):
        index = indices[word]
        if not ids[index]:
            ids[index] = _add(stores, labels[index])
            used.append(labels[index])
        values[rows[word]] = ids[index]
    if attribute not in (LEMMA, MORPH):
        explain_tags(used)


@cython.cfunc
def _add(stores: list[Any], label: str) -> cython.ulonglong:
    found = 0
    for store in stores if label else ():
        found = store.add(label)
    return found
