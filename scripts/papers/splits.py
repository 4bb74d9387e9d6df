"""The standard splits of the papers' corpora, and of the open ones that stand in for them."""

import re
from collections.abc import Callable, Container, Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from natsort import natsorted

from spacy_multipointer.trees import Sentence
from spacy_multipointer.trees.transforms.traces import resolve_traces

from ..corpora.files import CONLL, File, find_files, join_files, read_split

SPLITS = ("train", "dev", "test")


class Splits(NamedTuple):
    sentences: Mapping[str, Iterable[Sentence]]
    notes: tuple[str, ...] = ()
    """How these differ from the paper's data."""


class NoTrees(Exception):
    pass


class NoDependencies(Exception):
    pass


def _numbers(*ranges: tuple[int, int]) -> set[int]:
    return {number for first, last in ranges for number in range(first, last + 1)}


# By the number of a file. Its first two digits are the PTB's section.
_PTB = [_numbers((200, 2199)), _numbers((2200, 2299)), _numbers((2300, 2399))]
_CTB = {
    "lctb": [_numbers((1, 270), (440, 1151)), _numbers((301, 325)), _numbers((271, 300))],
    "zctb": [
        _numbers((1, 815), (1001, 1136)),
        _numbers((886, 931), (1148, 1151)),
        _numbers((816, 885), (1137, 1147)),
    ],
}
# By the number of a sentence. The DPTB's are those of the PTB's sections 2-21, 22 and 23.
_NEGRA = [range(1, 18_603), range(19_603, 20_603), range(18_603, 19_603)]
_DPTB = [range(3_915, 43_747), range(43_747, 45_447), range(45_447, 47_863)]
_SPLIT_FILE = rf"(?<![a-z])(train|dev|test)(?:[._-][^/]*)?{CONLL}"
_SENTENCE_OR_EDGE = re.compile(rb"""<s\s|<edge\s[^>]*?\bidref=["']([^"']*)[^>]*>(?:\s*</edge>)?""")
_CRAFT_LEFT_OUT = {"14737183", "15921521", "16628246"}


def ptb(root: Path, dependencies: bool) -> Splits:
    trees = _trees(root / "ptb", r"/(wsj_\d{4})\.mrg")
    arcs = _arcs(root / "ptb", rf"/(wsj_\d{{4}})[^/]*{CONLL}|{_SPLIT_FILE}", dependencies)
    return _by_file(trees, arcs, _by_number(_PTB))


def ctb(root: Path, dependencies: bool, *, name: str) -> Splits:
    pattern = r"/(chtb_\d+)\.fid|/bracketed/(chtb_\d+)\.\w+"
    trees = _trees(root / "ctb", pattern, encoding="gb18030")
    # A file for a whole split must say which of the two it belongs to.
    pattern = rf"/(chtb_\d+)[^/]*{CONLL}|{name}[/._-]{_SPLIT_FILE}"
    arcs = _arcs(root / "ctb", pattern, dependencies, encoding="gb18030")
    return _by_file(trees, arcs, _by_number(_CTB[name]))


def negra(root: Path, dependencies: bool) -> Splits:
    (trees,) = _trees(root / "negra", r"/(negra)[^/]*\.export").values()
    arcs = _arcs(root / "negra", rf"/(negra)[^/]*{CONLL}", dependencies)
    sentences = list(trees.sentences()) if arcs is None else join_files([trees], arcs["negra"])
    return _by_sentence(sentences, _NEGRA, 20_602)


def tiger(root: Path, dependencies: bool) -> Splits:
    stem = r"/(train|dev|test)\.German\.gold"
    files = _trees(root / "tiger", stem + r"\.xml")
    trees = {split: _with_single_parents(file) for split, file in files.items()}
    arcs = _arcs(root / "tiger", stem + CONLL, dependencies)
    return _by_file(trees, arcs, lambda key, split: key == split)


def _with_single_parents(file: File) -> File:
    """Two test sentences attach a node twice. As in published work, its later edge is dropped."""
    attached: set[bytes] = set()

    def keep_first(match: re.Match[bytes]) -> bytes:
        if match[1] is None:
            attached.clear()
        elif match[1] in attached:
            return b""
        else:
            attached.add(match[1])
        return match[0]

    return replace(file, data=_SENTENCE_OR_EDGE.sub(keep_first, file.data))


def dptb(root: Path, dependencies: bool) -> Splits:
    if files := find_files(root / "dptb", r"/(dptb)[^/]*\.export"):
        return _by_sentence(list(files["dptb"].sentences()), _DPTB, 49_208)
    note = "The trees are the PTB's with traces resolved here, not Evang and Kallmeyer's files."
    return _resolved(ptb(root, dependencies))._replace(notes=(note,))


def craft(root: Path, dependencies: bool) -> Splits:
    folder = root / "en-craft"
    lists = _trees(folder, r"/(?:splits/|craft-ids-)(train|dev|test)\.txt")
    ids = {split: set(re.findall(r"\d+", file.data.decode())) for split, file in lists.items()}
    trees = _trees(folder, r"/penn/(\d+)\.tree")
    arcs = _arcs(folder, r"/conllu/(\d+)\.conllu", dependencies)
    return _by_file(trees, arcs, lambda key, split: key in ids.get(split, set()) - _CRAFT_LEFT_OUT)


def craft_traces(root: Path, dependencies: bool) -> Splits:
    return _resolved(craft(root, dependencies))


def pcc(root: Path, dependencies: bool) -> Splits:
    """Of each ten texts in the order of their numbers, the ninth is dev and the tenth test."""
    trees = _trees(root / "de-pcc", r"/syntax/(maz-\d+)\.xml")
    splits = {key: {8: "dev", 9: "test"}.get(n % 10, "train") for n, key in enumerate(trees)}
    return _by_file(trees, None, lambda key, split: splits[key] == split)


def _trees(folder: Path, pattern: str, *, encoding: str | None = None) -> dict[str, File]:
    if not (files := find_files(folder, pattern, encoding=encoding)):
        raise NoTrees
    return {key: files[key] for key in natsorted(files)}


def _arcs(
    folder: Path, pattern: str, is_needed: bool, *, encoding: str | None = None
) -> dict[str, File] | None:
    if not is_needed:
        return None
    if not (files := find_files(folder, pattern, encoding=encoding)):
        raise NoDependencies
    return files


def _by_number(numbers: list[set[int]]) -> Callable[[str, str], bool]:
    return lambda key, split: int(key.partition("_")[2]) in numbers[SPLITS.index(split)]


def _by_file(
    trees: Mapping[str, File], arcs: Mapping[str, File] | None, is_in: Callable[[str, str], bool]
) -> Splits:
    own = {split: {k: file for k, file in trees.items() if is_in(k, split)} for split in SPLITS}
    return Splits({split: read_split(split, own[split], arcs) for split in SPLITS if own[split]})


def _by_sentence(sentences: list[Sentence], parts: Iterable[Container[int]], size: int) -> Splits:
    """The whole corpus goes by position, and an excerpt by the numbers that are its ids."""
    numbers = list(range(1, len(sentences) + 1))
    if len(sentences) != size and all((sentence.id or "").isdecimal() for sentence in sentences):
        numbers = [int(sentence.id or 0) for sentence in sentences]
    numbered = list(zip(numbers, sentences, strict=True))
    found = ([sentence for number, sentence in numbered if number in part] for part in parts)
    return Splits({split: own for split, own in zip(SPLITS, found, strict=True) if own})


def _resolved(splits: Splits) -> Splits:
    return Splits({split: map(resolve_traces, own) for split, own in splits.sentences.items()})
