"""The registered names of the reordering recipe: components, networks, searches and scorers."""

from collections.abc import Callable
from typing import Any

from spacy.language import Language
from spacy.util import registry
from thinc.api import Model

from ..settings import AttachJuxtaposeSettings, ChartSettings, PointerSettings
from .common import ENCODER, MAX_LENGTH, Scorer, checked_max_length, lazy_scorer
from .signatures import spread_settings

_PARSER_CONFIG = {
    "head_rules": None,
    "max_length": MAX_LENGTH,
    "scorer": {"@scorers": "multipointer.ConstituentScorer.v1"},
}
_PARSER_WEIGHTS = {"const_f1": 1.0, "const_df1": 0.0, "const_las": None, "function_f1": None}


@Language.factory(
    "reorderer",
    assigns=["token._.canonical_position"],
    default_config={
        "model": {"@architectures": "multipointer.ReorderingNetwork.v1", "tok2vec": ENCODER},
        "target": "successors",
        "labeller": True,
        "decoder": {"@misc": "multipointer.ExactPermutationDecoder.v1"},
        "max_length": MAX_LENGTH,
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
    """Return the component that predicts the order in which a sentence's tree has no gaps.

    Each word points at its `target`, which is `"successors"` or `"positions"`, and `decoder` makes
    a permutation of those scores. With `labeller` it also learns which words move.
    """
    from ..pipeline.reordering.reorderer import Reorderer

    return Reorderer(
        nlp.vocab,
        model,
        name,
        target=target,
        labeller=labeller,
        decoder=decoder,
        max_length=checked_max_length(nlp, max_length),
        scorer=scorer,
    )


@Language.factory(
    "chart_parser",
    assigns=["doc._.constituents"],
    default_config={
        "model": {"@architectures": "multipointer.ChartNetwork.v1", "tok2vec": ENCODER},
        "loss": "cross_entropy",
        **_PARSER_CONFIG,
    },
    default_score_weights=_PARSER_WEIGHTS,
)
def make_chart_parser(
    nlp: Language,
    name: str,
    model: Model,
    loss: str,
    head_rules: str | None,
    max_length: int,
    scorer: Scorer | None,
) -> Any:
    """Return the span-based parser of the reordered words.

    `loss` is `"cross_entropy"` or `"margin"`, and `head_rules` is a name or a file.
    """
    from ..pipeline.reordering.chart_parser import ChartParser

    limit = checked_max_length(nlp, max_length)
    return ChartParser(
        nlp.vocab, model, name, loss=loss, head_rules=head_rules, max_length=limit, scorer=scorer
    )


@Language.factory(
    "multipointer_attach_juxtapose",
    assigns=["doc._.constituents"],
    default_config={
        "model": {"@architectures": "multipointer.AttachJuxtaposeNetwork.v1", "tok2vec": ENCODER},
        "beam_size": 1,
        **_PARSER_CONFIG,
    },
    default_score_weights=_PARSER_WEIGHTS,
)
def make_attach_juxtapose(
    nlp: Language,
    name: str,
    model: Model,
    beam_size: int,
    head_rules: str | None,
    max_length: int,
    scorer: Scorer | None,
) -> Any:
    """Return the incremental parser of the reordered words.

    It keeps `beam_size` partial trees for each sentence. `head_rules` is a name or a file.
    """
    from ..pipeline.reordering.attach_juxtapose_parser import AttachJuxtaposeParser

    return AttachJuxtaposeParser(
        nlp.vocab,
        model,
        name,
        beam_size=beam_size,
        head_rules=head_rules,
        max_length=checked_max_length(nlp, max_length),
        scorer=scorer,
    )


@Language.factory(
    "multipointer_outside_parser",
    assigns=["doc._.constituents"],
    default_config={"parser": None, **_PARSER_CONFIG},
    default_score_weights=_PARSER_WEIGHTS | {"const_f1": 0.0},
)
def make_outside_parser(
    nlp: Language,
    name: str,
    parser: Callable[..., Any] | None,
    head_rules: str | None,
    max_length: int,
    scorer: Scorer | None,
) -> Any:
    """Return the component that runs someone else's parser over the reordered words.

    `parser` takes lists of words, and returns a bracketed tree for each.
    """
    from ..pipeline.reordering.outside_parser import OutsideParser

    limit = checked_max_length(nlp, max_length)
    return OutsideParser(
        nlp.vocab, name, parser=parser, head_rules=head_rules, max_length=limit, scorer=scorer
    )


@registry.architectures("multipointer.ReorderingNetwork.v1")
def reordering_network(
    tok2vec: Model,
    *,
    decoder_size: int = 128,
    arc_size: int = 128,
    label_size: int = 32,
    max_distance: int = 24,
    recurrent_dropout: float = 0.0,
    shared_masks: bool = False,
) -> Model:
    """Return the reorderer's pointer network over `tok2vec`, with `PointerNetwork`'s settings."""
    from ..ml.thinc.heads import build_pointer_network

    settings = PointerSettings(
        decoder_size=decoder_size,
        arc_size=arc_size,
        label_size=label_size,
        max_distance=max_distance,
        recurrent_dropout=recurrent_dropout,
        shared_masks=shared_masks,
    )
    return build_pointer_network(tok2vec, settings, permutes=True)


@registry.architectures("multipointer.ChartNetwork.v1")
@spread_settings
def chart_network(tok2vec: Model, settings: ChartSettings) -> Model:
    """Return the network over `tok2vec` that scores the labels of every span."""
    from ..ml.reordering.models import build_arranged_network

    return build_arranged_network(tok2vec, settings)


@registry.architectures("multipointer.AttachJuxtaposeNetwork.v1")
@spread_settings
def attach_juxtapose_network(tok2vec: Model, settings: AttachJuxtaposeSettings) -> Model:
    """Return the network over `tok2vec` that scores each word's action on the partial tree."""
    from ..ml.reordering.models import build_arranged_network

    return build_arranged_network(tok2vec, settings)


@registry.misc("multipointer.ExactPermutationDecoder.v1")
def exact_permutation_decoder() -> Callable[..., Any]:
    """Return the search that finds the best permutation by linear assignment."""
    from ..decoding.reordering.permutations import ExactPermutationDecoder

    return ExactPermutationDecoder()


@registry.misc("multipointer.GreedyPermutationDecoder.v1")
def greedy_permutation_decoder() -> Callable[..., Any]:
    """Return the search in which each word in turn takes its best target that is still free."""
    return beam_permutation_decoder(beam_size=1)


@registry.misc("multipointer.BeamPermutationDecoder.v1")
def beam_permutation_decoder(*, beam_size: int = 10) -> Callable[..., Any]:
    """Return the paper's search, which keeps `beam_size` partial permutations."""
    from ..decoding.reordering.permutations import BeamPermutationDecoder

    return BeamPermutationDecoder(beam_size)


@registry.misc("multipointer.SuPar.v1")
def supar_parser(model: str) -> Callable[..., Any]:
    """Return SuPar's parser with this path or name. It needs `MULTIPOINTER_ALLOW_PICKLE=1`."""
    from ..pipeline.reordering.adapters import SuPar

    return SuPar(model)


@registry.misc("multipointer.Benepar.v1")
def benepar_parser(model: str) -> Callable[..., Any]:
    """Return benepar's parser with this path or name. It needs `MULTIPOINTER_ALLOW_PICKLE=1`."""
    from ..pipeline.reordering.adapters import Benepar

    return Benepar(model)


@registry.scorers("multipointer.OrderScorer.v1")
def order_scorer() -> Scorer:
    """Return the scorer of the predicted order, and of the words that move."""
    return lazy_scorer("reordering.scorers:score_order")


@registry.scorers("multipointer.ConstituentScorer.v1")
def constituent_scorer() -> Scorer:
    """Return the scorer of the constituents alone."""
    return lazy_scorer("reordering.scorers:score_constituents")
