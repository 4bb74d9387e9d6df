"""A sentence: its words, and the trees over them that are known."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from .constituents import SecondaryEdge, Tree
from .dependencies import DependencyTree
from .nodes import NodeTable, TreeError


class Word(NamedTuple):
    """A word with its annotation. What a source does not give is `None`."""

    text: str
    """The word itself, with any escapes of the file format undone."""
    tag: str | None = None
    """The treebank's own part-of-speech tag."""
    pos: str | None = None
    """The universal, or coarse, part-of-speech tag."""
    lemma: str | None = None
    morph: str | None = None
    space_after: bool = True
    is_empty: bool = False
    """Whether this is a trace or another empty element, such as a Penn `-NONE-` leaf."""
    enhanced: str | None = None
    """The DEPS column of CoNLL-U, as it is written."""
    misc: str | None = None
    """The MISC column of CoNLL-U, as it is written."""


class ExtraRow(NamedTuple):
    """A CoNLL-U line that is no word: a multiword range (`1-2`) or an empty node (`8.1`)."""

    position: int
    """The number of words that come before the line."""
    columns: tuple[str, ...]


class Document(NamedTuple):
    """The text file, record or table row that a sentence comes from."""

    id: str
    metadata: tuple[tuple[str, str], ...] = ()
    """The names and values of the fields that were kept with it, such as a learner's level."""


class PartialArc(NamedTuple):
    """What a file gives of a word's arc: the head or `None`, and the label or nothing."""

    head: int | None
    label: str


@dataclass(frozen=True)
class Sentence:
    """An immutable sentence: its `words`, its constituent `tree` and its `dependencies`.

    What the source does not give is `None`. Each tree that is present covers all the words.
    """

    words: tuple[Word, ...]
    tree: Tree | None = None
    dependencies: DependencyTree | None = None
    id: str | None = None
    comments: tuple[str, ...] = ()
    """Comment lines, without the format's comment marker."""
    extra_rows: tuple[ExtraRow, ...] = ()
    document: Document | None = None
    partial_arcs: tuple[PartialArc, ...] = field(default=(), repr=False)
    """In place of `dependencies`, for a reader that was told to accept missing heads."""

    def __post_init__(self) -> None:
        n_words = len(self.words)
        if self.tree is not None and self.tree.n_words != n_words:
            raise TreeError(f"there are {n_words} words but {self.tree.n_words} leaves")
        if self.dependencies is not None and len(self.dependencies.heads) != n_words:
            raise TreeError(f"there are {n_words} words but {len(self.dependencies.heads)} heads")

    @property
    def text(self) -> str:
        """The words with their spacing, without empty elements."""
        return _join((word.text, word.space_after, word.is_empty) for word in self.words)

    @property
    def alternatives(self) -> tuple[Tree, ...]:
        """The `tree`, followed by the next best ones that the parser was asked for."""
        if self.tree is None:
            return ()
        return replace(self.tree, next_best=()), *self.tree.next_best

    def table(self) -> "SentenceTable":
        """Return the same sentence as columns."""
        tree = self.tree
        return SentenceTable(
            list(zip(*self.words, strict=True)) or [()] * len(Word._fields),
            tree.table() if tree else None,
            tree.secondary_edges if tree else (),
            self.dependencies,
            self.id,
            self.comments,
            self.extra_rows,
            self.document,
            [other.table() for other in tree.next_best] if tree else (),
        )


class SentenceTable(NamedTuple):
    """A sentence as columns, which are written without an object for each word and node."""

    words: Sequence[Sequence[Any]]
    """A column for each field of a `Word`."""
    tree: NodeTable | None
    secondary_edges: tuple[SecondaryEdge, ...]
    dependencies: DependencyTree | None
    id: str | None
    comments: tuple[str, ...]
    extra_rows: tuple[ExtraRow, ...]
    document: Document | None = None
    next_best: Sequence[NodeTable] = ()

    @property
    def text(self) -> str:
        texts, _, _, _, _, spaces, is_empty, *_ = self.words
        return _join(zip(texts, spaces, is_empty, strict=True))

    def sentence(self) -> Sentence:
        """Return the same sentence with an object for each word and node."""
        words = tuple(map(Word._make, zip(*self.words, strict=True)))
        tree = self.tree and Tree.from_table(self.tree, self.secondary_edges)
        if tree and self.next_best:
            tree = replace(tree, next_best=tuple(map(Tree.from_table, self.next_best)))
        return Sentence(words, tree, *self[3:-1])


def _join(words: Iterable[tuple[str, bool, bool]]) -> str:
    spaced = [text + " " if space else text for text, space, is_empty in words if not is_empty]
    return "".join(spaced).removesuffix(" ")
