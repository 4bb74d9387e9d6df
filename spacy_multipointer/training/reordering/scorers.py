"""The scores of the reorderer and of the continuous parsers."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from spacy.training import Example

from ...scoring import Counts
from ...tokens.storage.records import read_columns
from ...tokens.words import Words
from ...trees.transforms.arrangement import canonical_positions
from ..gold import Gold, stored_trees
from ..scorers import score_trees

_ORDER_SCORES = (
    "order_acc",
    "order_las",
    "moved_p",
    "moved_r",
    "moved_f",
    "moved_gold",
    "moved_pred",
)


def score_constituents(examples: Iterable[Example], **_: Any) -> dict[str, float | None]:
    """Return the scores of `score_trees` for constituents alone."""
    scores = score_trees(examples, dependencies=False)
    return {name: value for name, value in scores.items() if name != "joint_las"}


def score_order(examples: Iterable[Example], **_: Any) -> dict[str, float | None]:
    """Return the scores of the predicted order, over all words of the references' trees.

    A word is placed right if it moves as far as it should, which is also defined where the tokens
    or sentences differ. A moved word counts as found only if it is placed right.
    """
    examples = list(examples)
    words = Words([example.predicted for example in examples])
    gold = Gold(words, examples)
    # NaN is a word without an arrangement, and equals nothing.
    expected = np.full(len(gold.reference), np.nan)
    for start, tree in zip(gold.reference.bounds, stored_trees(gold.reference), strict=False):
        if tree is not None:
            steps = np.array(canonical_positions(tree)) - np.arange(tree.n_words)
            expected[start : start + tree.n_words] = steps
    is_known = ~np.isnan(expected)
    if not is_known.any():
        return dict.fromkeys(_ORDER_SCORES)

    stored = read_columns(words, "order", {"positions": None, "moved": None})
    steps = np.array(stored["positions"], float) - (np.arange(len(words)) - words.sentence_firsts)
    labels = np.array(stored["moved"], float)
    is_right = steps == np.append(expected, np.nan)[gold.matches]
    is_moved = (np.abs(steps) > 0) & np.append(is_known, True)[gold.matches]
    moved = Counts(
        matched=int((is_right & is_moved).sum()),
        gold=int((np.abs(expected) > 0).sum()),
        predicted=int(is_moved.sum()),
    )
    # Without a labeller, the label is what the position shows.
    is_labelled_right = is_right & (np.isnan(labels) | (labels == is_moved))
    total = int(is_known.sum())
    accuracies = int(is_right.sum()) / total, int(is_labelled_right.sum()) / total
    shares = moved.gold / total, moved.predicted / total
    values = (*accuracies, moved.precision, moved.recall, moved.f1, *shares)
    return dict(zip(_ORDER_SCORES, values, strict=True))
