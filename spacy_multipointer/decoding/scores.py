"""What the decoders are given: a batch's scores, as arrays for groups of padded sentences."""

from collections.abc import Callable, Sequence
from typing import NamedTuple, Protocol

import numpy as np

from .arrays import Flags, Floats, Ints

Rows = slice | Ints
ALL = slice(None)
# These name the columns of labels to score, where `None` stands for all of them.
Columns = tuple[str, ...] | None
# Each column's logits have the shape `(rows, labels)`.
Logits = dict[str, Floats]

# The logits of so many rows stay in the processor's cache.
ROWS_AT_ONCE = 256


class Group(NamedTuple):
    """Sentences that are padded to one length and computed together."""

    words: Ints
    """The word at each place, as `(batch, length)`. Padding repeats a sentence's last word."""
    lengths: Ints
    """The number of words in each sentence."""
    mask: Flags
    """Whether each place holds a word and is not padding."""
    rows: Ints
    """All the words without the padding, which is `words[mask]`."""


class ArcScores(Protocol):
    """One task's scores for arcs. Labels are scored later, for the chosen arcs only."""

    @property
    def groups(self) -> Sequence[Group]: ...

    @property
    def columns(self) -> Sequence[str]:
        """The names of the columns of labels."""

    def log_probabilities(self) -> Sequence[Floats]:
        """Return each group's `(batch, length, 1 + length)` scores for heads, the root first."""

    def label_logits(self, words: Ints, heads: Ints, columns: Columns = None) -> Logits:
        """Score the labels of the arcs from these words to these heads, of which -1 is the root."""


class SpanScores(Protocol):
    """Scores for spans. Labels are scored later, for slices of the batch's words."""

    def charts(self) -> Sequence[Floats]:
        """Return each group's scores for spans, indexed by `[sentence, start, end]`."""

    def label_logits(self, starts: Ints, ends: Ints, columns: Columns = None) -> Logits: ...


class WordScores(Protocol):
    """Scores for the labels of single words."""

    def label_logits(self, rows: Rows = ALL, columns: Columns = None) -> Logits: ...


def tables_by_first_word(groups: Sequence[Group], logs: Sequence[Floats]) -> dict[int, Floats]:
    """Map each sentence's first word to its table in the groups' scores, with the padding."""
    return {
        first: table
        for group, tables in zip(groups, logs, strict=True)
        for first, table in zip(group.words[:, 0].tolist(), tables, strict=True)
    }


def in_chunks(n_rows: int) -> list[slice]:
    """Split the rows into slices of `ROWS_AT_ONCE`."""
    return [slice(start, start + ROWS_AT_ONCE) for start in range(0, n_rows, ROWS_AT_ONCE)]


def best_labels(label_logits: Callable[[Rows], Logits], n_rows: int) -> dict[str, Ints]:
    """Return each column's best label for each row. There must be at least one row."""
    if n_rows <= ROWS_AT_ONCE:
        return _best_columns(label_logits(ALL))
    parts = [_best_columns(label_logits(rows)) for rows in in_chunks(n_rows)]
    return {column: np.concatenate([part[column] for part in parts]) for column in parts[0]}


def _best_columns(logits: Logits) -> dict[str, Ints]:
    return {column: own.argmax(-1) for column, own in logits.items()}
