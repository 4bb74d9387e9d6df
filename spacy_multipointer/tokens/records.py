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
from typing import Any

from spacy.tokens import Doc

from ..trees.transforms.retokenize import without_space
from .extensions import EXTENSION
from .layers import TREE_NOTES, Record, repair_layers
from .words import Words

__all__ = [
    "DAMAGE",
    "FORMAT_VERSION",
    "OWN_HEADS",
    "Key",
    "checksum",
    "find_records",
    "identify",
    "read_layer",
    "record_key",
    "user_data",
    "write_layers",
]

FORMAT_VERSION = 1
# A layer without columns, which says that the tokens' heads and labels were set by this package.
OWN_HEADS = "own_heads"
# What reading a damaged record can raise.
DAMAGE = (AttributeError, IndexError, KeyError, TypeError, ValueError)

Columns = Mapping[str, Sequence[Any]]
Key = tuple[str, str, int, int]


def write_layers(words: Words, layers: Mapping[str, Columns]) -> None:
    """Store layers whose columns are lists over the whole batch. Other layers are kept."""
    earlier = {id(doc): find_records(doc) for doc in words.docs}
    for doc in words.docs:
        for key in earlier[id(doc)]:
            user_data(doc).pop(key, None)
    changes_tree = "constituents" in layers or "unaries" in layers
    # Tuples of numbers and strings soon drop out of the garbage collector's rounds.
    tuples = [(name, [(c, tuple(v)) for c, v in layer.items()]) for name, layer in layers.items()]
    for doc, key, part, identity in _identities(words):
        try:
            record = _carry_over(earlier[id(doc)].get(key), identity, words.texts[part])
        except DAMAGE:
            # Parsing again is the remedy for a damaged record.
            record = dict(identity)
        if changes_tree:
            record.pop(TREE_NOTES, None)
        for name, columns in tuples:
            record[name] = {column: values[part] for column, values in columns}
        user_data(doc)[key] = record


def read_layer(words: Words, layer: str) -> list[Columns | None]:
    """Each sentence's layer, repaired after merges and splits; `None` where it has none."""
    return [
        _carry_over(user_data(doc).get(key), identity, words.texts[part]).get(layer)
        for doc, key, part, identity in _identities(words)
    ]


def record_key(start_char: int, end_char: int) -> Key:
    """Where spaCy keeps the extension's value for a Span."""
    return ("._.", EXTENSION, start_char, end_char)


def user_data(doc: Doc) -> dict[Any, Any]:
    """spaCy annotates the keys as strings, but those of extensions are tuples."""
    return doc.user_data


def find_records(doc: Doc) -> dict[Key, Record]:
    """All records in the Doc's user data, also those of words that it does not have."""
    return {
        key: record
        for key, record in user_data(doc).copy().items()
        if isinstance(key, tuple) and key[:2] == ("._.", EXTENSION) and record is not None
    }


def identify(texts: Sequence[str]) -> dict[str, Any]:
    """A record without layers."""
    joined = "".join(texts)
    if joined.split() != [joined]:
        texts = list(map(without_space, texts))
    lengths = list(map(len, texts))
    return {"version": FORMAT_VERSION, "checksum": checksum(texts), "lengths": lengths}


def checksum(texts: Iterable[str]) -> int:
    """White space is left out, so that merging and splitting tokens keeps the checksum."""
    return zlib.crc32(without_space("".join(texts)).encode("utf8", "surrogatepass"))


def _identities(words: Words) -> list[tuple[Doc, Key, slice, Record]]:
    """Each sentence's Doc, key, words and record without layers."""
    if words.identities is None:
        texts, offsets = words.texts, words.offsets.tolist()
        words.identities = [
            (
                doc,
                record_key(offsets[start], offsets[end - 1] + len(texts[end - 1])),
                slice(start, end),
                identify(texts[start:end]),
            )
            for doc, start, end in words.sentences()
        ]
    return words.identities


def _carry_over(old: Record | None, identity: Record, texts: Sequence[str]) -> dict[str, Any]:
    """A new record for these words, with the old one's layers if it is about them."""
    record = dict(identity)
    if old is None or (old["version"], old["checksum"]) != (FORMAT_VERSION, record["checksum"]):
        return record
    if list(old["lengths"]) == record["lengths"]:
        return dict(old)
    kept: dict[str, Any] = {OWN_HEADS: {}} if OWN_HEADS in old else {}
    return record | kept | repair_layers(old, texts)
