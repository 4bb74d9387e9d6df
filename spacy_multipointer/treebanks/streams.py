"""The bytes of each file in a path: through folders, archives and compression."""

import io
import os
import re
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from importlib import import_module
from pathlib import Path, PurePosixPath
from typing import IO, Any, NamedTuple

from ..errors import InputError
from .shard_check import ShardCheck, warn_of_missing_shards

Source = str | os.PathLike[str] | Iterable[str | os.PathLike[str]]

STANDARD_INPUT = "<stdin>"
_HEAD_SIZE = 1 << 13
_BLOCK_SIZE = 1 << 16
_MAX_NESTING = 5
# smart_open and fsspec go by a file's name, which a pipe lacks, and would slow every start by half.
_MAGIC_NUMBERS = {
    "gzip": re.compile(rb"\x1f\x8b"),
    "lzma": re.compile(rb"\xfd7zXZ\x00"),
    "bz2": re.compile(rb"BZh[1-9](?:1AY&SY|\x17rE8P)"),
    "zipfile": re.compile(rb"PK\x03\x04"),
    "tarfile": re.compile(rb".{257}ustar[\0 ]", re.DOTALL),
}


class Stream(NamedTuple):
    name: str
    head: bytes
    """The first bytes, which `blocks` also gives."""
    blocks: Iterator[bytes]
    is_member: bool
    """Whether it was found in a folder or an archive, rather than named."""


def natural_key(name: str) -> list[str | int]:
    """Sorts `9.xml` before `10.xml`."""
    parts = re.split(r"([0-9]+)", name)
    return [int(part) if position % 2 else part for position, part in enumerate(parts)]


def find_streams(
    path: str | os.PathLike[str], report: Callable[[InputError], None]
) -> Iterator[Stream]:
    """Each stream is closed when the next is asked for."""
    if os.fspath(path) == "-":
        yield from _unpack(STANDARD_INPUT, sys.stdin.buffer, report, is_member=False)
        return
    is_folder = os.path.isdir(path)
    for name in _walk(Path(path)) if is_folder else [os.fspath(path)]:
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


def _walk(folder: Path) -> Iterator[str]:
    pending, seen = [folder], set()
    while pending:
        path = pending.pop()
        if not path.is_dir():
            yield str(path)
        elif (real := path.resolve()) not in seen:
            seen.add(real)
            names = sorted(os.listdir(path), key=natural_key, reverse=True)
            warn_of_missing_shards(path, names)
            pending += [path / name for name in names if _is_visible(name)]


def _is_visible(name: str) -> bool:
    parts = [part for part in PurePosixPath(name).parts if part != ".."]
    return not any(part.startswith(".") or part == "__MACOSX" for part in parts)


def _unpack(
    name: str, file: Any, report: Callable[[InputError], None], is_member: bool, depth: int = 0
) -> Iterator[Stream]:
    try:
        with _damage_as_input_error(name):
            head = file.read(_HEAD_SIZE)
        if depth > _MAX_NESTING:
            raise InputError(f"archives are nested past the limit of {_MAX_NESTING}", name)
        whole = io.BufferedReader(_Rewound(head, file), _BLOCK_SIZE)
        module = next((key for key, magic in _MAGIC_NUMBERS.items() if magic.match(head)), None)
        if module is None:
            yield Stream(name, head, _blocks(name, whole), is_member)
        elif module in ("zipfile", "tarfile"):
            members = _zip_members if module == "zipfile" else _tar_members
            for inner, member in members(name, whole):
                yield from _unpack(f"{name}/{inner}", member, report, True, depth + 1)
        else:
            with import_module(module).open(whole) as plain:
                yield from _unpack(name, plain, report, is_member, depth + 1)
    except InputError as error:
        report(error)


def _tar_members(name: str, file: IO[bytes]) -> Iterator[tuple[str, IO[bytes] | None]]:
    import tarfile

    class StrictInfo(tarfile.TarInfo):
        @classmethod
        def fromtarfile(cls, archive: tarfile.TarFile) -> Any:
            """tarfile would take a missing or damaged header for the end of the archive."""
            try:
                return super().fromtarfile(archive)
            except tarfile.HeaderError as error:
                if type(error).__name__ == "EOFHeaderError":
                    raise
                raise tarfile.ReadError(str(error)) from None

    def read_member() -> bytes:
        return (archive.extractfile(member) or io.BytesIO()).read()  # type: ignore[arg-type]

    shards = ShardCheck()
    with _damage_as_input_error(name):
        with tarfile.open(fileobj=file, mode="r|", tarinfo=StrictInfo) as archive:
            while (member := archive.next()) is not None:
                if member.isfile():
                    shards.add(f"{name}/{member.name}", member.size, read_member)
                if member.isfile() and _is_visible(member.name):
                    yield member.name.removeprefix("./"), archive.extractfile(member)
                # tarfile would remember every member.
                archive.members.clear()  # type: ignore[attr-defined]
        # The checksum of a compressed archive comes after its end.
        while file.read(_BLOCK_SIZE):
            pass
    shards.warn()


def _zip_members(name: str, file: IO[bytes]) -> Iterator[tuple[str, IO[bytes] | None]]:
    import shutil
    import tempfile
    import zipfile

    shards = ShardCheck()
    # A zip file's index is at its end, and a stream cannot go back.
    with _damage_as_input_error(name), tempfile.TemporaryFile() as copy:
        shutil.copyfileobj(file, copy)
        with zipfile.ZipFile(copy) as archive:
            for inner in sorted(archive.namelist(), key=natural_key):
                size = archive.getinfo(inner).file_size
                shards.add(f"{name}/{inner}", size, partial(archive.read, inner))
                if not inner.endswith("/") and _is_visible(inner):
                    with archive.open(inner) as member:
                        yield inner, member
    shards.warn()


def _blocks(name: str, file: "io.BufferedReader[Any]") -> Iterator[bytes]:
    with _damage_as_input_error(name):
        while block := file.read1(_BLOCK_SIZE):
            yield block


@contextmanager
def _damage_as_input_error(name: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        # Each library has errors of its own, and importing them all would slow every start.
        raise InputError(f"the file is damaged or cut short ({error})", name) from None


class _Rewound(io.RawIOBase):
    """A file with the bytes that were already read from it put back."""

    def __init__(self, head: bytes, file: Any) -> None:
        # A terminal that is read again after its end would wait for another.
        self._head, self._file = head, file if len(head) == _HEAD_SIZE else io.BytesIO()

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data = self._head[: len(buffer)] or self._file.read1(len(buffer))
        self._head = self._head[len(buffer) :]
        buffer[: len(data)] = data
        return len(data)
