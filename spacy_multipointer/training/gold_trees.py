"""The references' constituent trees, over the sentences that are predicted."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from ..tokens.layers import tree_arcs
from ..tokens.records import read_layer
from ..tokens.words import Words
from ..trees import Tree
from ..trees.transforms.augmented import decode
from .gold import Gold


def stored_trees(words: Words) -> list[Tree | None]:
    """Each sentence's tree, if it has one."""
    layers = zip(read_layer(words, "constituents"), read_layer(words, "unaries"), strict=True)
    return [
        decode(tree_arcs({"constituents": arcs, "unaries": unaries or {}})) if arcs else None
        for arcs, unaries in layers
    ]


def part_trees(gold: Gold) -> Iterator[tuple[int, Tree]]:
    """The first word and the tree of each sentence, or of each part of an over-long one.

    One is left out unless all those words are words of one reference sentence.
    """
    trees, bounds = stored_trees(gold.reference), gold.reference.bounds
    for start, end in pairwise(gold.words.part_bounds.tolist()):
        matches = gold.matches[start:end]
        first, last = np.searchsorted(bounds, matches[[0, -1]], side="right") - 1
        tree = trees[first] if matches.min() >= 0 and first == last else None
        if tree is not None and tree.n_words > end - start:
            tree = tree.select_words((matches - bounds[first]).tolist())
        if tree is not None:
            yield start, tree
