"""Make the ids of an input distinct, by numbering those that occur again."""

import re
import sqlite3
import warnings
from collections.abc import Iterable, Iterator
from contextlib import closing

from ..errors import InputError, MultipointerWarning
from .passages import Item, Passage

_NUMBERED = re.compile(r"(.*)-[0-9]+(?:\.[0-9]+)?", re.DOTALL)


def with_distinct_ids(items: Iterable[Item]) -> Iterator[Item]:
    """Yield the items with distinct ids. A second `a` becomes `a~2`, with one warning."""
    # An unnamed database moves to disk as it grows, so that memory does not.
    with closing(sqlite3.connect("", check_same_thread=False)) as database:
        taken, repeat, has_warned = _TakenIds(database), 1, False
        for item in items:
            if isinstance(item, Passage):
                repeat = repeat if item.part > 1 else taken.claim(item)
                if repeat > 1:
                    item = item._replace(repeat=repeat)
                    if item.is_record and item.document:
                        item = item._replace(document=item.document._replace(id=item.distinct_id))
                if repeat > 1 and not has_warned:
                    has_warned = True
                    cause = f"the id {item.id} is taken, and becomes {item.distinct_id}"
                    message = f"{InputError(cause, item.source, item.line)} (as do later ones)"
                    warnings.warn(message, MultipointerWarning, stacklevel=2)
            yield item


class _TakenIds:
    """A text `a` gives the sentences `a-1` and so on, which a given sentence's id can equal."""

    def __init__(self, database: sqlite3.Connection) -> None:
        self._execute = database.execute
        self._execute("CREATE TABLE ids (key TEXT PRIMARY KEY, n INTEGER) WITHOUT ROWID")

    def claim(self, passage: Passage) -> int:
        """Return the first `repeat` that makes the passage's sentence ids new."""
        kind = "sentence" if passage.is_sentence else "text"
        first = f"{kind} {passage.id}"
        repeat = self._count(first)
        while True:
            repeat += 1
            id = passage._replace(repeat=repeat).distinct_id
            own, rivals = [f"{kind} {id}"], [f"{kind} {id}"] if repeat > 1 else []
            if not passage.is_sentence:
                rivals.append(f"stem {id}")
            elif numbered := _NUMBERED.fullmatch(id):
                own.append(f"stem {numbered[1]}")
                rivals.append(f"text {numbered[1]}")
            if not any(map(self._count, rivals)):
                break
        for key, n in (dict.fromkeys(own, 1) | {first: repeat}).items():
            self._execute("REPLACE INTO ids VALUES (?, ?)", (key, n))
        return repeat

    def _count(self, key: str) -> int:
        row = self._execute("SELECT n FROM ids WHERE key = ?", (key,)).fetchone()
        return row[0] if row else 0
