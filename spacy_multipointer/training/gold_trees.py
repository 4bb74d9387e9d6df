"""The references' constituent trees, for the components that parse by reordering."""

from collections.abc import Mapping
from functools import lru_cache
from itertools import pairwise
from typing import Any

import numpy as np

from ..tokens.records import read_layer
from ..tokens.words import Words
from ..trees import Tree
from ..trees.transforms.augmented import AugmentedTree, decode
from .gold import Gold

__all__ = ["part_trees", "stored_trees"]

# A step of training asks for the same trees several times.
_decode = lru_cache(maxsize=512)(decode)


def stored_trees(words: Words) -> list[Tree | None]:
    """Each sentence's tree, if it has one."""
    layers = zip(read_layer(words, "constituents"), read_layer(words, "unaries"), strict=True)
    return [_decode(_columns(arcs, unaries or {})) if arcs else None for arcs, unaries in layers]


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


def _columns(arcs: Mapping[str, Any], unaries: Mapping[str, Any]) -> AugmentedTree:
    """In tuples, to be a key of the cache."""
    columns = {
        **arcs,
        "unaries": unaries.get("labels"),
        "unary_functions": unaries.get("functions"),
    }
    known = (name for name in AugmentedTree._fields if columns.get(name) is not None)
    return AugmentedTree(**{name: tuple(columns[name]) for name in known})
