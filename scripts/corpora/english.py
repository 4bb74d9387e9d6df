"""The English corpus: UD from EWT and GUM, and constituents with gaps from MASC and CRAFT."""

import random
import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain, zip_longest
from pathlib import Path

from spacy_multipointer.trees import Sentence
from spacy_multipointer.trees.transforms.traces import resolve_traces

from . import masc, sources
from .classic_style import in_classic_style
from .download import Members, read_members
from .english_kinds import as_headline, as_instruction, as_inverted
from .extraposition import extraposed
from .hyphens import vary_hyphens
from .penn_style import in_penn_style
from .sources import Source, member, sentences_of
from .wrong_trees import without_listed

_ASSETS = Path(__file__).parents[2] / "assets"
_SPLITS = _ASSETS / "english-splits.txt"
_WRONG_TREES = _ASSETS / "english-wrong-trees.txt"
# Checkpoints are chosen, and confidences fitted, on about this many sentences of each treebank.
_DEV_SENTENCES = 400
# More biomedical text than this would crowd out the everyday kind.
_CRAFT_WORDS = 40_000
_MOST_OF_A_KIND = 500
_CRAFT_WRAPPERS = ("CAPTION", "HEADING", "TITLE")
# An archive of MASC reads the same with and without this folder.
_MASC_TOP = "masc/"


SOURCES = {
    "masc": Source(
        "en-masc/masc-ptb.tar.xz",
        "https://github.com/oanc/masc/archive/d0363fe147fab21147c1ab40aa7e20aa3fd14aaa.tar.gz",
        r"(?:annotations/Penn_Treebank|MASC-3\.0\.1-working-copy/original-annotations)/(.+)\.mrg",
        "a75e609af8faba3c1cf87487f3634e552f756745242f485b6c5b1b41131fc60b",
    ),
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
        r"dep/(GUM_\w+)\.conllu",
        "0dd7ea30c4d9643d9403f66b17566176b9c232ecf65ee9d932854ddc3f1a19ac",
    ),
    "craft": Source(
        "en-craft/craft.tar.xz",
        "https://github.com/UCDenver-ccp/CRAFT/archive/"
        "2abe82b8bb8089448b84937d5f61d8c218011322.tar.gz",
        r"structural-annotation/treebank/penn/(\d+)\.tree",
        "c0a68a2275cb55012c97b10300f1f3b4ef026f29e51abfc9f108409896d37dd2",
    ),
}


def from_folder(folder: Path, downloads: Path = _ASSETS / "downloads") -> dict[str, Members]:
    """A folder need not hold MASC, which is then downloaded."""
    own = {n: s for n, s in SOURCES.items() if n != "masc" or (folder / s.archive).is_file()}
    files = sources.from_folder(folder, own, _members)
    return from_upstream(downloads, {n: s for n, s in SOURCES.items() if n not in own}) | files


def from_upstream(downloads: Path, wanted: Mapping[str, Source]) -> dict[str, Members]:
    return sources.from_upstream(downloads, wanted, _members)


def read_split(files: Mapping[str, Members], split: str) -> dict[str, list[Sentence]]:
    """Each treebank's sentences, with traces resolved."""
    craft = list(map(_from_craft, _read_craft(files, split)))
    return _read_everyday(files, split) | {"craft": craft}


def masc_with_traces(files: Mapping[str, Members], split: str) -> list[Sentence]:
    """MASC's own continuous trees, cleaned. Only the training split is filtered."""
    paths = {m[1]: p for p in files["masc"] if (m := re.fullmatch(SOURCES["masc"].members, p))}
    documents = (member(files["masc"], paths.get(name, name)) for name in _names(split, ".+/.+"))
    sentences = chain.from_iterable(map(masc.read, documents))
    if split == "train":
        return list(masc.for_training(sentences, random.Random(0)))
    return list(masc.clean(sentences))


def splits(files: Mapping[str, Members]) -> dict[str, list[Sentence]]:
    train, dev = (list(_read_everyday(files, split).values()) for split in ("train", "dev"))
    craft = list(_read_craft(files, "train"))
    n_words = sum(not word.is_empty for sentence in craft for word in sentence.words)
    train.append(list(map(_from_craft, craft[:: max(1, round(n_words / _CRAFT_WORDS))])))
    samples = (sentences[:: max(1, len(sentences) // _DEV_SENTENCES)] for sentences in dev)
    # In turns, so that a reader's `limit` takes from each.
    mixed = filter(None, chain.from_iterable(zip_longest(*samples)))
    gold, rng = without_listed(chain.from_iterable(train), _WRONG_TREES), random.Random(0)
    return {"train": vary_hyphens([*gold, *_constructed(gold, rng)], rng), "dev": list(mixed)}


def _constructed(gold: Sequence[Sentence], rng: random.Random) -> Iterator[Sentence]:
    """Yield sentences of kinds that users bring and the treebanks nearly lack."""
    yield from extraposed(gold, rng)
    for rewrite in (as_headline, as_instruction, as_inverted):
        found = list(filter(None, (rewrite(sentence, rng) for sentence in gold)))
        yield from rng.sample(found, min(len(found), _MOST_OF_A_KIND))


def _read_everyday(files: Mapping[str, Members], split: str) -> dict[str, list[Sentence]]:
    gum = (sentences_of(files["gum"], f"dep/{name}.conllu") for name in _names(split, "GUM_.+"))
    return {
        "masc": [in_classic_style(resolve_traces(s)) for s in masc_with_traces(files, split)],
        "ewt": list(sentences_of(files["ewt"], f"en_ewt-ud-{split}.conllu")),
        "gum": list(chain.from_iterable(gum)),
    }


def _read_craft(files: Mapping[str, Members], split: str) -> Iterator[Sentence]:
    """Without citations, and without its dependencies, which are not UD."""
    for name in _names(split, r"\d+"):
        path = f"structural-annotation/treebank/penn/{name}.tree"
        for sentence in sentences_of(files["craft"], path):
            if sentence.tree and all(node.label != "CIT" for node in sentence.tree.nodes):
                yield sentence


def _from_craft(sentence: Sentence) -> Sentence:
    return in_classic_style(in_penn_style(resolve_traces(sentence), unwrapped=_CRAFT_WRAPPERS))


def _names(split: str, pattern: str) -> list[str]:
    return [n for n, own in _documents().items() if own == split and re.fullmatch(pattern, n)]


def _documents() -> dict[str, str]:
    rows = (line.split() for line in _SPLITS.read_text().splitlines() if line[0] != "#")
    return {name: split for split, *names in rows for name in names}


def _members(archive: Path, source: Source, strip: int) -> Members:
    names = {*_documents(), "train", "dev", "test"}

    def is_used(path: str) -> bool:
        match = re.fullmatch(source.members, path.removeprefix(_MASC_TOP))
        return bool(match and match[1] in names)

    members = read_members(archive, is_used, strip=strip)
    return {path.removeprefix(_MASC_TOP): data for path, data in members.items()}
