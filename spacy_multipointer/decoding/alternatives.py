"""A sentence's next best trees, and their probabilities."""

from collections.abc import Callable, Sequence
from itertools import islice, pairwise

import numpy as np

from ..trees import NodeTable
from ..trees.nodes import find_yields
from ..trees.transforms.augmented import AugmentedTree, decode_table, encode_table
from .arrays import Flags
from .confidence import Weights, tree_confidence
from .readings import PhraseDecoder
from .selection import Selection

Alternatives = list[tuple[AugmentedTree, float]]
_Key = tuple[str, tuple[int, ...]]

# Many readings give a tree that another gives too, so up to this many are decoded for each tree.
_READINGS_PER_TREE = 12


def find_alternatives(
    sentence: Selection,
    parse: AugmentedTree,
    count: int,
    decoder: PhraseDecoder,
    finish: Callable[[AugmentedTree], AugmentedTree],
) -> Alternatives:
    """Return up to `count` trees that differ from the parse in more than their punctuation.

    Each comes with the logarithm of how many times less probable it is than the best tree.
    `finish` does to a decoded tree what was done to the parse.
    """
    marks, readings = sentence.layout.is_punctuation, decoder.readings(sentence, count + 1)
    trees, weights = {(own := _identity(parse, marks)): parse}, {own: -np.inf}
    for _ in range(_READINGS_PER_TREE // 2):
        if len(trees) > count or not (batch := list(islice(readings, 2 * count + 2))):
            break
        copies = Selection(sentence.scores, sentence.layout, [0] * len(batch))
        for number, reading in enumerate(batch):
            reading.force(copies, number)
        decoded = decoder(copies.scores, copies.layout)
        for reading, bounds in zip(batch, pairwise(copies.bounds), strict=True):
            tree = finish(decoded.arcs.part(*bounds))
            trees.setdefault(key := _identity(tree, marks), tree)
            weights[key] = np.logaddexp(weights.get(key, -np.inf), reading.log_probability)
    best = max(weights.values())
    del weights[own]
    ranked = sorted(weights, key=weights.__getitem__, reverse=True)[:count]
    return [(trees[key], best - weights[key]) for key in ranked]


def with_probabilities(
    alternatives: Alternatives, parse: AugmentedTree, loss: float, weights: Weights, marks: Flags
) -> Alternatives:
    """Give the alternatives calibrated probabilities, beside a parse with this loss.

    A phrase has its confidence in the parse, or else the probability of the trees that hold it.
    """
    losses = loss + np.array([0, *(more for _, more in alternatives)])
    first, *probabilities = tree_confidence(losses, len(marks), weights)
    # Each is calibrated alone, so together they could be more than certain.
    if (total := sum(probabilities)) > 1 - first:
        scale = max(1 - first, 1e-4) / total
        probabilities = [float(f"{scale * own:.3g}") for own in probabilities]
    tables, own = [decode_table(tree) for tree, _ in alternatives], decode_table(parse)
    keys = [_keys(table, marks) for table in tables]
    known = dict(zip(_keys(own, marks), own.confidences, strict=True))
    found = []
    for (tree, _), table, listed, probability in zip(
        alternatives, tables, keys, probabilities, strict=True
    ):
        for node in range(table.n_words + 1, len(listed)):
            holders = (
                p for p, others in zip(probabilities, keys, strict=True) if listed[node] in others
            )
            table.confidences[node] = known.get(listed[node]) or round(sum(holders), 3)
        arcs = encode_table(table, 1.0)
        if tree.unaries is None:
            arcs = arcs._replace(unaries=None, unary_functions=None, unary_confidences=None)
        found.append((arcs, probability))
    return found


def _identity(tree: AugmentedTree, marks: Flags) -> Sequence[_Key]:
    keys = _keys(decode_table(tree), marks)[len(marks) + 1 :]
    return tuple(sorted({key for key in keys if key[1]}))


def _keys(table: NodeTable, marks: Flags) -> list[_Key]:
    """Return each node's label, and its words without the punctuation."""
    is_mark, yields = marks.tolist(), find_yields(table.parents, table.n_words)
    return [
        (label, tuple(word for word in words if not is_mark[word]))
        for label, words in zip(table.labels, yields, strict=True)
    ]
