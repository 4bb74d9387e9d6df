"""The order file: JSON Lines, with a header and then what restores each sentence."""

import json
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from ...errors import InputError
from ...trees import Sentence, Word

_NAME = "multipointer-order"
_VERSION = 1
HEADER = json.dumps({"format": _NAME, "version": _VERSION}) + "\n"
_REMEDY = "give --order the file that `multipointer reorder` wrote"


class Order(NamedTuple):
    sentence: Sentence
    """In its original order. The file keeps its words, spacing, id and comments."""
    positions: list[int]
    """Each word's place in the arrangement."""


def format_order(order: Order) -> str:
    sentence = order.sentence
    optional = {
        "id": sentence.id,
        "comments": sentence.comments,
        "no_space_after": [n for n, word in enumerate(sentence.words) if not word.space_after],
    }
    fields = {"words": [word.text for word in sentence.words], "positions": order.positions}
    known = {name: value for name, value in optional.items() if value}
    return json.dumps(fields | known, ensure_ascii=False) + "\n"


def read_orders(lines: Iterable[str], source: str) -> Iterator[Order]:
    numbered = ((number, line) for number, line in enumerate(lines, start=1) if line.strip())
    number, line = next(numbered, (1, ""))
    version = _header_version(line)
    if version is None:
        raise InputError(f"this is no order file: {_REMEDY}", source, number)
    for number, line in _under_headers(numbered, version, source):
        try:
            yield _parse(json.loads(line))
        except (ValueError, KeyError, TypeError, RecursionError):
            cause = f"expected a sentence's words, each with a position of its own: {_REMEDY}"
            raise InputError(cause, source, number) from None


def _under_headers(
    numbered: Iterable[tuple[int, str]], version: int, source: str
) -> Iterator[tuple[int, str]]:
    """Files that were joined have further headers."""
    _check_version(version, source)
    for number, line in numbered:
        if _NAME in line and (later := _header_version(line)) is not None:
            _check_version(later, source)
        else:
            yield number, line


def _check_version(version: int, source: str) -> None:
    if version > _VERSION:
        cause = (
            f"the order file has format {version}, and this release of spacy-multipointer reads "
            f"formats up to {_VERSION}: upgrade the package"
        )
        raise InputError(cause, source)


def _header_version(line: str) -> int | None:
    try:
        header = json.loads(line)
        return int(header["version"]) if header["format"] == _NAME else None
    except (ValueError, KeyError, TypeError, RecursionError, OverflowError):
        return None


def _parse(fields: Any) -> Order:
    texts, positions = _list_of(str, fields["words"]), _list_of(int, fields["positions"])
    if not texts or sorted(positions) != list(range(len(texts))):
        raise ValueError
    joined = set(_list_of(int, fields.get("no_space_after", [])))
    words = tuple(Word(text, space_after=n not in joined) for n, text in enumerate(texts))
    comments = tuple(_list_of(str, fields.get("comments", [])))
    name = fields.get("id")
    return Order(Sentence(words, id=name and str(name), comments=comments), positions)


def _list_of(kind: type, values: Any) -> list[Any]:
    if not isinstance(values, list) or any(type(value) is not kind for value in values):
        raise TypeError
    return values
