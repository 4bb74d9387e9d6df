"""Batchers: epochs that draw equally on both kinds of tree, and batches of so many sentences."""

import random
from collections.abc import Callable, Iterable, Iterator

import numpy as np
from spacy.training import Example

from ..tokens.storage.records import read_layer
from ..tokens.words import Words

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


def batch_by_sentences(
    examples: Iterable[Example], *, size: int, max_padded: int
) -> Iterator[list[Example]]:
    """A batch ends before it would pass `size` sentences, or `max_padded` words once all its
    sentences are as long as its longest. A Doc that is too large by itself is a batch."""
    batch: list[Example] = []
    lengths: list[int] = []
    for example in examples:
        own = np.diff(Words([example.reference]).bounds).tolist()
        lengths += own
        if batch and (len(lengths) > size or len(lengths) * max(lengths, default=0) > max_padded):
            yield batch
            batch, lengths = [], own
        batch.append(example)
    if batch:
        yield batch
