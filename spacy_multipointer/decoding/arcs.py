"""Each word's head, found by a search, and the best labels for those arcs."""

from collections.abc import Callable

import numpy as np

from ..trees import NO_HEAD
from .arrays import Floats, Ints
from .guesses import Guess
from .layout import Layout
from .scores import ArcScores, Group, Rows, in_chunks
from .search.trees import TreeDecoder

# Both tasks' labels start with ROOT.
ROOT_INDEX = 0


class Arcs:
    """Roots are labelled ROOT. `adjust(logits, heads, rows)` changes those rows' label logits."""

    part_heads: Ints
    """Counted from 0 in each part of a sentence."""
    heads: Ints
    """Counted over the batch."""
    labels: dict[str, Ints]
    """Each column's."""
    probabilities: Floats
    """Of the labels in the first column."""

    def __init__(
        self,
        scores: ArcScores,
        layout: Layout,
        search: TreeDecoder,
        adjust: Callable[[dict[str, Floats], Ints, Rows], None] | None,
    ) -> None:
        self.layout, self._scores, self._adjust = layout, scores, adjust
        self.groups = list(zip(scores.groups, scores.log_probabilities(), strict=True))
        """Each with the log-probabilities of its arcs."""
        self.part_heads = np.empty(len(layout.texts), np.int64)
        for group, log_probabilities in self.groups:
            self.part_heads[group.rows] = search(log_probabilities, group.lengths)[group.mask]
        self.heads = heads = layout.in_batch(self.part_heads)
        self.labels = {column: np.empty_like(heads) for column in scores.columns}
        self.probabilities = np.empty(len(heads), np.float32)
        self._tables: dict[int, Floats] = {}
        self._first = scores.columns[0]
        for rows in in_chunks(len(heads)):
            self._choose_labels(rows)
        is_root = heads == NO_HEAD
        self.labels[self._first][is_root], self.probabilities[is_root] = ROOT_INDEX, 1

    def padded_heads(self, group: Group) -> Ints:
        """`(batch, length)`, with `NO_HEAD` for padding."""
        return np.where(group.mask, self.part_heads[group.words], NO_HEAD)

    def relabel(self) -> None:
        """Label anew the words whose `part_heads` have changed. The roots must be the same."""
        heads = self.layout.in_batch(self.part_heads)
        moved, self.heads = (heads != self.heads).nonzero()[0], heads
        if len(moved):
            self._choose_labels(moved)

    def logits(self, rows: Rows, heads: Ints | None = None) -> dict[str, Floats]:
        """For the arcs to `heads`, by default the words' own."""
        heads = self.heads if heads is None else heads
        logits = self._scores.label_logits(heads, rows)
        if self._adjust is not None:
            self._adjust(logits, heads, rows)
        return logits

    def log_probabilities_of(self, word: int) -> Floats:
        """Of each word of its part as its head, and of any padding after them."""
        if not self._tables:
            for group, logs in self.groups:
                self._tables |= zip(group.words[:, 0].tolist(), logs, strict=True)
        first = self.layout.part_firsts.item(word)
        return self._tables[first][word - first, 1:]

    def _choose_labels(self, rows: Rows) -> None:
        for column, logits in self.logits(rows).items():
            guess = Guess(logits)
            self.labels[column][rows] = guess.indices
            if column == self._first:
                self.probabilities[rows] = guess.probabilities
