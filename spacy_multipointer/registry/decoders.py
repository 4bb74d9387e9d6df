"""The searches, and the outside parsers, that configs can name."""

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


@registry.misc("multipointer.ExactPermutationDecoder.v1")
def exact_permutation_decoder() -> Callable[..., Any]:
    from ..decoding import ExactPermutationDecoder

    return ExactPermutationDecoder()


@registry.misc("multipointer.GreedyPermutationDecoder.v1")
def greedy_permutation_decoder() -> Callable[..., Any]:
    return beam_permutation_decoder(beam_size=1)


@registry.misc("multipointer.BeamPermutationDecoder.v1")
def beam_permutation_decoder(*, beam_size: int = 10) -> Callable[..., Any]:
    from ..decoding import BeamPermutationDecoder

    return BeamPermutationDecoder(beam_size)


@registry.misc("multipointer.SuPar.v1")
def supar_parser(model: str) -> Callable[..., Any]:
    from ..pipeline.reordering.adapters import SuPar

    return SuPar(model)


@registry.misc("multipointer.Benepar.v1")
def benepar_parser(model: str) -> Callable[..., Any]:
    from ..pipeline.reordering.adapters import Benepar

    return Benepar(model)
