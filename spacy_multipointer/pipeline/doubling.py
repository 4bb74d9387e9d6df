"""Which phrases hardly ever hold a second one of their kind over their last word alone.

The parser builds the VP `that ... saw`, while the unary tagger sees a verb with nothing after it,
and gives it a VP of its own.
"""

from collections import Counter
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from ..tokens.words import Words
from ..training.gold import stored_columns
from ..trees import NO_HEAD, ROOT_LABEL
from ..trees.transforms.augmented import joined_category, split_chain, split_label

__all__ = ["find_undoubled", "rule_out_doubles"]

# A category is not doubled if the training data does so in under one in this many cases.
_RARITY = 100


def find_undoubled(words: Words) -> list[str]:
    """The categories, from words with their stored trees."""
    chains = stored_columns(words, "unaries", {"labels": ""})["labels"]
    seen: Counter[str] = Counter()
    doubled: Counter[str] = Counter()
    for row, category in _phrases_ended(words, np.ones(len(words), bool)).items():
        seen[category] += 1
        doubled[category] += split_chain(chains[row] or "")[0] == category
    return sorted(name for name in seen if (doubled[name] + 1) * _RARITY <= seen[name])


def rule_out_doubles(
    words: Words, logits: NDArray[np.float32], chains: Sequence[str], undoubled: Sequence[str]
) -> None:
    """Change `(words, chains)` logits, where the best chain would double a stored phrase."""
    outermost = np.array([split_chain(chain)[0] for chain in chains])
    suspects = np.isin(outermost, undoubled)[logits.argmax(-1)]
    for row, category in _phrases_ended(words, suspects).items():
        if category in undoubled:
            logits[row, outermost == category] = -np.inf


def _phrases_ended(words: Words, wanted: NDArray[np.bool_]) -> dict[int, str]:
    """The category of each wanted word's lowest phrase, if the word is its head and its end."""
    columns = stored_columns(words, "constituents", {"heads": NO_HEAD, "labels": ROOT_LABEL})
    own = np.array([NO_HEAD if head is None else head for head in columns["heads"]], np.int64)
    heads = own + words.sentence_firsts
    rows = np.flatnonzero((own != NO_HEAD) & wanted[heads])
    categories = {}
    for row, head in zip(rows.tolist(), heads[rows].tolist(), strict=True):
        label = columns["labels"][row]
        if split_label(label)[1] == 1:
            if row < head:
                categories[head] = joined_category(label)
            else:
                categories.pop(head, None)
    return categories
