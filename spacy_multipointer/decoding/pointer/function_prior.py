"""Which phrases a function belongs in, as counted in the training data.

The network labels an arc's phrase and its function apart, and so can call a word a subject and
yet put it in the verb phrase.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from ...trees.transforms.augmented import joined_category
from ..arrays import Floats

# A function, whether the word follows its head, the category of the phrase, and how often.
Count = Sequence[Any]

_SMOOTHING = 20
# The network knows the smaller differences, as logarithms. Counting them twice makes false gaps.
_TOLERANCE = np.float32(2)


def count_places(
    functions: Sequence[str | None], follows: Sequence[bool], labels: Sequence[str | None]
) -> list[Count]:
    """From each word's function, side of its head, and label."""
    counts: Counter[tuple[str, bool, str]] = Counter()
    for (function, side, label), n in Counter(zip(functions, follows, labels, strict=True)).items():
        if function is not None and label:
            counts[function, side, joined_category(label)] += n
    return [[*place, count] for place, count in sorted(counts.items())]


def log_prior(counts: Sequence[Count], labels: Mapping[str, Sequence[str]]) -> Floats:
    """`(functions, 2, labels)`: how likely the function is in each label's phrase, on each side.

    It is 0 for the likelier phrases, and for words without a function.
    """
    categories = np.array([joined_category(label) for label in labels["constituents"]])
    rows = {function: row for row, function in enumerate(labels["functions"])}
    table = np.zeros((len(rows), 2, len(categories)), np.float32)
    overall = np.ones((len(rows), 2, 1), np.float32)
    for function, follows, category, count in counts:
        if function in rows:
            table[rows[function], int(follows), categories == category] += count
            overall[rows[function], int(follows)] += count
    # A rare phrase is taken to be like phrases in general.
    table += _SMOOTHING * overall / overall.sum(0)
    table /= table.sum(0)
    table[rows[""]] = 1
    return np.minimum(np.log(table / table.max(-1, keepdims=True)) + _TOLERANCE, 0)
