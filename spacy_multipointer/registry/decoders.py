"""The searches for trees that configs can name."""

from collections.abc import Callable
from typing import Any

from spacy.util import registry


@registry.misc("multipointer.ExactDecoder.v1")
def exact_decoder(*, projective: bool = False) -> Callable[..., Any]:
    from ..decoding import ExactDecoder

    return ExactDecoder(projective=projective)


@registry.misc("multipointer.GreedyDecoder.v1")
def greedy_decoder(*, projective: bool = False) -> Callable[..., Any]:
    return beam_decoder(beam_size=1, projective=projective)


@registry.misc("multipointer.BeamDecoder.v1")
def beam_decoder(*, beam_size: int = 10, projective: bool = False) -> Callable[..., Any]:
    from ..decoding import BeamDecoder

    return BeamDecoder(beam_size=beam_size, projective=projective)
