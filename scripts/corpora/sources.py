"""Treebanks' archives, from a local folder or from where they were published."""

import re
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from pathlib import Path
from typing import NamedTuple

from spacy_multipointer.errors import MultipointerError
from spacy_multipointer.trees import Sentence

from .download import Members, checked, fetch, read_members
from .files import File


class Source(NamedTuple):
    archive: str
    """Its place in a folder of treebanks."""
    url: str
    members: str
    """A pattern for the files that are used. Its group is a document's name, or a split's."""
    checksum: str


Reader = Callable[[Path, Source, int], Members]
"""Gives an archive's files that are used, without so many leading folders."""


def _matching(archive: Path, source: Source, strip: int) -> Members:
    return read_members(archive, lambda path: bool(re.fullmatch(source.members, path)), strip=strip)


def from_folder(
    folder: Path, sources: Mapping[str, Source], read: Reader = _matching
) -> dict[str, Members]:
    for source in sources.values():
        if not (folder / source.archive).is_file():
            raise MultipointerError(
                f"{folder} does not hold {source.archive}. Name the folder that does with "
                "--vars.treebanks, or leave that out to download the treebanks."
            )
    return {name: read(folder / source.archive, source, 0) for name, source in sources.items()}


def from_upstream(
    downloads: Path, sources: Mapping[str, Source], read: Reader = _matching
) -> dict[str, Members]:
    def check(archive: Path, source: Source) -> Members:
        return checked(read(archive, source, 1), archive, source.checksum)

    return {
        name: fetch(source.url, downloads / f"{name}.tar.gz", partial(check, source=source))
        for name, source in sources.items()
    }


def member(members: Members, name: str) -> bytes:
    if name not in members:
        raise MultipointerError(f"The treebank's archive lacks {name}. Get it again.")
    return members[name]


def sentences_of(members: Members, name: str) -> Iterator[Sentence]:
    return File(name, member(members, name), None).sentences()
