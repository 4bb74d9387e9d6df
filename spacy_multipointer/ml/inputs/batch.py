"""What a sentence encoder is given."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from ...decoding.arrays import Ints
from ...decoding.scores import Group


class EncoderBatch(NamedTuple):
    """A batch's words, in sentences that are grouped by length."""

    types: Sequence[str]
    """The distinct words. Each is spelled out once, however often it occurs."""
    type_indices: Ints
    """Each word's place in `types`."""
    tags: Sequence[str] | None
    """Each word's gold tag, if the encoder reads those."""
    groups: Sequence[Group]
    context: Any = None
    """Another model's `(words, context_size)` vectors, if the encoder reads those."""
