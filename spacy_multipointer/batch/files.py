"""Checksums and sizes of the files that a run reads, and the lock on the folder that it writes."""

import hashlib
import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from ..errors import MultipointerError
from ..treebanks.formats import COMPRESSIONS

_PACKED = (*COMPRESSIONS, ".zip", ".tar", ".tgz")


def fingerprint(paths: Iterable[str | Path]) -> str:
    """Return a checksum of contents, and of names within folders. A pipe cannot be read ahead."""
    digest = hashlib.sha256()
    for path in paths:
        digest.update(b"\0")
        for file in _files(path):
            if not os.access(file, os.R_OK):
                continue
            with file.open("rb") as stream:
                digest.update(os.fsencode(file.relative_to(path).as_posix()))
                digest.update(hashlib.file_digest(stream, "sha256").digest())
    return digest.hexdigest()


def plain_size(paths: Sequence[str]) -> int | None:
    """Return the number of bytes there are to read, unless pipes or compression hide it."""
    size = 0
    for path in paths:
        for file in _files(path):
            if file.suffix.lower() in _PACKED:
                return None
            size += file.stat().st_size
    is_stored = all(os.path.isfile(path) or os.path.isdir(path) for path in paths)
    return size if is_stored else None


@contextmanager
def locked(folder: Path, refusal: str, seconds: float = 0) -> Iterator[None]:
    """Make the folder and lock it. If another run holds it for `seconds`, raise `refusal`."""
    from filelock import FileLock, Timeout

    folder.mkdir(parents=True, exist_ok=True)
    try:
        lock = FileLock(folder / ".lock").acquire(timeout=seconds)
    except Timeout:
        raise MultipointerError(refusal) from None
    with lock:
        yield


def _files(path: str | Path) -> Iterator[Path]:
    if os.fspath(path) != "-" and os.path.isfile(path):
        yield Path(path)
    for folder, folders, names in os.walk(path):
        folders[:] = sorted(name for name in folders if not name.startswith((".", "__pycache__")))
        files = (Path(folder, name) for name in sorted(names) if not name.startswith("."))
        yield from filter(Path.is_file, files)
