"""Variational dropout."""

from torch import Tensor


def dropout_mask(like: Tensor, shape: tuple[int, ...], rate: float) -> Tensor:
    return like.new_empty(shape).bernoulli_(1 - rate).div_(1 - rate)


def sentence_dropout(vectors: Tensor, rate: float) -> Tensor:
    """Drop the same features of all words in a sentence. `vectors` is `(batch, length, width)`."""
    if not rate:
        return vectors
    return vectors * dropout_mask(vectors, (vectors.shape[0], 1, vectors.shape[2]), rate)
