"""Where a Doc's user data holds the records."""

from collections.abc import Mapping
from typing import Any

from spacy.tokens import Doc

EXTENSION = "multipointer_data"

Key = tuple[str, str, int, int]


def record_key(start_char: int, end_char: int) -> Key:
    """Where spaCy keeps the extension's value for a Span."""
    return ("._.", EXTENSION, start_char, end_char)


def user_data(doc: Doc) -> dict[Any, Any]:
    """spaCy annotates the keys as strings, but those of extensions are tuples."""
    return doc.user_data


def find_records(doc: Doc) -> dict[Key, Mapping[str, Any]]:
    """All records in the Doc's user data, also those of words that it does not have."""
    return {
        key: record
        for key, record in user_data(doc).copy().items()
        if isinstance(key, tuple) and key[:2] == ("._.", EXTENSION) and record is not None
    }
