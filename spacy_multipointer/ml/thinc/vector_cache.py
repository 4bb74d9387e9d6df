"""A frozen transformer's vectors, kept so that training computes each sentence once."""

import hashlib
import json
import sqlite3
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from ...errors import MultipointerError

Sentences = Sequence[Sequence[str]]
Halves = NDArray[np.float16]


class VectorCache:
    """An SQLite file, whose transactions survive a kill and let several runs share it."""

    def __init__(self, path: Path, width: int) -> None:
        self.path = path
        self.width = width

    def get(self, sentences: Sentences, compute: Callable[[Sentences], Halves]) -> Halves:
        """Return `(words, width)` vectors. `compute` gives them for the sentences that are new."""
        keys = [hashlib.sha256(json.dumps(sentence).encode()).digest() for sentence in sentences]
        found = self._read(keys)
        missing = {key: s for key, s in zip(keys, sentences, strict=True) if key not in found}
        if missing:
            ends = np.cumsum([len(sentence) for sentence in missing.values()])
            parts = np.split(compute(list(missing.values())).astype("<f2"), ends[:-1])
            new = {key: part.tobytes() for key, part in zip(missing, parts, strict=True)}
            self._write(new)
            found |= new
        return np.frombuffer(b"".join(map(found.__getitem__, keys)), "<f2").reshape(-1, self.width)

    def _read(self, keys: Sequence[bytes]) -> dict[bytes, bytes]:
        query = "SELECT sentence, vectors FROM cache WHERE sentence = ?"
        with self._transaction() as database:
            return dict(row for key in keys for row in database.execute(query, [key]))

    def _write(self, entries: dict[bytes, bytes]) -> None:
        with self._transaction() as database:
            database.executemany("INSERT OR IGNORE INTO cache VALUES (?, ?)", entries.items())

    @contextmanager
    def _transaction(self) -> Iterator[sqlite3.Connection]:
        # A connection is not kept, since it could not cross a fork or a thread.
        try:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            with closing(sqlite3.connect(self.path, timeout=60)) as database, database:
                database.execute(
                    "CREATE TABLE IF NOT EXISTS cache (sentence BLOB PRIMARY KEY, vectors BLOB)"
                )
                yield database
        except (OSError, sqlite3.Error) as error:
            raise MultipointerError(
                f"The transformer's cache {self.path} cannot be used ({error}). Delete it if it is "
                "damaged, or set the model's cache to another folder, or to null."
            ) from None
