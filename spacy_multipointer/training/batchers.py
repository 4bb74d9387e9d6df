"""Batchers: epochs that draw equally on both kinds of tree, and batches of so many sentences."""

import random
from collections.abc import Callable, Iterable, Iterator

import numpy as np
from spacy.training import Example

from ..tokens.storage.records import read_layer
from ..tokens.words import Words

Batcher = Callable[[Iterable[Example]], Iterable[list[Example]]]


def balanced_batches(examples: Iterable[Example], *, batcher: Batcher) -> Iterable[list[Example]]:
    """Batch one epoch that draws equally on Docs with only constituents or only dependencies.

    The more numerous kind is sampled afresh for each epoch. The sample is as large as the other
    kind, or as the number of Docs with both layers if that is larger.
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
    """Yield batches of at most `size` sentences and `max_padded` words, padding included.

    A Doc that passes either limit by itself is a batch of its own.
    """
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
