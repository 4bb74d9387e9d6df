"""The order file: JSON Lines, with a header and then what restores each sentence."""

import json
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from ...errors import InputError
from ...trees import Sentence, Word
from .documents import all_comments, restore_document

_NAME = "multipointer-order"
_VERSION = 1
HEADER = json.dumps({"format": _NAME, "version": _VERSION}) + "\n"
_REMEDY = "give --order the file that `multipointer reorder` wrote"


class Order(NamedTuple):
    sentence: Sentence
    """In its original order. The file keeps its words, spacing, id, comments and document."""
    positions: list[int]
    """Each word's place in the arrangement."""


def format_order(order: Order) -> str:
    sentence = order.sentence
    optional = {
        "id": sentence.id,
        "comments": all_comments(sentence),
        "no_space_after": [n for n, word in enumerate(sentence.words) if not word.space_after],
    }
    fields = {"words": [word.text for word in sentence.words], "positions": order.positions}
    known = {name: value for name, value in optional.items() if value}
    return json.dumps(fields | known, ensure_ascii=False) + "\n"


def read_orders(lines: Iterable[str], source: str) -> Iterator[Order]:
    numbered = ((number, line) for number, line in enumerate(lines, start=1) if line.strip())
    number, line = next(numbered, (1, ""))
    if not _is_header(line, source):
        raise InputError(f"this is no order file: {_REMEDY}", source, number)
    for number, line in numbered:
        # Files that were joined have further headers.
        if _NAME in line and _is_header(line, source):
            continue
        try:
            yield _parse(json.loads(line))
        except (ValueError, KeyError, TypeError, RecursionError):
            cause = f"expected a sentence's words, each with a position of its own: {_REMEDY}"
            raise InputError(cause, source, number) from None


def _is_header(line: str, source: str) -> bool:
    """Return whether the line is a header, and refuse one of a later format."""
    try:
        header = json.loads(line)
        name, version = header["format"], int(header["version"])
    except (ValueError, KeyError, TypeError, RecursionError, OverflowError):
        return False
    if name == _NAME and version > _VERSION:
        cause = (
            f"the order file has format {version}, and this release of spacy-multipointer reads "
            f"formats up to {_VERSION}: upgrade the package"
        )
        raise InputError(cause, source)
    return name == _NAME


def _parse(fields: Any) -> Order:
    texts, positions = _list_of(str, fields["words"]), _list_of(int, fields["positions"])
    if not texts or sorted(positions) != list(range(len(texts))):
        raise ValueError
    joined = set(_list_of(int, fields.get("no_space_after", [])))
    words = tuple(Word(text, space_after=n not in joined) for n, text in enumerate(texts))
    comments = tuple(_list_of(str, fields.get("comments", [])))
    name = fields.get("id")
    sentence = Sentence(words, id=name and str(name), comments=comments)
    return Order(restore_document(sentence), positions)


def _list_of(kind: type, values: Any) -> list[Any]:
    if not isinstance(values, list) or any(type(value) is not kind for value in values):
        raise TypeError
    return values
