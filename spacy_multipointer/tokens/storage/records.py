# cython: boundscheck=True
"""What is stored on a Doc: a plain, versioned record for each sentence.

A record is the value of a Span extension over the sentence's words. Beside what identifies those
words it holds *layers*. Those that components write map a column's name to a value for each word:

- `dependencies`: `heads` (from 0 in the sentence, -1 at the root), `labels`, `confidences`
- `constituents`: `heads`, `labels`, `functions`, `head_functions`, `confidences`
- `unaries`: `labels`, `functions`, `confidences`
- `order`: `positions`

`constituents` and `unaries` are the columns of an `AugmentedTree`. Confidences and functions are
optional. A stored record is replaced, never changed: copies of a Doc and readers' caches share it.
"""

import zlib
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from typing import Any
from weakref import WeakKeyDictionary

import cython
import numpy as np

from ...decoding.arrays import Ints
from ...errors import MultipointerError
from ...trees import ROOT_LABEL
from ...trees.transforms.retokenize import without_space
from ..words import Words
from .keys import Key, find_records, record_key, user_data
from .layers import (
    ABOUT_TREE,
    TREE_NOTES,
    Record,
    check_layers,
    repair_layers,
    word_lengths,
)

FORMAT_VERSION = 1
# A layer without columns, which says that the tokens' heads and labels were set by this package.
OWN_HEADS = "own_heads"
# This stands for a head that is not known, since -1 is the root.
UNKNOWN = -2
# What reading a damaged record can raise.
DAMAGE = (AttributeError, IndexError, KeyError, TypeError, ValueError)

Columns = Mapping[str, Sequence[Any]]

# Training reads several layers of the same words.
_IDENTITIES: "WeakKeyDictionary[Words, list[Any]]" = WeakKeyDictionary()


def write_layers(
    words: Words,
    layers: Mapping[str, Columns],
    by_sentence: Mapping[str, Sequence[Any]] | None = None,
) -> None:
    """Store layers whose columns are lists over the whole batch. Other layers are kept.

    `by_sentence` has further keys of the records, with a value or `None` for each sentence.
    """
    earlier = {id(doc): find_records(doc) for doc in words.docs if doc.user_data}
    for doc in words.docs if earlier else ():
        for key in earlier.get(id(doc), ()):
            user_data(doc).pop(key, None)
    stale = ABOUT_TREE if "constituents" in layers else (TREE_NOTES,) * ("unaries" in layers)
    others = list((by_sentence or {}).items())
    # Tuples of numbers and strings soon drop out of the garbage collector's rounds.
    tuples = [(name, [(c, tuple(v)) for c, v in layer.items()]) for name, layer in layers.items()]
    start: cython.Py_ssize_t
    end: cython.Py_ssize_t
    values: tuple[Any, ...]
    for number, (doc, key, start, end, record) in enumerate(_identities(words)):
        if earlier and (old := earlier.get(id(doc), {}).get(key)) is not None:
            # Parsing again is the remedy for a damaged record.
            with suppress(*DAMAGE):
                check_layers(old)
                record = _carry_over(old, record, words.texts[start:end])
            for name in stale:
                record.pop(name, None)
        for name, columns in tuples:
            record[name] = layer = {}
            for column, values in columns:
                layer[column] = values[start:end]
        for name, each in others:
            if each[number] is not None:
                record[name] = each[number]
        doc.user_data[key] = record


def read_layer(words: Words, layer: str) -> list[Columns | None]:
    """Return each sentence's layer, repaired after merges and splits, or `None` if it has none."""
    records_of = words.records_of or user_data
    layers = []
    if words not in _IDENTITIES:
        _IDENTITIES[words] = _identities(words)
    for doc, key, start, end, identity in _IDENTITIES[words]:
        try:
            record = _carry_over(records_of(doc).get(key), identity, words.texts[start:end])
            check_layers(record, [layer])
        except DAMAGE as error:
            raise damage_error(key, error) from error
        layers.append(record.get(layer))
    return layers


def damage_error(key: Key, error: Exception) -> MultipointerError:
    """Return the error that users see for a record that cannot be read."""
    cause = error if isinstance(error, MultipointerError) else f"{type(error).__name__}: {error}"
    return MultipointerError(
        f"the trees stored for characters {key[2]} to {key[3]} of this Doc are damaged ({cause}): "
        "parse the Doc again"
    )


def read_columns(
    words: Words,
    layer: str,
    defaults: Mapping[str, Any],
    unwritten: Mapping[str, Columns] | None = None,
) -> dict[str, list[Any]]:
    """Return a layer's columns over all the words, with `None` in sentences without the layer.

    `defaults` names the columns, and fills those that the layer lacks. An `unwritten` layer takes
    the place of the stored one.
    """
    pieces: list[tuple[Columns | None, int]]
    if unwritten and layer in unwritten:
        pieces = [(unwritten[layer], len(words))]
    else:
        pieces = list(zip(read_layer(words, layer), np.diff(words.bounds).tolist(), strict=True))
    columns: dict[str, list[Any]] = {name: [] for name in defaults}
    for stored, length in pieces:
        for name, default in defaults.items():
            columns[name] += (
                [None] * length if stored is None else stored.get(name) or [default] * length
            )
    return columns


def read_arcs(
    words: Words, unwritten: Mapping[str, Columns] | None = None
) -> tuple[Ints, list[Any]]:
    """Return the constituents' heads, counted over the batch or `UNKNOWN`, and their labels."""
    defaults = {"heads": UNKNOWN, "labels": ROOT_LABEL}
    columns = read_columns(words, "constituents", defaults, unwritten)
    heads = np.array([UNKNOWN if head is None else head for head in columns["heads"]], np.int64)
    return np.where(heads < 0, heads, heads + words.sentence_firsts), columns["labels"]


def identify(texts: Sequence[str]) -> dict[str, Any]:
    """Return a record for these words that has no layers yet."""
    lengths = tuple(word_lengths(texts))
    return {"version": FORMAT_VERSION, "checksum": checksum(texts), "lengths": lengths}


def checksum(texts: Iterable[str]) -> int:
    """Return a checksum without the white space, so that merging and splitting tokens keeps it."""
    return zlib.crc32(without_space("".join(texts)).encode("utf8", "surrogatepass"))


def _identities(words: Words) -> list[tuple[Any, Key, int, int, dict[str, Any]]]:
    """Return each sentence's Doc, key, first word, end, and a new record without layers."""
    texts: list[str] = words.texts
    offsets: cython.longlong[:] = words.offsets
    found = []
    start: cython.Py_ssize_t
    end: cython.Py_ssize_t
    for doc, start, end in words.sentences():
        key = record_key(int(offsets[start]), int(offsets[end - 1]) + len(texts[end - 1]))
        found.append((doc, key, start, end, identify(texts[start:end])))
    return found


def _carry_over(old: Record | None, identity: Record, texts: Sequence[str]) -> dict[str, Any]:
    """Return a new record for these words, with the old one's layers if it is about them."""
    record = dict(identity)
    if old is None or (old["version"], old["checksum"]) != (FORMAT_VERSION, record["checksum"]):
        return record
    if tuple(old["lengths"]) == record["lengths"]:
        return dict(old)
    check_layers(old)
    kept: dict[str, Any] = {OWN_HEADS: {}} if OWN_HEADS in old else {}
    return record | kept | repair_layers(old, texts)
