"""All decoding, in NumPy: arrays of scores go in, and trees, spans and orders come out."""

from .cky import best_bracketings
from .permutations import BeamPermutationDecoder, ExactPermutationDecoder, PermutationDecoder
from .trees import BeamDecoder, ExactDecoder, TreeDecoder
