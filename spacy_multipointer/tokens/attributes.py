"""Writing spaCy's own token attributes from arrays over a batch's words."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from spacy.attrs import DEP, HEAD, IS_SPACE, LEMMA, MORPH, ORTH, POS, SENT_START, TAG
from spacy.strings import get_string_id
from spacy.tokens import Doc

from ..decoding.arrays import Flags, Ints
from ..decoding.numbering import number_ids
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
    values = {key: _label_values(words, key, *column) for key, column in columns.items()}
    if LEMMA in values and len(words) < words.doc_rows[-1]:
        orths, is_space = token_table(words.docs, [ORTH, IS_SPACE]).T
        values[LEMMA] = np.where(is_space, orths, values[LEMMA])
    if (table := token_table(words.docs, _TAGGING)).any():
        old = dict(zip(_TAGGING, table.T, strict=True))
        if words.tags_are_given:
            _keep_given(values, old)
        else:
            _keep_old(words, values, old, overwrite)
    table, attributes = np.array(list(values.values())).T, list(values)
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
    n_rows = int(words.doc_rows[-1])
    rows = np.arange(n_rows)
    is_start = words.token_starts == 1
    targets = _space_heads(words, is_start) if len(words) < n_rows else np.empty_like(rows)
    targets[words.rows] = np.where(heads < 0, words.rows, words.rows[words.sentence_firsts + heads])

    table = np.empty((n_rows, 2), np.uint64)
    table[:, 0] = (targets - rows).view(np.uint64)
    table[:, 1] = _label_values(words, DEP, *labels)
    starts = np.where(is_start, 1, -1).view(np.uint64)
    written = []
    table[targets == rows, 1] = _ROOT_ID
    for vocab in words.vocabs:
        vocab.strings.add(ROOT_LABEL)
    for doc, doc_rows in words.doc_slices():
        if choices.get(doc, not len(doc) or overwrite or not doc.has_annotation(DEP)):
            written.append(doc)
            set_columns(doc, [HEAD, DEP], table[doc_rows])
            # spaCy derives boundaries from subtree edges, which crossing arcs can mislead.
            set_columns(doc, [SENT_START], starts[doc_rows])
    for vocab in {id(doc.vocab): doc.vocab for doc in written if len(doc)}.values():
        enable_noun_chunks(vocab)
    for doc in written:
        doc.noun_chunks_iterator = doc.vocab.get_noun_chunks  # type: ignore[attr-defined]
    return written


def set_columns(doc: Doc, attributes: Sequence[int], values: NDArray[np.uint64]) -> None:
    """Call `Doc.from_array`, whose type annotation does not allow the arrays that it needs."""
    doc.from_array(list(attributes), values)  # type: ignore[arg-type]


def _space_heads(words: Words, is_start: Flags) -> Ints:
    """Return, for each row, the row that it would attach to if it were white space."""
    word_rows = np.zeros(len(is_start), np.int64)
    word_rows[words.rows] = words.rows
    sentence_numbers = is_start.cumsum() - 1
    # The anchor of leading white space is the first word, or the first token if there is no word.
    anchors = is_start.nonzero()[0]
    first_words = words.rows[words.bounds[:-1]]
    anchors[sentence_numbers[first_words]] = first_words
    return np.maximum(np.maximum.accumulate(word_rows), anchors[sentence_numbers])


def _label_values(
    words: Words, attribute: int, labels: Sequence[str], guesses: Ints
) -> NDArray[np.uint64]:
    """Return each row's label as a string id that its Doc's vocabulary knows."""
    used, indices = number_ids(guesses.view(np.uint64))
    names = [labels[number] for number in used]
    if attribute not in (LEMMA, MORPH):
        explain_tags(names)
    names.append(_SPACE_LABELS[attribute])
    for vocab in words.vocabs:
        # A bundle outlives a memory zone, so its string must too.
        add = vocab.morphology.add if attribute == MORPH else vocab.strings.add
        ids = np.fromiter([add(name) if name else 0 for name in names], np.uint64, len(names))
    if len(words) == words.doc_rows[-1]:
        return ids[indices]
    values = np.full(words.doc_rows[-1], ids[-1])
    values[words.rows] = ids[indices]
    return values
