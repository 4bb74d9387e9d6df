"""Searches that turn arrays of scores into trees, bracketings and permutations, in NumPy."""

from .cky import Bracketings, best_bracketings
from .permutations import (
    BeamPermutationDecoder,
    ExactPermutationDecoder,
    GreedyPermutationDecoder,
    PermutationDecoder,
)
from .trees import BeamDecoder, ExactDecoder, GreedyDecoder, TreeDecoder

__all__ = [
    "BeamDecoder",
    "BeamPermutationDecoder",
    "Bracketings",
    "ExactDecoder",
    "ExactPermutationDecoder",
    "GreedyDecoder",
    "GreedyPermutationDecoder",
    "PermutationDecoder",
    "TreeDecoder",
    "best_bracketings",
]
