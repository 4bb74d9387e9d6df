"""What a sentence's trees must and must not hold. Words are counted from 0 in the sentence."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple


class Bracket(NamedTuple):
    """A phrase, known by its words. It may have gaps."""

    words: tuple[int, ...]
    """The positions in ascending order."""
    label: str = ""
    """The category, or empty for any."""
    function: str | None = None
    """The role in its parent, or `None` to leave that to the parser."""


@dataclass(frozen=True)
class Constraints:
    """The parts of an analysis that are settled before the parser decides the rest."""

    phrases: Sequence[Bracket] = ()
    """Phrases that the tree must hold. Of those over the same words, the outermost comes first."""
    absent_phrases: Sequence[Bracket] = ()
    functions: Mapping[int, str] = field(default_factory=dict)
    """The roles of words in the phrases directly above them."""
    heads: Mapping[int, int] = field(default_factory=dict)
    """The dependency heads of words, with `NO_HEAD` for the root."""
    relations: Mapping[int, str] = field(default_factory=dict)
    """The dependency labels of words. A word can have one without having a head."""
    absent_arcs: Collection[tuple[int, int]] = ()
    """Pairs of a word and a head that it must not have."""


def is_root_label(label: str) -> bool:
    """Return whether this is spaCy's or a treebank's name for the root's relation."""
    return label.lower() == "root"


def is_root_category(label: str) -> bool:
    """Return whether this is a treebank's name for the node above all of a sentence's phrases."""
    return label.upper() in ("ROOT", "TOP", "VROOT")
