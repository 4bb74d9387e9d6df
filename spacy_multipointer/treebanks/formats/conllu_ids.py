"""Sentence ids as CoNLL-U requires them: distinct, and without white space or a slash."""

import re
import sqlite3
from urllib.parse import quote

from .common import escape_comment, unescape_characters

_ORIGINAL = "original_id = "
_FORBIDDEN = re.compile(r"[\s/\0]")


class SentenceIds:
    """Gives out the ids of one file: `a b` becomes `a%20b`, and a second `a` becomes `a~2`."""

    def __init__(self) -> None:
        # An unnamed database moves to disk as it grows, so that memory does not.
        self._database = sqlite3.connect("", check_same_thread=False)
        self._database.execute("CREATE TABLE ids (id BLOB PRIMARY KEY, n INTEGER) WITHOUT ROWID")

    def take(self, id: str) -> str:
        if self._claim(stem := _valid(id)):
            return stem
        key, execute = stem.encode(), self._database.execute
        (repeat,) = execute("SELECT n + 1 FROM ids WHERE id = ?", (key,)).fetchone()
        while not self._claim(f"{stem}~{repeat}"):
            repeat += 1
        execute("UPDATE ids SET n = ? WHERE id = ?", (repeat, key))
        return f"{stem}~{repeat}"

    def close(self) -> None:
        self._database.close()

    def _claim(self, id: str) -> bool:
        insert = "INSERT OR IGNORE INTO ids VALUES (?, 1)"
        return self._database.execute(insert, (id.encode(),)).rowcount > 0


def original_comment(id: str) -> str:
    """Return the comment that keeps an id which could not be written as it is."""
    return _ORIGINAL + escape_comment(id)


def read_original(written: str, comment: str) -> str | None:
    """Return the id that `comment` keeps, if the id `written` was made from it."""
    if not comment.startswith(_ORIGINAL):
        return None
    id = unescape_characters(comment.removeprefix(_ORIGINAL))
    is_source = re.fullmatch(rf"{re.escape(_valid(id))}(?:~[0-9]+)?", written)
    return id if is_source and id != written else None


def _valid(id: str) -> str:
    return _FORBIDDEN.sub(lambda match: quote(match[0], safe=""), id)
