"""Lists of sentences whose trees are left out of training, as checksums of their characters."""

import zlib
from collections.abc import Iterable
from pathlib import Path

from spacy_multipointer.trees import Sentence

_HEADER = "# Checksums of sentences with wrong trees, written by scripts/cross_validate.py.\n"


def write_list(sentences: Iterable[Sentence], path: Path) -> None:
    """Write the sentences' checksums to a file."""
    path.write_text(_HEADER + "".join(sorted({f"{_checksum(s)}\n" for s in sentences})))


def without_listed(sentences: Iterable[Sentence], path: Path) -> list[Sentence]:
    """Return the sentences, less those with a constituent tree that the file lists."""
    listed = set(path.read_text().splitlines())
    return [s for s in sentences if s.tree is None or _checksum(s) not in listed]


def _checksum(sentence: Sentence) -> str:
    """The same sentence has the same checksum however its hyphenated words are split."""
    characters = "".join(word.text for word in sentence.words if not word.is_empty)
    return f"{zlib.crc32(characters.encode()):08x}"
