"""Matches as records and as the rows of a table."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from ..trees import Document, Sentence
from .fields import NodeFields
from .pattern import Matches

_VARIABLES = ("length", "tag", "head", "head_lemma", "gap_length", "confidence")
_RECORDED = ("label", "function", "text", "positions", *_VARIABLES)
_FIRST_COLUMNS = ("source", "sentence", "id", "label", "function", "text", "context")
_CAPTURE_COLUMNS = ("label", "function", *_VARIABLES)


class Hit(NamedTuple):
    """A sentence, where it stands, and the matches in it."""

    source: str
    number: int
    """Counted from 1 in its source."""
    sentence: Sentence
    document: Document
    matches: Matches | None = None


def in_brackets(pieces: Sequence[str]) -> str:
    return "".join(f"[{piece}]" if n % 2 else piece for n, piece in enumerate(pieces))


def document_columns(document: Document, taken: Iterable[str]) -> dict[str, str]:
    """Return a document's id and metadata. A name that is `taken` gets `document.` before it."""
    taken = {"document", "document_key", "key", *taken}
    pairs = ((f"document.{k}" if k in taken else k, value) for k, value in document.metadata)
    return {"document": document.id, **dict(pairs)}


def match_records(hits: Iterable[Hit]) -> Iterator[dict[str, Any]]:
    """Yield a record for each match, with a nested one for each capture."""
    for hit in hits:
        if not hit.matches:
            continue
        fields = NodeFields(hit.matches.index)
        document = document_columns(hit.document, (*_FIRST_COLUMNS, *_RECORDED, "captures"))
        for node, captures in hit.matches:
            yield {
                "source": hit.source,
                "sentence": hit.number,
                "id": hit.sentence.id,
                **_describe(fields, node),
                "context": in_brackets(fields.texts.around(node)),
                "captures": {name: _describe(fields, other) for name, other in captures.items()},
                **document,
            }


def match_columns(names: Sequence[str]) -> list[str]:
    """Return the columns that a table of matches has before `document`, for these captures."""
    texts = [f"capture_{name}" for name in names]
    others = [f"{text}.{field}" for text in texts for field in _CAPTURE_COLUMNS]
    return [*_FIRST_COLUMNS, *texts, *_VARIABLES, *others]


def match_rows(hits: Iterable[Hit]) -> Iterator[dict[str, Any]]:
    """Yield the records flat, with the keys of `match_columns`."""
    for row in match_records(hits):
        del row["positions"]
        for name, node in row.pop("captures").items():
            row[f"capture_{name}"] = node["text"]
            row |= {f"capture_{name}.{field}": node[field] for field in _CAPTURE_COLUMNS}
        yield row


def _describe(fields: NodeFields, node: int) -> dict[str, Any]:
    return {field: fields.get(field, node) for field in _RECORDED}
