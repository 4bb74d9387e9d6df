"""Downloads that count only once their content has been checked."""

import hashlib
import shutil
import tarfile
import urllib.request
import zlib
from collections.abc import Callable, Mapping
from http.client import HTTPException
from pathlib import Path

from spacy_multipointer.errors import MultipointerError

Members = dict[str, bytes]


def read_members(archive: Path, wanted: Callable[[str], bool], *, strip: int = 0) -> Members:
    """The wanted files of a tar archive, by their paths without the first `strip` folders."""
    members = {}
    try:
        with tarfile.open(archive, "r|*") as tar:
            for member in tar:
                name = member.name.split("/", strip)[-1]
                if member.isfile() and wanted(name) and (file := tar.extractfile(member)):
                    members[name] = file.read()
    except (tarfile.TarError, EOFError, zlib.error) as error:
        raise MultipointerError(f"{archive} is no whole tar archive ({error}).") from None
    return members


def checksum(members: Mapping[str, bytes]) -> str:
    """Of names and contents. GitHub may compress an archive anew, which changes its own."""
    lines = (f"{hashlib.sha256(members[name]).hexdigest()}  {name}\n" for name in sorted(members))
    return hashlib.sha256("".join(lines).encode()).hexdigest()


def checked(members: Members, archive: Path, expected: str) -> Members:
    if (found := checksum(members)) != expected:
        raise MultipointerError(f"The files in {archive} have checksum {found}, not {expected}.")
    return members


def fetch(url: str, path: Path, check: Callable[[Path], Members]) -> Members:
    """What `check` reads from the file at `path`, which is downloaded if missing or damaged."""
    if path.exists():
        try:
            return check(path)
        except MultipointerError as error:
            print(f"{error} Downloading it again.")
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(path.name + ".part")
    print(f"Downloading {url}")
    try:
        with urllib.request.urlopen(url, timeout=60) as response, partial.open("wb") as file:
            shutil.copyfileobj(response, file)
        members = check(partial)
        partial.replace(path)
    except (OSError, HTTPException, MultipointerError) as error:
        raise MultipointerError(
            f"Could not get {url}: {str(error).rstrip('.')}. Try again, put the file at {path} "
            "yourself, or name a folder of treebanks with --vars.treebanks."
        ) from None
    finally:
        partial.unlink(missing_ok=True)
    return members
