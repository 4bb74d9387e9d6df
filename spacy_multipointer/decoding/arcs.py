# cython: boundscheck=True
"""A batch's arcs: each word's head, found by a search, and the best labels for that arc."""

from functools import cached_property

import cython
import numpy as np

from ..trees import NO_HEAD
from .arrays import Floats, Ints
from .guesses import Guess
from .layout import Layout
from .scores import ArcScores, Group, in_chunks, tables_by_first_word
from .search.trees import TreeDecoder

# ROOT is the first label of both tasks.
ROOT_INDEX = 0


class Arcs:
    """The best arcs for a pointer's scores, which later steps may change.

    Roots get the label ROOT. With `only_roots_are_root`, no other word can get it.
    """

    part_heads: Ints
    """Each word's head, counted from the start of its part of the sentence."""
    heads: Ints
    """Each word's head, counted from the start of the batch."""
    labels: dict[str, Ints]
    """Each word's label in each column."""
    probabilities: Floats
    """The probability of each word's label in the first column."""

    def __init__(
        self, scores: ArcScores, layout: Layout, search: TreeDecoder, *, only_roots_are_root: bool
    ) -> None:
        self.layout, self._scores, self._only_roots_are_root = layout, scores, only_roots_are_root
        self.groups = list(zip(scores.groups, scores.log_probabilities(), strict=True))
        """Each group of sentences, paired with the log-probabilities of its arcs."""
        self.part_heads = np.empty(len(layout.texts), np.int64)
        for group, log_probabilities in self.groups:
            self.part_heads[group.rows] = search(log_probabilities, group.lengths)[group.mask]
        n_words = len(layout.texts)
        self.heads = layout.in_batch(self.part_heads)
        self.labels = {column: np.empty(n_words, np.int64) for column in scores.columns}
        self.probabilities = np.empty(n_words, np.float32)
        self._first = scores.columns[0]
        words = np.arange(n_words)
        for rows in in_chunks(n_words):
            self._choose_labels(words[rows])
        heads: cython.longlong[::1] = self.heads
        labels: cython.longlong[::1] = self.labels[self._first]
        probabilities: cython.float[::1] = self.probabilities
        for word in range(heads.shape[0]):
            if heads[word] < 0:
                labels[word], probabilities[word] = ROOT_INDEX, 1.0

    @cached_property
    def tables(self) -> dict[int, Floats]:
        """Each part's log-probabilities of heads, the root first, by its first word."""
        return tables_by_first_word(*zip(*self.groups, strict=True))

    def padded_heads(self, group: Group) -> Ints:
        """Return a group's `part_heads` as `(batch, length)`, with `NO_HEAD` for padding."""
        return np.where(group.mask, self.part_heads[group.words], NO_HEAD)

    def relabel(self) -> None:
        """Label anew the words whose `part_heads` have changed. The roots must be the same."""
        heads = self.layout.in_batch(self.part_heads)
        moved, self.heads = (heads != self.heads).nonzero()[0], heads
        if len(moved):
            self._choose_labels(moved)

    def logits(self, rows: Ints, heads: Ints | None = None) -> dict[str, Floats]:
        """Return each column's label logits for these rows' arcs to `heads`, or to their own."""
        logits = self._scores.label_logits(rows, self.heads[rows] if heads is None else heads)
        if self._only_roots_are_root:
            logits[self._first][:, ROOT_INDEX] = -np.inf
        return logits

    def log_probabilities(self) -> Floats:
        """Return the log-probability of each word's arc to its head in `heads`."""
        found = np.empty(len(self.heads))
        values: cython.double[::1] = found
        heads: cython.longlong[::1] = self.heads
        for group, table in self.groups:
            words: cython.longlong[:, :] = group.words
            logs: cython.float[:, :, :] = np.asarray(table, np.float32)
            for sentence in range(words.shape[0]):
                first = words[sentence, 0]
                for word in range(first, words[sentence, words.shape[1] - 1] + 1):
                    column = heads[word] - first + 1 if heads[word] >= 0 else 0
                    values[word] = logs[sentence, word - first, column]
        return found

    def log_probabilities_of(self, word: int) -> Floats:
        """Return the log-probability of each head in the word's part, followed by any padding."""
        first = self.layout.part_firsts.item(word)
        return self.tables[first][word - first, 1:]

    def _choose_labels(self, rows: Ints) -> None:
        for column, logits in self.logits(rows).items():
            guess = Guess(logits)
            self.labels[column][rows] = guess.indices
            if column == self._first:
                self.probabilities[rows] = guess.probabilities
