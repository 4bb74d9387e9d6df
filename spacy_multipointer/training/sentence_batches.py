"""Batches of a number of sentences, as the papers count them."""

from collections.abc import Iterable, Iterator

import numpy as np
from spacy.training import Example

from ..tokens.words import Words

__all__ = ["batch_by_sentences"]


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
