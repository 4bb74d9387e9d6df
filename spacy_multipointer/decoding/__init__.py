"""All decoding: arrays of scores go in, and trees, spans and orders come out."""

from .reordering.permutations import (
    BeamPermutationDecoder,
    ExactPermutationDecoder,
    PermutationDecoder,
)
from .search.trees import BeamDecoder, ExactDecoder, TreeDecoder
