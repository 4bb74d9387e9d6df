"""What is stored on a Doc: a plain, versioned record for each sentence.

A record is the value of a Span extension over the sentence's words. Beside what identifies those
words it holds *layers*, each a mapping from a column's name to a list with a value for each word:

- `dependencies`: `heads` (from 0 in the sentence, -1 at the root), `labels`, `confidences`
- `constituents`: `heads`, `labels`, `functions`, `head_functions`, `confidences`
- `unaries`: `labels`, `functions`, `confidences`

The last two are the columns of an `AugmentedTree`. Only `heads` and `labels` are required.
"""

import zlib
from collections.abc import Mapping, Sequence
from typing import Any

from spacy.tokens import Doc

from .words import Words

__all__ = ["FORMAT_VERSION", "read_layer", "write_layers"]

FORMAT_VERSION = 1
EXTENSION = "multipointer_data"

Columns = Mapping[str, Sequence[Any]]


def write_layers(words: Words, layers: Mapping[str, Columns]) -> None:
    """Store layers whose columns are lists over the whole batch. Other layers are kept."""
    earlier = {id(doc): _pop_records(doc) for doc in words.docs}
    texts, offsets = words.texts, words.offsets.tolist()
    for doc, start, end in words.sentences():
        key = ("._.", EXTENSION, offsets[start], offsets[end - 1] + len(texts[end - 1]))
        record = _identify(texts[start:end])
        old = earlier[id(doc)].get(key)
        if old is not None and _describes(old, record):
            record = dict(old)
        for name, columns in layers.items():
            record[name] = {column: values[start:end] for column, values in columns.items()}
        doc.user_data[key] = record


def read_layer(words: Words, layer: str) -> list[Columns | None]:
    """Each sentence's layer as stored; `None` where there is none over just these words."""
    texts, offsets = words.texts, words.offsets.tolist()
    found = []
    for doc, start, end in words.sentences():
        key = ("._.", EXTENSION, offsets[start], offsets[end - 1] + len(texts[end - 1]))
        record = doc.user_data.get(key)
        fits = record is not None and _describes(record, _identify(texts[start:end]))
        found.append(record.get(layer) if fits else None)
    return found


def _pop_records(doc: Doc) -> dict[Any, Any]:
    keys = [key for key in doc.user_data if isinstance(key, tuple) and key[1:2] == (EXTENSION,)]
    return {key: doc.user_data.pop(key) for key in keys}


def _identify(texts: Sequence[str]) -> dict[str, Any]:
    """White space is left out, so that merging and splitting tokens keeps the checksum."""
    joined = "".join(texts)
    if len(joined.split()) > 1 or joined != joined.strip():
        texts = ["".join(text.split()) for text in texts]
        joined = "".join(texts)
    checksum = zlib.crc32(joined.encode("utf8", "surrogatepass"))
    return {"version": FORMAT_VERSION, "checksum": checksum, "lengths": list(map(len, texts))}


def _describes(record: Mapping[str, Any], identity: Mapping[str, Any]) -> bool:
    return (
        record["version"] == identity["version"]
        and record["checksum"] == identity["checksum"]
        and list(record["lengths"]) == identity["lengths"]
    )
