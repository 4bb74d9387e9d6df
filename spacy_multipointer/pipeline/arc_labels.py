"""The best labels for the arcs that a decoder has chosen."""

import numpy as np
from numpy.typing import NDArray

from ..ml.torch.pointer import Pointers, Rows
from ..trees import NO_HEAD
from .labelling import Guess

__all__ = ["ArcLabels"]

Ints = NDArray[np.int64]
Floats = NDArray[np.float32]

# Both tasks' labels start with ROOT.
_ROOT_INDEX = 0
# So that their logits stay in the processor's cache.
_WORDS_AT_ONCE = 512


class ArcLabels:
    """Roots are labelled ROOT, and with `only_roots` no other word is.

    `heads` count over all the words. `prior`, `(functions, 2, labels)`, is added to the first
    column's logits, by a word's function and whether it follows its head.
    """

    columns: dict[str, Ints]
    probabilities: Floats
    """Of the labels in the first column."""

    def __init__(
        self, scores: Pointers, heads: Ints, *, only_roots: bool, prior: Floats | None = None
    ) -> None:
        self.heads = heads
        self.columns = {column: np.empty_like(heads) for column in scores.columns}
        self.probabilities = np.empty(len(heads), np.float32)
        self._scores, self._only_roots, self._prior = scores, only_roots, prior
        self._first = scores.columns[0]
        for start in range(0, len(heads), _WORDS_AT_ONCE):
            self._choose(slice(start, start + _WORDS_AT_ONCE))
        is_root = heads == NO_HEAD
        self.columns[self._first][is_root], self.probabilities[is_root] = _ROOT_INDEX, 1

    def move(self, heads: Ints) -> None:
        """Label anew the words whose heads have changed. The roots must be the same."""
        moved, self.heads = (heads != self.heads).nonzero()[0], heads
        if len(moved):
            self._choose(moved)

    def logits(self, rows: Rows) -> dict[str, Floats]:
        logits = self._scores.label_logits(self.heads, rows)
        if self._only_roots:
            logits[self._first][:, _ROOT_INDEX] = -np.inf
        if self._prior is not None:
            functions = logits["functions"].argmax(-1)
            # The first function is none, which most words have and which says nothing.
            own = functions.nonzero()[0]
            words = np.arange(*rows.indices(len(self.heads))) if isinstance(rows, slice) else rows
            follows = (words > self.heads[rows]).view(np.uint8)
            logits[self._first][own] += self._prior[functions[own], follows[own]]
        return logits

    def _choose(self, rows: Rows) -> None:
        for column, logits in self.logits(rows).items():
            guess = Guess(logits)
            self.columns[column][rows] = guess.indices
            if column == self._first:
                self.probabilities[rows] = guess.probabilities
