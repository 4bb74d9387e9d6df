"""A corpus's sentences from its files: of one treebank, or of two layers to be joined."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Literal

from ..errors import MultipointerError
from ..treebanks import read_treebank
from ..trees import Sentence
from ..trees.transforms.empties import drop_empty
from ..trees.transforms.traces import resolve_traces
from .join import JoinBy, join_layers

Part = Literal["all", "train", "dev"]

_DEV_INTERVAL = 10


def read_sentences(
    path: Path,
    dependencies: Path | None = None,
    *,
    join: JoinBy = "auto",
    resolve: bool = False,
    encoding: str | None = None,
) -> Iterable[Sentence]:
    """Without empty elements. One folder can be given for both layers."""
    clean = resolve_traces if resolve else drop_empty
    sentences = map(clean, read_treebank(path, encoding=encoding))
    if dependencies is None:
        return sentences
    trees = [sentence for sentence in sentences if sentence.tree]
    arcs = [s for s in read_treebank(dependencies, encoding=encoding) if s.dependencies]
    if not trees or not arcs:
        place, layer = (dependencies, "dependencies") if trees else (path, "constituents")
        raise MultipointerError(
            f"{place} holds no {layer}. Give the reader the constituents as its `path`, and the "
            "dependencies as its `dependencies`."
        )
    try:
        return join_layers(trees, arcs, by=join)
    except MultipointerError as error:
        raise MultipointerError(f"{path} and {dependencies}: {error}") from None


def take_part(sentences: Iterable[Sentence], part: Part) -> Iterator[Sentence]:
    """For a treebank without splits: every tenth sentence is `dev`, and the others are `train`."""
    for number, sentence in enumerate((s for s in sentences if s.words), start=1):
        if part in ("all", "train" if number % _DEV_INTERVAL else "dev"):
            yield sentence
