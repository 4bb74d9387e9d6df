# cython: boundscheck=True
"""A dependency tree whose arcs may cross."""

from collections.abc import Sequence
from dataclasses import dataclass

import cython

from .nodes import TreeError

NO_HEAD = -1


@dataclass(frozen=True)
class DependencyTree:
    """A head and a label for each word. Heads count from 0, and a root has `NO_HEAD`.

    Some treebanks give a sentence several roots, so that is allowed.
    """

    heads: tuple[int, ...]
    labels: tuple[str, ...]
    confidences: tuple[float, ...] | None = None

    def __post_init__(self) -> None:
        if len(self.labels) != len(self.heads):
            raise TreeError(f"there are {len(self.heads)} heads but {len(self.labels)} labels")
        n_words = len(self.heads)
        for word, head in enumerate(self.heads):
            if not NO_HEAD <= head < n_words:
                raise TreeError(f"the head of word {word + 1} is outside the sentence", word)
        if cycle := find_cycle(self.heads):
            raise TreeError(f"word {min(cycle) + 1} is its own ancestor", min(cycle))

    @property
    def is_projective(self) -> bool:
        """Whether no arcs cross, counting a root's arc from the left of the sentence."""
        spans = sorted((min(arc), -max(arc)) for arc in enumerate(self.heads))
        open_ends: list[int] = []
        for start, negative_end in spans:
            while open_ends and open_ends[-1] <= start:
                open_ends.pop()
            if open_ends and -negative_end > open_ends[-1]:
                return False
            open_ends.append(-negative_end)
        return True


def find_cycle(heads: Sequence[int]) -> list[int]:
    """The words on one cycle of heads; empty if there is none."""
    visitor = [-1] * len(heads)
    for start in range(len(heads)):
        word: cython.Py_ssize_t = start
        while word >= 0 and visitor[word] == -1:
            visitor[word] = start
            word = heads[word]
        if word >= 0 and visitor[word] == start:
            cycle = [word]
            while heads[cycle[-1]] != word:
                cycle.append(heads[cycle[-1]])
            return cycle
    return []


def select_arcs(arcs: DependencyTree, kept: Sequence[int]) -> DependencyTree:
    """The tree over these words in this order. For a dropped head, its nearest ancestor counts."""
    numbers = {old: new for new, old in enumerate(kept)} | {NO_HEAD: NO_HEAD}
    heads = []
    for word in kept:
        head = arcs.heads[word]
        while head not in numbers:
            head = arcs.heads[head]
        heads.append(numbers[head])
    labels = tuple(arcs.labels[word] for word in kept)
    confidences = arcs.confidences and tuple(arcs.confidences[word] for word in kept)
    return DependencyTree(tuple(heads), labels, confidences)
