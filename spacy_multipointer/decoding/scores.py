"""What the decoders are given: a batch's scores, as arrays for groups of padded sentences."""

from collections.abc import Callable, Sequence
from typing import NamedTuple, Protocol

import numpy as np

from .arrays import Flags, Floats, Ints

Rows = slice | Ints
ALL = slice(None)
# The columns of labels to score. `None` is all of them.
Columns = tuple[str, ...] | None
# Each column's `(rows, labels)`.
Logits = dict[str, Floats]

_ROWS_AT_ONCE = 256


class Group(NamedTuple):
    """Sentences that are computed together."""

    words: Ints
    """`(batch, length)`: the word at each place. Padding repeats a sentence's last word."""
    lengths: Ints
    """`(batch,)`"""
    mask: Flags
    """`(batch, length)`: false for padding."""
    rows: Ints
    """`words[mask]`"""


class ArcScores(Protocol):
    """One task's scores for arcs. Labels are scored later, for the chosen arcs only."""

    @property
    def groups(self) -> Sequence[Group]: ...

    @property
    def columns(self) -> Sequence[str]:
        """The names of the columns of labels."""

    def log_probabilities(self) -> Sequence[Floats]:
        """Each group's `(batch, length, 1 + length)`, the root first."""

    def label_logits(self, targets: Ints, rows: Rows = ALL, columns: Columns = None) -> Logits:
        """For these rows' arcs to `(words,)` targets, where -1 is the root."""


class SpanScores(Protocol):
    """Scores for spans. Labels are scored later, for slices of the batch's words."""

    def charts(self) -> Sequence[Floats]:
        """Each group's `(batch, length + 1, length + 1)` as `[sentence, start, end]`."""

    def label_logits(self, starts: Ints, ends: Ints, columns: Columns = None) -> Logits: ...


class WordScores(Protocol):
    def label_logits(self, rows: Rows = ALL, columns: Columns = None) -> Logits: ...


def in_chunks(n_rows: int) -> list[slice]:
    """So few rows at a time that their logits stay in the processor's cache."""
    return [slice(start, start + _ROWS_AT_ONCE) for start in range(0, n_rows, _ROWS_AT_ONCE)]


def best_labels(label_logits: Callable[[Rows], Logits], n_rows: int) -> dict[str, Ints]:
    """Each column's best label in each row, of which there must be one or more."""
    parts = [
        {column: logits.argmax(-1) for column, logits in label_logits(rows).items()}
        for rows in in_chunks(n_rows)
    ]
    return {column: np.concatenate([part[column] for part in parts]) for column in parts[0]}
