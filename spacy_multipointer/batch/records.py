"""JSON Lines: records with a text, or sentences in this package's own `jsonl` format."""

import json
import re
from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from typing import Any, NamedTuple

from ..errors import InputError
from ..treebanks import InputFile
from ..treebanks.formats import jsonl, uncompressed_name
from ..treebanks.formats.common import one_line
from ..treebanks.formats.documents import all_comments
from ..trees import Document, Sentence
from .paragraphs import cut_text
from .passages import Item, Passage, Rejection, bare_passage

_SUFFIXES = (".jsonl", ".ndjson", ".json")
_FIRST_KEY = re.compile(r'\s*(?:\[\s*)?\{\s*"[^"\n]*"\s*:')
_ARRAY = re.compile(r"\[\s*(?:\{|$)")
_SURROGATE = re.compile("[\ud800-\udfff]")


class Fields(NamedTuple):
    """The names of a record's fields."""

    text: str = "text"
    id: str = "id"
    keep: tuple[str, ...] = ()
    """The fields that are kept as each document's metadata."""


def looks_like_records(file: InputFile) -> bool:
    has_suffix = uncompressed_name(file.name).suffix.lower() in _SUFFIXES
    return has_suffix or bool(_FIRST_KEY.match("".join(file.head)))


def read_records(
    lines: Iterable[str],
    fields: Fields,
    source: str,
    prefix: str,
    to_passage: Callable[[Sentence, str, str], Passage] = bare_passage,
) -> Iterator[Item]:
    """Yield each record's passages. A record without an id gets its number, after `prefix`.

    `to_passage` decides what is kept of a line that is a sentence in the format `jsonl`.
    """
    filled = ((n, line.strip()) for n, line in enumerate(lines, start=1) if line.strip())
    for number, (line_number, line) in enumerate(filled, start=1):
        if number == 1 and _ARRAY.match(line):
            cause = "this is a JSON array: make it JSON Lines, for example with jq -c '.[]'"
            raise InputError(cause, line=line_number)
        id = None
        try:
            record = _load(line)
            id = _get_id(record, fields.id)
            if not _is_sentence(record):
                text = _get_text(record, fields.text)
                kept = tuple((name, jsonl.as_string(record.get(name))) for name in fields.keep)
                document = Document(id or f"{prefix}{number}", kept)
                yield from record_passages(text, document, source, line_number)
            elif isinstance(sentence := next(jsonl.read([line])), InputError):
                raise sentence
            else:
                passage = to_passage(sentence, f"{prefix}{number}", source)
                _check_text(passage.text, passage.id, *all_comments(sentence), *passage.tags)
                yield passage
        except InputError as error:
            yield Rejection(error.cause, source, line_number, id, line, is_record=True)


def record_passages(
    text: str, document: Document, source: str, line: int | None = None
) -> Iterator[Passage]:
    """Yield a record's text as one passage, or as several if it is very long."""
    _check_text(text, document.id, *chain(*document.metadata))
    for part, piece in enumerate(cut_text([text]), start=1):
        yield Passage(
            piece, document.id, source, line, part=part, is_record=True, document=document
        )


def _check_text(text: str, *notes: str) -> None:
    if _SURROGATE.search("".join([text, *notes])):
        raise InputError("the record has half of a surrogate pair, which is no character")
    if not text.strip():
        raise InputError("the text is empty")


def _load(line: str) -> dict[str, Any]:
    if _SURROGATE.search(line):
        raise InputError("the line is not valid UTF-8: name its encoding with --encoding")
    try:
        record = json.loads(line, strict=False)
    except (ValueError, RecursionError) as error:
        cause = getattr(error, "msg", "it is nested too deeply or has too long a number")
        raise InputError(f"the line is not one whole JSON object: {cause}") from None
    if not isinstance(record, dict):
        raise InputError("the line is not a JSON object: JSON Lines has one record a line")
    return record


def _is_sentence(record: dict[str, Any]) -> bool:
    words = record.get("words")
    return isinstance(words, list) and any(isinstance(w, dict) and "text" in w for w in words[:1])


def _get_id(record: dict[str, Any], field: str) -> str | None:
    if isinstance(id := record.get(field), dict | list):
        raise InputError(f'"{field}" must be a string or a number')
    return None if id is None else one_line(str(id))


def _get_text(record: dict[str, Any], field: str) -> str:
    if field not in record:
        raise InputError(f'the record has no "{field}": name the field with --text-field')
    if not isinstance(text := record[field], str):
        raise InputError(f'"{field}" must be a string')
    return text
