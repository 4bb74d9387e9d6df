"""The Alpino Treebank with its Universal Dependencies, from a local folder or from upstream."""

import gzip
import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory

from spacy_multipointer.errors import MultipointerError
from spacy_multipointer.training.join import join_layers, word_mismatch
from spacy_multipointer.treebanks import read_treebank
from spacy_multipointer.trees import Sentence

from .download import Members, checked, fetch, read_members
from .sources import sentences_of

_EXTRA_IDS = Path(__file__).parents[2] / "assets" / "alpino-extra-ids.txt.gz"
_UD_TRAIN = "nl_alpino-ud-train.conllu"


@dataclass(frozen=True)
class Upstream:
    xml_url: str = (
        "https://github.com/rug-compling/Alpino/archive/"
        "d5a3a24255ac7fcdc3cc689a797e9b1ea129e8fa.tar.gz"
    )
    xml_checksum: str = "a53df7b10a3fb46e38890f71204b29bd63f1d1d3cfc0a8c647f764e19a2526e9"
    """Of all the XML files that are used."""
    ud_url: str = (
        "https://github.com/UniversalDependencies/UD_Dutch-Alpino/archive/"
        "b323b32cdd66ef2a9c7c86ed078620e103e078dc.tar.gz"
    )
    ud_checksum: str = "cca48e2133743a0eaff2cd455760104cb13447284a3a0a3799fe17d08d9aa37d"
    """Of the release's dev and test files. Its training file is checked against the XML's words."""


def from_folder(folder: Path) -> dict[str, list[Sentence]]:
    """From `nl-alpino/alpino-xml.tar.xz` and `nl-alpino/ud/*.conllu.gz`."""
    archive, ud = _places(folder)
    return _split(_read_trees(_xml_members(archive, strip=0)), read_treebank(ud))


def from_upstream(downloads: Path, upstream: Upstream) -> dict[str, list[Sentence]]:
    """The UD release has these sentences in its training file, made from older versions of them."""

    def check_xml(archive: Path) -> Members:
        return checked(_xml_members(archive, strip=1), archive, upstream.xml_checksum)

    trees = _read_trees(fetch(upstream.xml_url, downloads / "alpino.tar.gz", check_xml))
    arcs = [s for s in _released_dependencies(downloads, upstream) if s.id in trees]
    usable = [s for s in arcs if not word_mismatch(trees[s.id or ""], s)]
    print(f"{len(trees) - len(usable)} sentences have no dependencies over the same words.")
    return _split(trees, usable)


def dependencies_from_folder(folder: Path) -> list[Sentence]:
    """The training split, without the constituents, which take long to read."""
    _, ud = _places(folder)
    return [s for part in ("train", "extra") for s in read_treebank(ud / f"{part}.conllu.gz")]


def dependencies_from_upstream(downloads: Path, upstream: Upstream) -> list[Sentence]:
    released = _released_dependencies(downloads, upstream)
    return [sentence for sentence in released if _split_of(sentence.id or "") == "train"]


def _places(folder: Path) -> tuple[Path, Path]:
    archive, ud = folder / "nl-alpino" / "alpino-xml.tar.xz", folder / "nl-alpino" / "ud"
    if not archive.is_file() or not ud.is_dir():
        raise MultipointerError(
            f"{folder} does not hold nl-alpino/alpino-xml.tar.xz and nl-alpino/ud. Name the folder "
            "that does with --vars.treebanks, or leave that out to download the treebank."
        )
    return archive, ud


def _released_dependencies(downloads: Path, upstream: Upstream) -> Iterable[Sentence]:
    def check(archive: Path) -> Members:
        members = read_members(archive, lambda name: name.endswith(".conllu"), strip=1)
        train = {name: members.pop(name) for name in members.keys() & {_UD_TRAIN}}
        checked(members if train else {}, archive, upstream.ud_checksum)
        return train

    members = fetch(upstream.ud_url, downloads / "ud-dutch-alpino.tar.gz", check)
    return sentences_of(members, _UD_TRAIN)


def _split_of(sentence_id: str) -> str | None:
    """The newspaper part goes by the hundreds digit of its number; the other parts are training."""
    match = re.fullmatch(r"cdb\\(\d+)", sentence_id)
    hundreds = int(match[1]) // 100 % 10 if match else 0
    return {7: None, 8: "dev", 9: "test"}.get(hundreds, "train")


def _id_of(member: str) -> str:
    return member.removeprefix("Treebank/").removesuffix(".xml").replace("/", "\\")


def _xml_members(archive: Path, *, strip: int) -> Members:
    extra = set(gzip.decompress(_EXTRA_IDS.read_bytes()).decode().replace("/", "\\").split())

    def is_used(member: str) -> bool:
        if re.fullmatch(r"Treebank/cdb/\d+\.xml", member):
            return _split_of(_id_of(member)) is not None
        return member.endswith(".xml") and _id_of(member) in extra

    return read_members(archive, is_used, strip=strip)


def _read_trees(members: Members) -> dict[str, Sentence]:
    trees = {}
    with TemporaryDirectory() as folder:
        path = Path(folder) / "sentence.xml"
        for member in sorted(members, key=lambda name: (name.split("/")[1], len(name), name)):
            path.write_bytes(members[member])
            (sentence,) = read_treebank(path, format="alpino")
            trees[_id_of(member)] = replace(sentence, id=_id_of(member))
    return trees


def _split(trees: dict[str, Sentence], arcs: Iterable[Sentence]) -> dict[str, list[Sentence]]:
    splits: dict[str, list[Sentence]] = {"train": [], "dev": [], "test": []}
    for sentence in join_layers(trees.values(), arcs, by="id"):
        if sentence.dependencies is None:
            # The XML's tags are of another set than the dependencies'.
            sentence = replace(sentence, words=tuple(w._replace(tag=None) for w in sentence.words))
        if sentence.id in trees and (split := _split_of(sentence.id or "")):
            splits[split].append(sentence)
    return splits
