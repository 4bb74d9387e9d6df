"""Find the files in a path and stream their bytes, through folders, archives and compression."""

import io
import os
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path, PurePosixPath
from typing import IO, Any, NamedTuple

import filetype
from filetype.types import DOCUMENT, archive

from ..errors import InputError
from .formats import COMPRESSIONS
from .shard_check import ShardCheck, warn_of_missing_shards

Source = str | os.PathLike[str] | Iterable[str | os.PathLike[str]]

STANDARD_INPUT = "<stdin>"
_HEAD_SIZE = 1 << 13
_BLOCK_SIZE = 1 << 16
_MAX_NESTING = 5
# Many other signatures are two letters, with which a text can start too.
_KINDS = [*DOCUMENT, archive.Pdf(), archive.Rtf(), archive.Tar(), archive.Zip()]
_KINDS += [archive.Gz(), archive.Xz(), archive.Bz2(), archive.Zstd()]


class Stream(NamedTuple):
    """One file, after decompression."""

    name: str
    head: bytes
    """The first bytes, which `blocks` also gives."""
    blocks: Iterator[bytes]
    is_member: bool
    """Whether it was found in a folder or an archive, rather than named."""
    kind: str | None = None
    """The usual suffix of its type, if it is a word processor's document or the like."""


def find_streams(
    path: str | os.PathLike[str], report: Callable[[InputError], None]
) -> Iterator[Stream]:
    """Yield each file in the path. A stream is closed when the next is asked for."""
    if os.fspath(path) == "-":
        yield from _unpack(STANDARD_INPUT, sys.stdin.buffer, report, is_member=False)
        return
    is_folder = os.path.isdir(path)
    for name in _files_in(Path(path)) if is_folder else [os.fspath(path)]:
        try:
            file = open(name, "rb")  # noqa: SIM115 (only a failure to open is caught)
        except OSError as error:
            fault = InputError(error.strerror or str(error), name)
            if not is_folder:
                raise fault from None
            report(fault)
            continue
        with file:
            yield from _unpack(name, file, report, is_member=is_folder)


def walk(folder: Path) -> Iterator[Path]:
    """Yield the folder and all that is visible below it, in natural order and through links."""
    from natsort import natsorted

    pending, seen = [folder], set()
    while pending:
        path = pending.pop()
        if not path.is_dir():
            yield path
        elif (real := path.resolve()) not in seen:
            seen.add(real)
            yield path
            names = natsorted(filter(_is_visible, os.listdir(path)), reverse=True)
            pending += [path / name for name in names]


def _files_in(folder: Path) -> Iterator[str]:
    for path in walk(folder):
        if path.is_dir():
            warn_of_missing_shards(path)
        else:
            yield str(path)


def _is_visible(name: str) -> bool:
    parts = [part for part in PurePosixPath(name).parts if part != ".."]
    return not any(part.startswith(".") or part == "__MACOSX" for part in parts)


def _unpack(
    name: str, file: Any, report: Callable[[InputError], None], is_member: bool, depth: int = 0
) -> Iterator[Stream]:
    # A second buffer fills up before it answers, so `peek` gives the whole head even from a pipe.
    buffered = io.BufferedReader(file, _HEAD_SIZE)
    try:
        if depth > _MAX_NESTING:
            raise InputError(f"archives are nested past the limit of {_MAX_NESTING}", name)
        with _damage_as_input_error(name):
            head = buffered.peek()
        kind = getattr(filetype.match(head, _KINDS), "extension", None)
        # The word "mustard" holds tar's signature.
        if kind == "zip" or (kind == "tar" and b"\0" in head):
            for inner, member in _members(name, buffered, kind):
                yield from _unpack(inner, member, report, True, depth + 1)
        elif f".{kind}" in COMPRESSIONS:
            from xopen import xopen

            with xopen(buffered, "rb", threads=0, format=kind) as plain:
                yield from _unpack(name, plain, report, is_member, depth + 1)
        else:
            yield Stream(name, head, _blocks(name, head, file), is_member, kind)
    except InputError as error:
        report(error)
    finally:
        if not buffered.closed:
            buffered.detach()


def _members(name: str, file: IO[bytes], kind: str) -> Iterator[tuple[str, IO[bytes]]]:
    shards = ShardCheck()
    with _damage_as_input_error(name):
        for inner, size, member in _zip_members(file) if kind == "zip" else _tar_members(file):
            path = f"{name}/{inner.removeprefix('./')}"
            shards.add(path, size, member.read)
            if _is_visible(inner):
                yield path, member
    shards.warn()


def _tar_members(file: IO[bytes]) -> Iterator[tuple[str, int, IO[bytes]]]:
    """Yield the members in one pass. fsspec needs to seek, which a pipe cannot."""
    import tarfile

    with tarfile.open(fileobj=file, mode="r|", bufsize=tarfile.BLOCKSIZE) as tar:
        while member := tar.next():
            if member.isfile() and (content := tar.extractfile(member)):
                yield member.name, member.size, content
            # tarfile would remember every member.
            tar.members.clear()  # type: ignore[attr-defined]
    # tarfile takes a missing or damaged header for the end, which is really two empty blocks.
    if file.read(tarfile.BLOCKSIZE) != bytes(tarfile.BLOCKSIZE):
        raise tarfile.ReadError("its end is missing")
    # The checksum of a compressed archive comes last.
    while file.read(_BLOCK_SIZE):
        pass


def _zip_members(file: IO[bytes]) -> Iterator[tuple[str, int, IO[bytes]]]:
    import shutil
    import tempfile
    import zipfile

    from natsort import natsorted

    # A zip file's index is at its end, and a pipe cannot go back.
    with tempfile.TemporaryFile() as copy:
        shutil.copyfileobj(file, copy)
        with zipfile.ZipFile(copy) as zipped:
            for member in natsorted(zipped.infolist(), key=lambda member: member.filename):
                if not member.is_dir():
                    with zipped.open(member) as content:
                        yield member.filename, member.file_size, content


def _blocks(name: str, head: bytes, file: io.BufferedIOBase) -> Iterator[bytes]:
    yield head
    # A terminal that is read again after its end would wait for another.
    with _damage_as_input_error(name):
        while len(head) == _HEAD_SIZE and (block := file.read1(_BLOCK_SIZE)):
            yield block


@contextmanager
def _damage_as_input_error(name: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        # Each library has errors of its own, and importing them all would slow every start.
        raise InputError(f"the file is damaged or cut short ({error})", name) from None
