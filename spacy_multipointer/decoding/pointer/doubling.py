"""Keeping the unary tagger from repeating a phrase that the parser has already built.

The parser builds the VP `that ... saw`, while the unary tagger sees a verb with nothing after it,
and gives it a VP of its own. That is ruled out for categories that the treebank hardly doubles.
"""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from ...trees.transforms.augmented import joined_category, split_chain, split_label
from ..arrays import Flags, Floats, Ints

# A category is not doubled if the training data does so in under one in this many cases.
_RARITY = 100


def find_undoubled(heads: Ints, labels: Sequence[str], chains: Sequence[str | None]) -> list[str]:
    """Return the categories that are hardly doubled, given each word's arc and unary chain."""
    seen: Counter[str] = Counter()
    doubled: Counter[str] = Counter()
    for row, category in _phrases_ended(heads, labels, np.ones(len(heads), bool)).items():
        seen[category] += 1
        doubled[category] += split_chain(chains[row] or "")[0] == category
    return sorted(name for name in seen if (doubled[name] + 1) * _RARITY <= seen[name])


def rule_out_doubles(
    logits: Floats,
    chains: Sequence[str],
    undoubled: Sequence[str],
    heads: Ints,
    labels: Sequence[str],
) -> None:
    """Set to minus infinity the `(words, chains)` logits that would double the arcs' phrases."""
    outermost = np.array([split_chain(chain)[0] for chain in chains])
    suspects = np.isin(outermost, undoubled)[logits.argmax(-1)]
    for row, category in _phrases_ended(heads, labels, suspects).items():
        if category in undoubled:
            logits[row, outermost == category] = -np.inf


def _phrases_ended(heads: Ints, labels: Sequence[str], wanted: Flags) -> dict[int, str]:
    """Map each wanted word that heads and ends its lowest phrase to that phrase's category."""
    rows = np.flatnonzero((heads >= 0) & wanted[heads.clip(0)])
    categories = {}
    for row, head in zip(rows.tolist(), heads[rows].tolist(), strict=True):
        if split_label(labels[row])[1] == 1:
            if row < head:
                categories[head] = joined_category(labels[row])
            else:
                categories.pop(head, None)
    return categories
