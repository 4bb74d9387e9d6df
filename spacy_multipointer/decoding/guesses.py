"""The best of each row's labels, and how probable it is."""

import numpy as np

from ..kernels import best_in_rows
from .arrays import Floats


class Guess:
    """Each word's best label and its softmax probability, from `(words, labels)` logits."""

    def __init__(self, logits: Floats) -> None:
        self.logits = logits
        self.indices, self.probabilities = best_in_rows(np.ascontiguousarray(logits, np.float32))
