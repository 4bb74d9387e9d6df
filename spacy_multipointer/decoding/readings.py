"""What both constituent decoders offer: the best trees, and a sentence's other readings."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any, NamedTuple, Protocol

import numpy as np

from .arrays import Floats, Ints
from .layout import Layout
from .phrases import Phrases
from .selection import Selection

# Readings differ in only this many of a sentence's choices, those most in doubt.
_MOST_DOUBTS = 48
# The search holds a table of the sentence's scores for each of them.
_MOST_SCORES = 4_000_000


class Reading(NamedTuple):
    """One way to parse a sentence. Several readings can give the same tree."""

    log_probability: float
    force: Callable[[Selection, int], None]
    """Changes the scores of a selected copy of the sentence, so that they give this reading."""


class PhraseDecoder(Protocol):
    """Finds constituents in a network's scores for each task."""

    def __call__(self, scores: Mapping[str, Any], layout: Layout) -> Phrases:
        """Return a batch's phrases."""

    def readings(self, sentence: Selection, n_labels: int) -> Iterator[Reading]:
        """Yield one sentence's readings, best first, with up to `n_labels` for each choice."""


def most_doubtful(doubts: Floats, n_words: int) -> Ints:
    """Return the choices to vary, given the probability of each one's second best value."""
    limit = np.clip(_MOST_SCORES // n_words**2, 2, _MOST_DOUBTS)
    return np.argsort(-doubts, kind="stable")[: min(limit, np.count_nonzero(doubts))]


def best_columns(logs: Floats, count: int) -> tuple[Ints, Floats]:
    """Return the columns and the values of each row's `count` highest scores, best first."""
    columns = np.argsort(-logs, axis=1, kind="stable")[:, :count]
    return columns, np.take_along_axis(logs, columns, axis=1)
