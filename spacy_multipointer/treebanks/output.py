"""Output that never leaves half a file: it is written under a temporary name, then renamed."""

import errno
import io
import os
import stat
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, TextIO

from ..errors import MultipointerError
from .formats import COMPRESSIONS

Destination = str | os.PathLike[str] | None

_WRITE_ERRORS = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EIO, errno.EROFS, errno.ESTALE)


def is_standard_output(path: Destination) -> bool:
    return path is None or os.fspath(path) == "-"


@contextmanager
def open_output(path: Destination = None) -> Iterator[TextIO]:
    """Open a file for UTF-8 text, or standard output for `None` and `-`.

    The file is replaced only when the block ends without an error. A name that ends in `.gz`,
    `.xz`, `.bz2` or `.zst` is compressed.
    """
    if is_standard_output(path) and not hasattr(sys.stdout, "buffer"):
        # A notebook's standard output takes only text.
        yield sys.stdout
        return
    with open_binary_output(path) as binary:
        text = io.TextIOWrapper(binary, "utf-8", newline="\n", line_buffering=binary.isatty())
        try:
            yield text
        except UnicodeEncodeError as error:
            character = error.object[error.start : error.end]
            raise MultipointerError(f"{character!r} is no character that UTF-8 can hold") from None
        finally:
            # This flushes, and keeps the wrapper from closing standard output.
            text.detach()


@contextmanager
def open_binary_output(path: Destination) -> Iterator[IO[bytes]]:
    if path is None or is_standard_output(path):
        with naming_failed_write("<stdout>"):
            sys.stdout.flush()
            yield sys.stdout.buffer
            sys.stdout.buffer.flush()
        return
    suffix = Path(path).suffix.lower()
    with naming_failed_write(path), _open_atomically(Path(path)) as file:
        if suffix not in COMPRESSIONS:
            yield file
        else:
            from xopen import xopen

            with xopen(file, "wb", compresslevel=6, threads=0, format=suffix[1:]) as compressed:
                yield compressed


@contextmanager
def naming_failed_write(path: str | os.PathLike[str]) -> Iterator[None]:
    """Add the file's name to an error in writing, as Python does to one in opening."""
    try:
        yield
    except OSError as error:
        if error.filename is None and error.errno in _WRITE_ERRORS:
            error.filename = os.fspath(path)
        raise


@contextmanager
def _open_atomically(path: Path) -> Iterator[IO[bytes]]:
    """Open a temporary file that replaces `path` on success, and is deleted on any failure."""
    if path.exists() and not path.is_file():
        # A pipe or a device cannot be replaced, and a folder gives the right error.
        with path.open("wb") as file:
            yield file
        return
    target = path.resolve()
    temporary = target.with_name(f".{target.name[:50]}.{os.urandom(4).hex()}.part")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        file = temporary.open("xb")
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from None
    try:
        with file:
            with suppress(OSError):
                temporary.chmod(stat.S_IMODE(target.stat().st_mode))
            yield file
        temporary.replace(target)
    finally:
        temporary.unlink(missing_ok=True)
