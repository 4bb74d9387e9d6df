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
    """Each word's given tag, which is empty if it has none, or `None` if no tags are read."""
    groups: Sequence[Group]
    context: Any = None
    """Another model's `(words, context_size)` vectors, if the encoder reads those."""
