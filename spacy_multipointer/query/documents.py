"""Documents of different files that have the same name, told apart."""

import sqlite3
import warnings
from collections.abc import Iterable, Iterator
from contextlib import closing
from itertools import groupby

from ..errors import MultipointerWarning
from ..treebanks.reader import whole_of
from .report import Hit


def with_distinct_documents(hits: Iterable[Hit]) -> Iterator[Hit]:
    """Yield the hits. A document that an earlier file has had gets its own file's name in front.

    Folders that were parsed one by one can each have an `ana.txt`, and those must not be counted
    together. Shards are one file, and documents with different metadata differ already.
    """
    # An unnamed database moves to disk as it grows, so that memory does not.
    with closing(sqlite3.connect("", check_same_thread=False)) as seen:
        seen.execute("CREATE TABLE files (document TEXT PRIMARY KEY, file TEXT) WITHOUT ROWID")
        has_warned = False
        for (source, document), own in groupby(hits, lambda hit: (hit.source, hit.document)):
            whole = whole_of(source)
            row = ascii(document), ascii(whole)
            seen.execute("INSERT OR IGNORE INTO files VALUES (?, ?)", row)
            if seen.execute("SELECT 1 FROM files WHERE document = ? AND file = ?", row).fetchone():
                yield from own
                continue
            is_own_text = whole.endswith(f"/{document.id}")
            renamed = document._replace(id=whole if is_own_text else f"{whole}/{document.id}")
            if not has_warned:
                has_warned = True
                message = (
                    f"an earlier file has a document {document.id} too, so this one becomes "
                    f"{renamed.id} (as do later ones)"
                )
                warnings.warn(message, MultipointerWarning, stacklevel=2)
            yield from (hit._replace(document=renamed) for hit in own)
