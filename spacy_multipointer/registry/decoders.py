"""The searches for trees that configs can name."""

from collections.abc import Callable
from typing import Any

from spacy.util import registry


@registry.misc("multipointer.ExactDecoder.v1")
def exact_decoder(*, projective: bool = False) -> Callable[..., Any]:
    """Return the search for the best tree. With `projective`, its arcs never cross."""
    from ..decoding.search.trees import ExactDecoder

    return ExactDecoder(projective=projective)


@registry.misc("multipointer.GreedyDecoder.v1")
def greedy_decoder(*, projective: bool = False) -> Callable[..., Any]:
    """Return the search in which each word in turn takes its best head that allows a tree.

    With `projective`, its arcs never cross.
    """
    return beam_decoder(beam_size=1, projective=projective)


@registry.misc("multipointer.BeamDecoder.v1")
def beam_decoder(*, beam_size: int = 10, projective: bool = False) -> Callable[..., Any]:
    """Return the left-to-right search that keeps `beam_size` partial trees.

    With `projective`, its arcs never cross.
    """
    from ..decoding.search.trees import BeamDecoder

    return BeamDecoder(beam_size=beam_size, projective=projective)
