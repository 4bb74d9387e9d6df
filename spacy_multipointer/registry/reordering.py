"""The factories and functions of the reordering recipe. docs/reordering.md has their settings.

spaCy imports this module for every pipeline, so each function imports what it needs itself.
"""

from collections.abc import Callable
from typing import Any

from spacy.language import Language
from spacy.util import registry
from thinc.api import Model

from .joint import Scorer

_MAX_LENGTH = 250
_ENCODER = {"@architectures": "multipointer.SentenceEncoder.v1"}
_TREE_SCORER = {"@scorers": "multipointer.ConstituentScorer.v1"}
_TREE_WEIGHTS = {"const_f1": 0.0, "const_df1": 0.0, "const_las": None, "function_f1": None}


@Language.factory(
    "reorderer",
    assigns=["token._.canonical_position"],
    default_config={
        "model": {"@architectures": "multipointer.ReorderingNetwork.v1", "tok2vec": _ENCODER},
        "target": "successors",
        "labeller": True,
        "decoder": {"@misc": "multipointer.ExactPermutationDecoder.v1"},
        "max_length": _MAX_LENGTH,
        "scorer": {"@scorers": "multipointer.OrderScorer.v1"},
    },
    default_score_weights={
        "order_las": 1.0,
        "order_acc": 0.0,
        "moved_f": 0.0,
        **dict.fromkeys(["moved_p", "moved_r", "moved_gold", "moved_pred"]),
    },
)
def make_reorderer(
    nlp: Language,
    name: str,
    model: Model,
    target: str,
    labeller: bool,
    decoder: Callable[..., Any],
    max_length: int,
    scorer: Scorer | None,
) -> Any:
    from ..pipeline.reorderer import Reorderer

    return Reorderer(
        nlp.vocab,
        model,
        name,
        target=target,
        labeller=labeller,
        decoder=decoder,
        max_length=max_length,
        scorer=scorer,
    )


@Language.factory(
    "chart_parser",
    assigns=["doc._.constituents"],
    default_config={
        "model": {"@architectures": "multipointer.ChartNetwork.v1", "tok2vec": _ENCODER},
        "head_rules": None,
        "max_length": _MAX_LENGTH,
        "scorer": _TREE_SCORER,
    },
    default_score_weights=_TREE_WEIGHTS | {"const_f1": 1.0},
)
def make_chart_parser(
    nlp: Language,
    name: str,
    model: Model,
    head_rules: str | None,
    max_length: int,
    scorer: Scorer | None,
) -> Any:
    from ..pipeline.chart_parser import ChartParser

    return ChartParser(
        nlp.vocab, model, name, head_rules=head_rules, max_length=max_length, scorer=scorer
    )


@Language.factory(
    "multipointer_outside_parser",
    assigns=["doc._.constituents"],
    default_config={
        "parser": None,
        "head_rules": None,
        "max_length": _MAX_LENGTH,
        "scorer": _TREE_SCORER,
    },
    default_score_weights=_TREE_WEIGHTS,
)
def make_outside_parser(
    nlp: Language,
    name: str,
    parser: Callable[..., Any] | None,
    head_rules: str | None,
    max_length: int,
    scorer: Scorer | None,
) -> Any:
    from ..pipeline.outside_parser import OutsideParser

    return OutsideParser(
        nlp.vocab, name, parser=parser, head_rules=head_rules, max_length=max_length, scorer=scorer
    )


@registry.architectures("multipointer.ChartNetwork.v1")
def chart_network(
    tok2vec: Model,
    *,
    arrange_input: bool = True,
    depth: int = 0,
    hidden_size: int = 128,
    product_size: int = 64,
    recurrent_dropout: float = 0.0,
) -> Model:
    settings = locals().copy()
    from ..ml.thinc.chart import build_chart_network

    return build_chart_network(**settings)


@registry.architectures("multipointer.ReorderingNetwork.v1")
def reordering_network(
    tok2vec: Model,
    *,
    decoder_size: int = 128,
    arc_size: int = 128,
    label_size: int = 32,
    max_distance: int = 24,
    recurrent_dropout: float = 0.0,
) -> Model:
    settings = locals().copy()
    from ..ml.thinc.heads import build_pointer_network

    return build_pointer_network(**settings, full_labeller=True, permutes=True)


@registry.misc("multipointer.ExactPermutationDecoder.v1")
def exact_permutation_decoder() -> Callable[..., Any]:
    from ..decoding import ExactPermutationDecoder

    return ExactPermutationDecoder()


@registry.misc("multipointer.GreedyPermutationDecoder.v1")
def greedy_permutation_decoder() -> Callable[..., Any]:
    from ..decoding import GreedyPermutationDecoder

    return GreedyPermutationDecoder()


@registry.misc("multipointer.BeamPermutationDecoder.v1")
def beam_permutation_decoder(*, beam_size: int = 10) -> Callable[..., Any]:
    from ..decoding import BeamPermutationDecoder

    return BeamPermutationDecoder(beam_size)


@registry.scorers("multipointer.OrderScorer.v1")
def order_scorer() -> Scorer:
    from ..training.reordering_scorers import score_order

    return score_order


@registry.scorers("multipointer.ConstituentScorer.v1")
def constituent_scorer() -> Scorer:
    from ..training.reordering_scorers import score_constituents

    return score_constituents


@registry.misc("multipointer.SuPar.v1")
def supar_parser(model: str) -> Callable[..., Any]:
    from ..pipeline.adapters import SuPar

    return SuPar(model)


@registry.misc("multipointer.Benepar.v1")
def benepar_parser(model: str) -> Callable[..., Any]:
    from ..pipeline.adapters import Benepar

    return Benepar(model)
