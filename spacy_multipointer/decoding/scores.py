"""What the decoders are given: a batch's scores, as arrays for groups of padded sentences."""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple, Protocol

import numpy as np

from .arrays import Flags, Floats, Ints

Rows = slice | Ints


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

    @property
    def destinations(self) -> Ints:
        """`words`, with -1 for padding: results go to a table that has a spare last row."""
        return np.where(self.mask, self.words, -1)


class ArcScores(Protocol):
    """One task's scores for arcs. Labels are scored later, for the chosen arcs only."""

    @property
    def groups(self) -> Sequence[Group]: ...

    @property
    def columns(self) -> Sequence[str]:
        """The names of the columns of labels."""

    def log_probabilities(self) -> Sequence[Floats]:
        """Each group's `(batch, length, 1 + length)`, the root first."""

    def label_logits(self, targets: Ints, rows: Rows = slice(None)) -> dict[str, Floats]:
        """Each column's logits for these rows' arcs to `(words,)` targets, where -1 is the root."""


class SpanScores(Protocol):
    """Scores for spans. Labels are scored later, for slices of the batch's words."""

    def charts(self) -> Sequence[Floats]:
        """Each group's `(batch, length + 1, length + 1)` as `[sentence, start, end]`."""

    def label_logits(self, starts: Ints, ends: Ints) -> dict[str, Floats]:
        """Each column's logits, `(spans, labels)`."""


class Guess:
    """The best label of each word in one column, from `(words, labels)` logits."""

    def __init__(self, logits: Floats) -> None:
        self.logits = logits
        self.indices: Ints = logits.argmax(-1)

    @cached_property
    def probabilities(self) -> Floats:
        shares = self.logits - self.logits[np.arange(len(self.logits)), self.indices, None]
        return 1 / np.einsum("ij->i", np.exp(shares, out=shares))
