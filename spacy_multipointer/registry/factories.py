"""The component factories. Their settings are documented in docs/components.md.

spaCy imports this module for every pipeline, so each factory imports its component itself.
"""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from spacy.language import Language
from thinc.api import Model

from ..tokens.extensions import register_extensions
from . import joint, reordering, training, transformers
from .joint import Scorer

__all__ = ["joint", "reordering", "training", "transformers"]

register_extensions()

MAX_LENGTH = 250

_ENCODER = {"@architectures": "multipointer.SentenceEncoder.v1"}
_CLASSIFIER = {"@architectures": "multipointer.WordClassifier.v1", "tok2vec": _ENCODER}
_EXACT = {"@misc": "multipointer.ExactDecoder.v1"}
_TAGGING = ["token.tag", "token.pos", "token.lemma", "token.morph"]
_PARSE = [
    "token.head",
    "token.dep",
    "doc._.constituents",
    "doc._.dependencies",
    "doc._.trees",
    "span._.tree",
    "token._.constituent",
    "token._.function",
]
_TREE_SCORES = ["dep_uas", "dep_las", "const_las", "const_f1", "const_df1"]


@Language.factory(
    "multipointer",
    assigns=["token.is_sent_start", "doc.sents", *_TAGGING, *_PARSE],
    default_config={
        "model": None,
        "overwrite": False,
        "max_length": None,
        "fast": True,
        "continuous": False,
    },
    default_score_weights=dict.fromkeys(_TREE_SCORES, 0.0),
)
def make_multipointer(
    nlp: Language,
    name: str,
    model: str | Path | None,
    overwrite: bool,
    max_length: int | None,
    fast: bool,
    continuous: bool = False,
) -> Any:
    from ..pipeline.multipointer import Multipointer

    return Multipointer(
        nlp,
        name,
        model=model,
        overwrite=overwrite,
        max_length=max_length,
        fast=fast,
        continuous=continuous,
    )


@Language.factory(
    "multitask_parser",
    requires=["token.is_sent_start"],
    assigns=_PARSE,
    default_config={
        "model": {"@architectures": "multipointer.PointerNetwork.v1", "tok2vec": _ENCODER},
        "dependencies": True,
        "constituents": True,
        "dependency_decoder": _EXACT,
        "constituent_decoder": _EXACT,
        "gap_cost": None,
        "gap_weight": 0.0,
        "function_weight": 0.0,
        "max_length": MAX_LENGTH,
        "overwrite": False,
        "scorer": {"@scorers": "multipointer.TreeScorer.v1"},
    },
    default_score_weights={
        **dict.fromkeys(_TREE_SCORES, 0.0),
        "function_f1": None,
        "joint_las": 1.0,
    },
)
def make_multitask_parser(
    nlp: Language,
    name: str,
    model: Model,
    dependencies: bool,
    constituents: bool,
    dependency_decoder: Callable[..., Any],
    constituent_decoder: Callable[..., Any],
    gap_cost: float | None,
    gap_weight: float,
    function_weight: float,
    max_length: int,
    overwrite: bool,
    scorer: Scorer | None,
) -> Any:
    from ..pipeline.multitask_parser import MultitaskParser

    decoders: dict[str, Any] = {}
    if dependencies:
        decoders["dependencies"] = dependency_decoder
    if constituents:
        decoders["constituents"] = constituent_decoder
    return MultitaskParser(
        nlp.vocab,
        model,
        name,
        decoders=decoders,
        gap_cost=gap_cost,
        gap_weight=gap_weight,
        function_weight=function_weight,
        max_length=max_length,
        overwrite=overwrite,
        scorer=scorer,
    )


@Language.factory(
    "unary_tagger",
    default_config={"model": _CLASSIFIER, "scorer": {"@scorers": "multipointer.UnaryScorer.v1"}},
    default_score_weights={"unary_f1": 0.0},
)
def make_unary_tagger(nlp: Language, name: str, model: Model, scorer: Scorer | None) -> Any:
    from ..pipeline.unary_tagger import UnaryTagger

    return UnaryTagger(nlp.vocab, model, name, scorer=scorer)


@Language.factory(
    "multipointer_tagger",
    assigns=_TAGGING,
    default_config={
        "model": _CLASSIFIER,
        "lemmas": False,
        "morphology": False,
        "overwrite": False,
        "scorer": {"@scorers": "multipointer.TagScorer.v1"},
    },
    default_score_weights={"tag_acc": 0.0, "pos_acc": 0.0, "lemma_acc": 0.0, "morph_acc": 0.0},
)
def make_tagger(
    nlp: Language,
    name: str,
    model: Model,
    lemmas: bool,
    morphology: bool,
    overwrite: bool,
    scorer: Scorer | None,
) -> Any:
    from ..pipeline.tagger import Tagger

    return Tagger(
        nlp.vocab,
        model,
        name,
        lemmas=lemmas,
        morphology=morphology,
        overwrite=overwrite,
        scorer=scorer,
    )


@Language.factory(
    "multipointer_senter",
    assigns=["token.is_sent_start", "doc.sents"],
    default_config={
        "model": _CLASSIFIER | {"tok2vec": {"@architectures": "multipointer.WindowEncoder.v1"}},
        "threshold": 0.5,
        "scorer": {"@scorers": "spacy.senter_scorer.v1"},
    },
    default_score_weights={"sents_f": None, "sents_p": None, "sents_r": None},
)
def make_senter(
    nlp: Language, name: str, model: Model, threshold: float, scorer: Scorer | None
) -> Any:
    from ..pipeline.senter import SentenceFinder

    return SentenceFinder(nlp.vocab, model, name, threshold=threshold, scorer=scorer)


@Language.factory(
    "multipointer_encoder", assigns=["doc.tensor"], default_config={"model": _ENCODER}
)
def make_encoder(nlp: Language, name: str, model: Model) -> Any:
    from ..pipeline.encoder import Encoder

    return Encoder(nlp.vocab, model, name)
