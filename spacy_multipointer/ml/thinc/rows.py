"""Between spaCy's array for each Doc, a row a token, and one tensor with a row a word."""

from collections.abc import Sequence
from typing import Any

from thinc.api import Ops, torch2xp, xp2torch
from thinc.types import Floats2d
from torch import Tensor

from ...tokens.words import Words

__all__ = ["join_arrays", "join_rows", "split_rows"]


def join_arrays(ops: Ops, words: Words, arrays: Sequence[Floats2d]) -> Any:
    joined = ops.xp.concatenate([ops.xp.asarray(array) for array in arrays if len(array)])
    return joined[ops.xp.asarray(words.rows)] if len(joined) > len(words) else joined


def join_rows(ops: Ops, words: Words, arrays: Sequence[Floats2d]) -> Tensor:
    return xp2torch(join_arrays(ops, words, arrays))


def split_rows(ops: Ops, words: Words, vectors: Tensor | Floats2d) -> list[Floats2d]:
    """White space gets zeros."""
    joined = torch2xp(vectors.float(), ops=ops) if isinstance(vectors, Tensor) else vectors
    if words.doc_rows[-1] > len(words):
        spaced: Any = ops.alloc2f(int(words.doc_rows[-1]), vectors.shape[1])
        spaced[ops.xp.asarray(words.rows)] = joined
        joined = spaced
    return [joined[rows] for _, rows in words.doc_slices()]  # type: ignore[misc]
