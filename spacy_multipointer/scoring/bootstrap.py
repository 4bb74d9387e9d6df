"""Whether two parsers differ by more than the choice of test sentences explains."""

from collections.abc import Sequence
from typing import NamedTuple

from ..errors import MultipointerError
from .counts import Counts

_MAX_SAMPLES = 1_000_000


class Difference(NamedTuple):
    """Two parsers' scores on one measure, from 0 to 100."""

    first: float
    second: float
    difference: float
    """The first score less the second."""
    low: float
    high: float
    """With `low`, the 95% interval of the difference."""
    p_value: float
    """The chance of a difference this large, either way, if the parsers were equally good."""


def bootstrap(
    first: Sequence[Counts], second: Sequence[Counts], *, samples: int = 10_000, seed: int = 0
) -> Difference:
    """The paired bootstrap of F1, from each parser's counts for the same sentences."""
    import numpy as np  # Here, so that scoring alone starts without it.

    if not 1 <= samples <= _MAX_SAMPLES:
        raise MultipointerError(f"the number of samples must be from 1 to {_MAX_SAMPLES:,}")
    counts = np.array([first, second], dtype=np.float64)
    # Four rows, of a column for each sentence: both numerators of F1, then both denominators.
    terms = np.concatenate([200 * counts[:, :, 0], counts[:, :, 1] + counts[:, :, 2]])
    random = np.random.default_rng(abs(seed))
    size = len(first)
    draws = (np.bincount(random.integers(size, size=size), minlength=size) for _ in range(samples))
    totals = np.array([terms.sum(axis=1), *(terms @ draw for draw in draws)])
    scores = totals[:, :2] / np.maximum(totals[:, 2:], 1)
    differences = scores[:, 0] - scores[:, 1]
    observed, resampled = differences[0], differences[1:]
    # The samples centre on the observed difference. Shifted to zero, they show chance alone.
    as_large = np.count_nonzero(np.abs(resampled - observed) >= abs(observed) - 1e-9)
    low, high = np.percentile(resampled, [2.5, 97.5])
    p_value = (as_large + 1) / (samples + 1)
    return Difference(*map(float, (*scores[0], observed, low, high, p_value)))
