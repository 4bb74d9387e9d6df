"""Which phrases hardly ever hold a second one of their kind over their last word alone.

The parser builds the VP `that ... saw`, while the unary tagger sees a verb with nothing after it,
and gives it a VP of its own.
"""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from ...trees.transforms.augmented import joined_category, split_chain, split_label
from ..arrays import Flags, Ints

# A category is not doubled if the training data does so in under one in this many cases.
_RARITY = 100


def find_undoubled(heads: Ints, labels: Sequence[str], chains: Sequence[str | None]) -> list[str]:
    """The categories, from each word's arc and the chain of phrases above it."""
    seen: Counter[str] = Counter()
    doubled: Counter[str] = Counter()
    for row, category in phrases_ended(heads, labels, np.ones(len(heads), bool)).items():
        seen[category] += 1
        doubled[category] += split_chain(chains[row] or "")[0] == category
    return sorted(name for name in seen if (doubled[name] + 1) * _RARITY <= seen[name])


def phrases_ended(heads: Ints, labels: Sequence[str], wanted: Flags) -> dict[int, str]:
    """The category of each wanted word's lowest phrase, if the word is its head and its end."""
    rows = np.flatnonzero((heads >= 0) & wanted[heads.clip(0)])
    categories = {}
    for row, head in zip(rows.tolist(), heads[rows].tolist(), strict=True):
        if split_label(labels[row])[1] == 1:
            if row < head:
                categories[head] = joined_category(labels[row])
            else:
                categories.pop(head, None)
    return categories
