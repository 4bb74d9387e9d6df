"""Searches that turn arrays of scores into trees and permutations, in NumPy."""

from .trees import BeamDecoder, ExactDecoder, GreedyDecoder, TreeDecoder

__all__ = ["BeamDecoder", "ExactDecoder", "GreedyDecoder", "TreeDecoder"]
