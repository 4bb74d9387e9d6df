"""Between spaCy's array for each Doc, a row a token, and one tensor with a row a word."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from thinc.api import Ops, torch2xp, xp2torch
from thinc.types import Floats2d
from torch import Tensor

from ..tokens.words import Words

__all__ = ["join_rows", "split_rows"]


def join_rows(ops: Ops, words: Words, arrays: Sequence[Floats2d]) -> Tensor:
    joined = ops.xp.concatenate([ops.xp.asarray(array) for array in arrays if len(array)])
    if len(joined) > len(words):
        joined = joined[ops.xp.asarray(words.rows)]
    return torch.from_numpy(joined) if ops.xp is np else xp2torch(joined)


def split_rows(ops: Ops, words: Words, vectors: Tensor) -> list[Floats2d]:
    """White space gets zeros."""
    joined = torch2xp(vectors.float(), ops=ops)
    if words.doc_rows[-1] > len(words):
        spaced: Any = ops.alloc2f(int(words.doc_rows[-1]), vectors.shape[1])
        spaced[ops.xp.asarray(words.rows)] = joined
        joined = spaced
    return [joined[rows] for _, rows in words.doc_slices()]  # type: ignore[misc]
