"""All decoding: arrays of scores go in, and trees, spans and orders come out."""

from .permutations import BeamPermutationDecoder, ExactPermutationDecoder, PermutationDecoder
from .trees import BeamDecoder, ExactDecoder, TreeDecoder
