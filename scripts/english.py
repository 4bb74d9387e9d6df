"""The English corpus: UD from EWT and GUM, and constituents with gaps from CRAFT and GUM."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import partial
from itertools import chain, zip_longest
from pathlib import Path
from typing import NamedTuple

from spacy_multipointer.errors import MultipointerError
from spacy_multipointer.training.join import join_layers
from spacy_multipointer.transforms.traces import resolve_traces
from spacy_multipointer.trees import Sentence

from .corpus_files import File
from .download import Members, checked, fetch, read_members
from .gum_gaps import restore_gaps

_SPLITS = Path(__file__).parent.parent / "assets" / "english-splits.txt"
# Checkpoints are chosen, and confidences fitted, on about this many sentences of each treebank.
_DEV_SENTENCES = 400


class Source(NamedTuple):
    archive: str
    """Its place in a folder of treebanks."""
    url: str
    members: str
    """A pattern for the files that are used. Its group is a document's name, or a split's."""
    checksum: str


SOURCES = {
    "ewt": Source(
        "en-ewt/ewt.tar.xz",
        "https://github.com/UniversalDependencies/UD_English-EWT/archive/"
        "4c89b5833a70aa5ed3a00bad2f23f57992cc7df8.tar.gz",
        r"en_ewt-ud-(train|dev|test)\.conllu",
        "ae69dea11c1e577d53ba2e9264f6bfe8ace7b099502459decb60ad26c323ad89",
    ),
    "gum": Source(
        "en-gum/gum.tar.xz",
        "https://github.com/amir-zeldes/gum/archive/"
        "72ce5ac14978a324c2fd18d49484e65292cbe316.tar.gz",
        r"(?:const|dep)/(GUM_\w+)\.(?:ptb|conllu)",
        "f882bfa003d7a9f9fdb8d23fbf5ff936e47ff18770310e78b590dcefae61e6d8",
    ),
    "craft": Source(
        "en-craft/craft.tar.xz",
        "https://github.com/UCDenver-ccp/CRAFT/archive/"
        "2abe82b8bb8089448b84937d5f61d8c218011322.tar.gz",
        r"structural-annotation/treebank/penn/(\d+)\.tree",
        "c0a68a2275cb55012c97b10300f1f3b4ef026f29e51abfc9f108409896d37dd2",
    ),
}


def from_folder(folder: Path) -> dict[str, Members]:
    for source in SOURCES.values():
        if not (folder / source.archive).is_file():
            raise MultipointerError(
                f"{folder} does not hold {source.archive}. Name the folder that does with "
                "--vars.treebanks, or leave that out to download the treebanks."
            )
    return {name: _members(folder / s.archive, s, strip=0) for name, s in SOURCES.items()}


def from_upstream(downloads: Path, sources: Mapping[str, Source]) -> dict[str, Members]:
    def check(archive: Path, source: Source) -> Members:
        return checked(_members(archive, source, strip=1), archive, source.checksum)

    return {
        name: fetch(source.url, downloads / f"{name}.tar.gz", partial(check, source=source))
        for name, source in sources.items()
    }


def read_split(files: Mapping[str, Members], split: str) -> dict[str, list[Sentence]]:
    """Each treebank's sentences. CRAFT's dependencies are not UD, and are left out."""
    names = [name for name, own in _documents().items() if own == split]
    gum = [name for name in names if name.startswith("GUM")]
    craft = [f"structural-annotation/treebank/penn/{n}.tree" for n in names if n not in gum]
    return {
        "ewt": list(_read(files["ewt"], f"en_ewt-ud-{split}.conllu")),
        "gum": [s for name in gum for s in _read_gum(files["gum"], name, split == "train")],
        "craft": [resolve_traces(s) for name in craft for s in _read(files["craft"], name)],
    }


def splits(files: Mapping[str, Members]) -> dict[str, list[Sentence]]:
    train, dev = (read_split(files, split).values() for split in ("train", "dev"))
    samples = (sentences[:: max(1, len(sentences) // _DEV_SENTENCES)] for sentences in dev)
    # In turns, so that a reader's `limit` takes from each.
    mixed = filter(None, chain.from_iterable(zip_longest(*samples)))
    return {"train": list(chain.from_iterable(train)), "dev": list(mixed)}


def _read_gum(members: Members, name: str, with_trees: bool) -> Iterator[Sentence]:
    """Its trees are parser output: good enough to learn from, but not to be scored against."""
    arcs = _read(members, f"dep/{name}.conllu")
    if not with_trees:
        return arcs
    joined = join_layers(_read(members, f"const/{name}.ptb"), arcs, by="position")
    return map(restore_gaps, map(_with_nominals, joined))


def _with_nominals(sentence: Sentence) -> Sentence:
    """What GUM calls NX, CRAFT calls NML."""
    assert sentence.tree is not None
    nodes = (n._replace(label="NML") if n.label == "NX" else n for n in sentence.tree.nodes)
    return replace(sentence, tree=replace(sentence.tree, nodes=tuple(nodes)))


def _read(members: Members, name: str) -> Iterator[Sentence]:
    if name not in members:
        raise MultipointerError(f"The treebank's archive lacks {name}. Get it again.")
    return File(name, members[name], None).sentences()


def _documents() -> dict[str, str]:
    rows = (line.split() for line in _SPLITS.read_text().splitlines() if line[0] != "#")
    return {name: split for split, *names in rows for name in names}


def _members(archive: Path, source: Source, *, strip: int) -> Members:
    names = {*_documents(), "train", "dev", "test"}

    def is_used(member: str) -> bool:
        return bool((match := re.fullmatch(source.members, member)) and match[1] in names)

    return read_members(archive, is_used, strip=strip)
