"""The references' constituent trees, for the components that parse by reordering."""

from itertools import pairwise

import numpy as np

from ..tokens.records import read_layer
from ..tokens.words import Words
from ..transforms.augmented import AugmentedTree, decode
from ..trees import Tree
from .gold import Gold

__all__ = ["part_trees", "stored_trees"]


def stored_trees(words: Words) -> list[Tree | None]:
    """Each sentence's tree, if it has one."""
    trees: list[Tree | None] = []
    layers = zip(read_layer(words, "constituents"), read_layer(words, "unaries"), strict=True)
    for arcs, unaries in layers:
        if arcs is None:
            trees.append(None)
            continue
        columns = {name: arcs[name] for name in AugmentedTree._fields if name in arcs}
        if unaries is not None:
            columns |= {"unaries": unaries["labels"], "unary_functions": unaries.get("functions")}  # type: ignore[dict-item]
        trees.append(decode(AugmentedTree(**columns)))
    return trees


def part_trees(gold: Gold) -> list[Tree | None]:
    """The tree over each sentence that is predicted, or over each part of an over-long one.

    It is unknown unless all those words are words of one reference sentence.
    """
    trees, bounds = stored_trees(gold.reference), gold.reference.bounds
    found = []
    for start, end in pairwise(gold.words.part_bounds.tolist()):
        matches = gold.matches[start:end]
        first, last = np.searchsorted(bounds, matches[[0, -1]], side="right") - 1
        tree = trees[first] if matches.min() >= 0 and first == last else None
        if tree is not None and tree.n_words > end - start:
            tree = tree.select_words((matches - bounds[first]).tolist())
        found.append(tree)
    return found
