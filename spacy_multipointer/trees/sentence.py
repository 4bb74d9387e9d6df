"""A sentence: its words, and the trees over them that are known."""

from dataclasses import dataclass
from typing import NamedTuple

from .constituents import Tree, TreeError
from .dependencies import DependencyTree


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


@dataclass(frozen=True)
class Sentence:
    """Both trees, where present, cover all of `words`."""

    words: tuple[Word, ...]
    tree: Tree | None = None
    dependencies: DependencyTree | None = None
    id: str | None = None
    comments: tuple[str, ...] = ()
    """Comment lines, without the format's comment marker."""
    extra_rows: tuple[ExtraRow, ...] = ()

    def __post_init__(self) -> None:
        n_words = len(self.words)
        if self.tree is not None and self.tree.n_words != n_words:
            raise TreeError(f"there are {n_words} words but {self.tree.n_words} leaves")
        if self.dependencies is not None and len(self.dependencies.heads) != n_words:
            raise TreeError(f"there are {n_words} words but {len(self.dependencies.heads)} heads")

    @property
    def text(self) -> str:
        """The words with their spacing, without empty elements."""
        spaced = (word.text + " " * word.space_after for word in self.words if not word.is_empty)
        return "".join(spaced).removesuffix(" ")
