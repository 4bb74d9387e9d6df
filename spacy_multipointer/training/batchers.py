"""Epochs that draw equally from a corpus of constituents and a corpus of dependencies."""

import random
from collections.abc import Callable, Iterable

from spacy.training import Example

from ..tokens.records import read_layer
from ..tokens.words import Words

__all__ = ["Batcher", "balanced_batches"]

Batcher = Callable[[Iterable[Example]], Iterable[list[Example]]]


def balanced_batches(examples: Iterable[Example], *, batcher: Batcher) -> Iterable[list[Example]]:
    """Of the Docs with one layer, the more numerous kind is drawn afresh for each epoch.

    As many are drawn as there are of the other kind, or with both layers if those are more.
    """
    both: list[Example] = []
    constituents: list[Example] = []
    dependencies: list[Example] = []
    for example in examples:
        has_tree = any(read_layer(Words([example.reference]), "constituents"))
        if has_tree == example.reference.has_annotation("DEP"):
            both.append(example)
        else:
            (constituents if has_tree else dependencies).append(example)
    fewer, more = sorted([constituents, dependencies], key=len)
    share = max(len(fewer), len(both))
    epoch = both + fewer + (random.sample(more, share) if 0 < share < len(more) else more)
    random.shuffle(epoch)
    return batcher(epoch)
