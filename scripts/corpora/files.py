"""Finding a corpus's files wherever its distribution has them, in folders or archives."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import chardet

from spacy_multipointer.errors import InputError, MultipointerError, raise_error
from spacy_multipointer.training.join import join_layers
from spacy_multipointer.treebanks import InputFile
from spacy_multipointer.treebanks.encodings import Decoder
from spacy_multipointer.treebanks.streams import Stream, find_streams
from spacy_multipointer.trees import NO_HEAD, DependencyTree, Sentence

CONLL = r"\.conll[ux]?"
_BLOCK_SIZE = 1 << 16


@dataclass(frozen=True)
class File:
    name: str
    data: bytes
    encoding: str | None
    """To read it in if it is not UTF-8. Default: as declared, or Latin-1."""

    def sentences(self) -> Iterator[Sentence]:
        data = self.data
        blocks = (data[start : start + _BLOCK_SIZE] for start in range(0, len(data), _BLOCK_SIZE))
        stream = Stream(self.name, data[:_BLOCK_SIZE], blocks, is_member=False)
        encoding = self.encoding
        if encoding is not None:
            # Later releases of such a corpus are in UTF-8.
            known = ["utf-8", "utf-8-sig", encoding]
            found = chardet.detect(data, include_encodings=known, no_match_encoding=None)
            encoding = found["encoding"] or encoding
        file = InputFile(stream, Decoder(encoding, warns=False), None, raise_error)
        if file.shown_format is None and not file.is_blank:
            raise file.fault or InputError("the content shows no treebank format", self.name)
        return file.sentences()


def find_files(folder: Path, pattern: str, *, encoding: str | None = None) -> dict[str, File]:
    """Return the files whose path below `folder` ends in the pattern, by its last group that
    matches.
    """
    wanted = re.compile(rf"(?:{pattern})(?:\.(?:gz|bz2|xz))?$", re.IGNORECASE)
    files: dict[str, File] = {}
    for stream in find_streams(folder, raise_error) if folder.is_dir() else ():
        if match := wanted.search(stream.name.removeprefix(str(folder)).replace("\\", "/")):
            file = File(stream.name, b"".join(stream.blocks), encoding)
            # An archive may lie beside what was unpacked from it.
            other = files.setdefault(match[match.lastindex or 0].lower(), file)
            if other.data != file.data:
                raise MultipointerError(f"{other.name} and {file.name} clash. Move one away.")
    return files


def join_files(trees: Sequence[File], arcs: File) -> list[Sentence]:
    constituents = [sentence for file in trees for sentence in file.sentences()]
    dependencies = [_only_arcs(sentence, arcs) for sentence in arcs.sentences()]
    if not dependencies:
        raise InputError("the file is empty", arcs.name)
    try:
        return join_layers(constituents, dependencies, by="position")
    except MultipointerError as error:
        # Its remedies are for a user's own files.
        cause = re.split(r"\. (?:Correct it|Give both)", str(error))[0]
        raise MultipointerError(
            f"{arcs.name} does not fit the treebank. {cause}. Convert the same trees in the same "
            "order, with their punctuation."
        ) from None


def read_split(
    split: str, trees: Mapping[str, File], arcs: Mapping[str, File] | None
) -> Iterator[Sentence]:
    """Dependencies are in one file under the split's name, or in a file for each of `trees`."""
    if arcs is not None and split in arcs:
        yield from join_files(list(trees.values()), arcs[split])
        return
    for key, file in trees.items():
        if arcs is not None and key not in arcs:
            raise MultipointerError(
                f"{file.name} has no dependencies. Add {key}.conll, or {split}.conll for the "
                "whole split."
            )
        yield from file.sentences() if arcs is None else join_files([file], arcs[key])


def _only_arcs(sentence: Sentence, file: File) -> Sentence:
    """Converters often fill in predicted or coarse tags. And some call the root `--` or `S`, which
    would cost the parser, whose roots are all `root`, a label in each sentence."""
    if (arcs := sentence.dependencies) is None:
        raise InputError(f"the sentence {sentence.text[:40]!r} has no heads", file.name)
    pairs = zip(arcs.heads, arcs.labels, strict=True)
    labels = tuple("root" if head == NO_HEAD else label for head, label in pairs)
    words = tuple(word._replace(tag=None, pos=None) for word in sentence.words)
    return replace(sentence, words=words, dependencies=DependencyTree(arcs.heads, labels))
