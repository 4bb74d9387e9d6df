"""A user's files for one split: which holds which layer, and how their sentences pair up."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from ..errors import MultipointerError
from ..treebanks import read_treebank
from ..trees import Sentence
from ..trees.transforms.empties import drop_empty
from ..trees.transforms.traces import resolve_traces
from .join import JoinBy, join_layers, pair_layers, word_mismatch

_WORDS_SHOWN = 6


@dataclass
class SplitFiles:
    """The files of one split, as `multipointer.Corpus.v1` takes them, and what they hold."""

    path: Path
    dependencies: Path | None
    """The file or folder with the dependencies, if they are to be joined with the constituents."""
    sentences: list[Sentence] = field(default_factory=list)
    """They have no empty elements. A pair whose layers disagree counts as two sentences."""
    disagreements: list[str] = field(default_factory=list)
    is_penn: bool = False
    """Whether the constituents are in plain brackets."""
    n_with_empties: int = 0


def read_split(
    paths: Sequence[Path], *, join: JoinBy, resolve: bool, encoding: str | None
) -> SplitFiles:
    """Read a split from one file or folder, or from one for each layer in either order."""
    trees: dict[Path, list[Sentence]] = {}
    arcs: dict[Path, list[Sentence]] = {}
    formats = set()
    for path in dict.fromkeys(paths):
        reader = read_treebank(path, encoding=encoding)
        for sentence in reader:
            if sentence.tree:
                trees.setdefault(path, []).append(sentence)
                formats.add(reader.format)
            elif sentence.dependencies:
                arcs.setdefault(path, []).append(sentence)
        if path not in trees and path not in arcs:
            raise MultipointerError(f"{path} holds no trees. Name a treebank's files.")
    for layer, found in (("constituents", trees), ("dependencies", arcs)):
        if len(found) > 1:
            raise MultipointerError(
                f"{' and '.join(map(str, found))} each hold {layer}. Put the files of one split "
                "and layer in a folder and name that. The dev split goes after --dev."
            )
    constituents, dependencies = (next(iter(found.values()), []) for found in (trees, arcs))
    first, *others = [*trees, *arcs]
    files = SplitFiles(first, others[0] if others else None, is_penn=formats == {"bracket"})
    if first in trees and arcs.keys() == {first} and any(s.dependencies for s in constituents):
        # The layers were joined before, and some sentences have only one.
        files.dependencies, join = None, "none"
    files.n_with_empties = sum(any(word.is_empty for word in s.words) for s in constituents)
    cleaned = list(map(resolve_traces if resolve else drop_empty, constituents))
    _pair(files, cleaned, dependencies, join)
    return files


def describe(sentence: Sentence, number: int) -> str:
    """Return a sentence's id or number and its first words, by which a user can find it."""
    words = " ".join(word.text for word in sentence.words[:_WORDS_SHOWN])
    name = f"id {sentence.id}" if sentence.id else f"sentence {number}"
    return f"{name} ({words}{' ...' * (len(sentence.words) > _WORDS_SHOWN)})"


def _pair(files: SplitFiles, trees: list[Sentence], arcs: list[Sentence], join: JoinBy) -> None:
    try:
        pairs = pair_layers(trees, arcs, by=join)
    except MultipointerError as error:
        files.disagreements.append(str(error))
        pairs = pair_layers(trees, arcs, by="none")
    for number, (one, other) in enumerate(pairs, start=1):
        if one and other and (mismatch := word_mismatch(one, other)):
            files.disagreements.append(f"{describe(one, number)}: {mismatch}")
        elif one and other:
            files.sentences += join_layers([one], [other], by="position")
            continue
        files.sentences += filter(None, (one, other))
