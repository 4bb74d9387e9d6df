"""The factories of `multipointer` and of the joint recipe's components."""

from collections.abc import Callable
from dataclasses import asdict, replace
from typing import Any

from spacy.language import Language
from spacy.util import registry
from thinc.api import Model

from ..settings import MultipointerSettings, TaggerSettings
from ..tokens import register_extensions
from .common import ENCODER, MAX_LENGTH, Scorer, checked_max_length, is_assembled
from .signatures import spread_settings

register_extensions()

_CLASSIFIER = {"@architectures": "multipointer.WordClassifier.v1", "tok2vec": ENCODER}
_EXACT = {"@misc": "multipointer.ExactDecoder.v1"}
_TAGGING = ["token.tag", "token.pos", "token.lemma", "token.morph"]
_PARSE = [
    "token.head",
    "token.dep",
    "doc._.constituents",
    "doc._.dependencies",
    "doc._.trees",
    "span._.tree",
    "span._.alternatives",
    "token._.constituent",
    "token._.function",
]
_TREE_SCORES = ["dep_uas", "dep_las", "const_las", "const_f1", "const_df1"]


@Language.factory(
    "multipointer",
    assigns=["token.is_sent_start", "doc.sents", *_TAGGING, *_PARSE],
    default_config=asdict(MultipointerSettings()),
    default_score_weights=dict.fromkeys(_TREE_SCORES, 0.0),
)
@spread_settings
def make_multipointer(nlp: Language, name: str, settings: MultipointerSettings) -> Any:
    """Return the component that runs a trained pipeline inside `nlp`, on its tokens.

    `model` is a built-in model, a package or a folder. `MultipointerSettings` has the rest.
    """
    from ..pipeline.host.multipointer import Multipointer

    if settings.max_length is not None:
        settings = replace(settings, max_length=checked_max_length(nlp, settings.max_length))
    component = Multipointer(nlp, name, settings)
    # A saved pipeline is about to load its own copy of the model, whose source may be long gone.
    if is_assembled(nlp):
        component.load_model()
    return component


@Language.factory(
    "multitask_parser",
    requires=["token.is_sent_start"],
    assigns=_PARSE,
    default_config={
        "model": {"@architectures": "multipointer.PointerNetwork.v1", "tok2vec": ENCODER},
        "dependencies": True,
        "constituents": True,
        "dependency_decoder": _EXACT,
        "constituent_decoder": _EXACT,
        "gap_cost": None,
        "gap_weight": 0.0,
        "max_length": MAX_LENGTH,
        "paired_marks": True,
        "agreement": True,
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
    max_length: int,
    paired_marks: bool,
    agreement: bool,
    overwrite: bool,
    scorer: Scorer | None,
    check_ud: bool | None = None,
    function_weight: float | None = None,
    uncross: bool | None = None,
    spine_beam: int | None = None,
    vote: bool | None = None,
) -> Any:
    """Return a parser for dependencies and constituents, which share the encoder of `model`.

    dependencies, constituents: Whether to learn that task.
    dependency_decoder, constituent_decoder: The search for that task's trees.
    gap_cost: The log-probability that a gap must gain.
    gap_weight: How many times its surprise a gap also costs. It must be 0 with span scores.
    max_length: The most words that are parsed in one piece.
    check_ud: Whether to keep Universal Dependencies valid. Only 0.1.0 parsers default to false.
    paired_marks: Whether to put both brackets or quotation marks of a pair in one phrase.
    agreement: Whether to make the two trees agree, if training has learned their conventions.
    overwrite: Whether to replace heads that are set.
    function_weight, uncross, spine_beam, vote: These are removed, but saved configs have them.
    """
    from ..pipeline.migration import warn_of_removed_settings
    from ..pipeline.multitask_parser import MultitaskParser

    warn_of_removed_settings(
        name, function_weight=function_weight, uncross=uncross, spine_beam=spine_beam, vote=vote
    )
    decoders: dict[str, Any] = {}
    if dependencies:
        decoders["dependencies"] = dependency_decoder
    if constituents:
        decoders["constituents"] = constituent_decoder
    parser = MultitaskParser(
        nlp,
        model,
        name,
        decoders=decoders,
        gap_cost=gap_cost,
        gap_weight=gap_weight,
        max_length=checked_max_length(nlp, max_length),
        check_ud=check_ud is not False,
        paired_marks=paired_marks,
        agreement=agreement,
        overwrite=overwrite,
        scorer=scorer,
    )
    # A saved parser is checked once it is loaded and migrated.
    if is_assembled(nlp):
        parser.check_settings()
    return parser


@Language.factory(
    "unary_tagger",
    default_config={
        "model": _CLASSIFIER,
        "check_doubles": True,
        "scorer": {"@scorers": "multipointer.UnaryScorer.v1"},
    },
    default_score_weights={"unary_f1": 0.0},
)
def make_unary_tagger(
    nlp: Language, name: str, model: Model, check_doubles: bool, scorer: Scorer | None
) -> Any:
    """Return the component that predicts the phrases over single words.

    With `check_doubles`, a word does not get again a phrase that the parser has given it.
    """
    from ..pipeline.unary_tagger import UnaryTagger

    return UnaryTagger(nlp.vocab, model, name, check_doubles=check_doubles, scorer=scorer)


@Language.factory(
    "multipointer_tagger",
    assigns=_TAGGING,
    default_config={
        "model": _CLASSIFIER,
        **asdict(TaggerSettings()),
        "scorer": {"@scorers": "multipointer.TagScorer.v1"},
    },
    default_score_weights={"tag_acc": 0.0, "pos_acc": 0.0, "lemma_acc": 0.0, "morph_acc": 0.0},
)
@spread_settings
def make_tagger(
    nlp: Language, name: str, model: Model, scorer: Scorer | None, settings: TaggerSettings
) -> Any:
    """Return the component that sets tags and parts of speech.

    `lemmas` and `morphology` add those layers, and `overwrite` replaces values that are set.
    """
    from ..pipeline.tagger import Tagger

    return Tagger(nlp.vocab, model, name, settings, lang=nlp.lang or "", scorer=scorer)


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
    """Return the component that starts a sentence wherever the probability exceeds `threshold`."""
    from ..pipeline.senter import SentenceFinder

    return SentenceFinder(nlp.vocab, model, name, threshold=threshold, scorer=scorer)


@Language.factory("multipointer_encoder", assigns=["doc.tensor"], default_config={"model": ENCODER})
def make_encoder(nlp: Language, name: str, model: Model) -> Any:
    """Return the component that runs `model` once for all the components that listen to it."""
    from ..pipeline.encoder import Encoder

    return Encoder(nlp.vocab, model, name)


@registry.tokenizers("multipointer.NoTokenizer.v1")
def no_tokenizer() -> Callable[[Language], None]:
    """Make no tokenizer. The pipeline inside `multipointer` is given its tokens."""
    return lambda nlp: None
