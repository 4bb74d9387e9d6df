"""A sentence's document, in the formats that can hold it only as comments."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from ...errors import InputError
from ...trees import Document, Sentence
from .common import escape_comment, unescape_characters

_NEWDOC = re.compile(r"newdoc(?: id\s*=\s*(.*?))?\s*")
_DOCUMENT = re.compile(r"document = (.+)")
_METADATUM = re.compile(r"document::([^=]*) = ?(.*)")


def all_comments(sentence: Sentence) -> tuple[str, ...]:
    """Return the sentence's comments, followed by those that name its document."""
    if (document := sentence.document) is None:
        return sentence.comments
    name = f"document = {escape_comment(document.id)}"
    return (*sentence.comments, *_metadata_comments(document), name)


def with_newdoc(comments: Sequence[str], document: Document | None) -> list[str]:
    """Return the CoNLL-U comments of a sentence at which the document changes."""
    place = next((n for n, comment in enumerate(comments) if _NEWDOC.fullmatch(comment)), None)
    if place is None:
        place = 0
        comments = [
            f"newdoc id = {escape_comment(document.id)}" if document else "newdoc",
            *comments,
        ]
    metadata = _metadata_comments(document) if document else []
    return [*comments[: place + 1], *metadata, *comments[place + 1 :]]


def _metadata_comments(document: Document) -> list[str]:
    return [
        f"document::{escape_comment(name).replace('=', '#x3D#')} = {escape_comment(value)}"
        for name, value in document.metadata
    ]


def restore_document(sentence: Sentence) -> Sentence:
    """Undo `all_comments`."""
    if not (sentence.comments and (match := _DOCUMENT.fullmatch(sentence.comments[-1]))):
        return sentence
    return _with_metadata(sentence, match[1], sentence.comments[:-1])


def follow_newdocs(results: Iterable[Sentence | InputError]) -> Iterator[Sentence | InputError]:
    """Give each sentence the document that the latest `newdoc` comment has started."""
    document = None
    for number, result in enumerate(results, start=1):
        if isinstance(result, Sentence) and result.document is None:
            if match := next(filter(None, map(_NEWDOC.fullmatch, result.comments)), None):
                id = match[1] or result.id or str(number)
                result = _with_metadata(result, id, result.comments)
                document = result.document
            elif document is not None:
                result = replace(result, document=document)
        elif isinstance(result, Sentence):
            document = None
        yield result


def _with_metadata(sentence: Sentence, id: str, comments: Sequence[str]) -> Sentence:
    matches = filter(None, map(_METADATUM.fullmatch, comments))
    metadata = tuple((unescape_characters(m[1]), unescape_characters(m[2])) for m in matches)
    others = tuple(comment for comment in comments if not _METADATUM.fullmatch(comment))
    return replace(sentence, comments=others, document=Document(unescape_characters(id), metadata))
