"""The component factories."""

from collections.abc import Callable
from dataclasses import asdict
from typing import Any

from spacy.language import Language
from spacy.util import registry
from thinc.api import Model

from ..settings import MultipointerSettings, StepSettings, TaggerSettings
from ..tokens import register_extensions
from .scorers import Scorer
from .signatures import spread_settings

register_extensions()

_MAX_LENGTH = 250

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
_CONSTITUENT_SCORER = {"@scorers": "multipointer.ConstituentScorer.v1"}
_CONSTITUENT_WEIGHTS = {"const_f1": 0.0, "const_df1": 0.0, "const_las": None, "function_f1": None}


@Language.factory(
    "multipointer",
    assigns=["token.is_sent_start", "doc.sents", *_TAGGING, *_PARSE],
    default_config=asdict(MultipointerSettings()),
    default_score_weights=dict.fromkeys(_TREE_SCORES, 0.0),
)
@spread_settings
def make_multipointer(nlp: Language, name: str, settings: MultipointerSettings) -> Any:
    from ..pipeline.host.multipointer import Multipointer

    return Multipointer(nlp, name, settings)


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
        **asdict(StepSettings()),
        "max_length": _MAX_LENGTH,
        "check_ud": None,
        "paired_marks": True,
        "overwrite": False,
        "scorer": {"@scorers": "multipointer.TreeScorer.v1"},
    },
    default_score_weights={
        **dict.fromkeys(_TREE_SCORES, 0.0),
        "function_f1": None,
        "joint_las": 1.0,
    },
)
@spread_settings
def make_multitask_parser(
    nlp: Language,
    name: str,
    model: Model,
    dependencies: bool,
    constituents: bool,
    dependency_decoder: Callable[..., Any],
    constituent_decoder: Callable[..., Any],
    max_length: int,
    overwrite: bool,
    scorer: Scorer | None,
    settings: StepSettings,
    check_ud: bool | None = None,
    paired_marks: bool = True,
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
        steps=settings,
        max_length=max_length,
        check_ud=check_ud,
        paired_marks=paired_marks,
        overwrite=overwrite,
        scorer=scorer,
    )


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
    from ..pipeline.tagger import Tagger

    return Tagger(nlp.vocab, model, name, settings, scorer=scorer)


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
    from ..pipeline.reordering.reorderer import Reorderer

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
        "loss": "cross_entropy",
        "head_rules": None,
        "max_length": _MAX_LENGTH,
        "scorer": _CONSTITUENT_SCORER,
    },
    default_score_weights=_CONSTITUENT_WEIGHTS | {"const_f1": 1.0},
)
def make_chart_parser(
    nlp: Language,
    name: str,
    model: Model,
    head_rules: str | None,
    max_length: int,
    scorer: Scorer | None,
    loss: str = "cross_entropy",
) -> Any:
    from ..pipeline.reordering.chart_parser import ChartParser

    return ChartParser(
        nlp.vocab,
        model,
        name,
        loss=loss,
        head_rules=head_rules,
        max_length=max_length,
        scorer=scorer,
    )


@Language.factory(
    "multipointer_attach_juxtapose",
    assigns=["doc._.constituents"],
    default_config={
        "model": {"@architectures": "multipointer.AttachJuxtaposeNetwork.v1", "tok2vec": _ENCODER},
        "beam_size": 1,
        "head_rules": None,
        "max_length": _MAX_LENGTH,
        "scorer": _CONSTITUENT_SCORER,
    },
    default_score_weights=_CONSTITUENT_WEIGHTS | {"const_f1": 1.0},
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
    from ..pipeline.reordering.attach_juxtapose_parser import AttachJuxtaposeParser

    return AttachJuxtaposeParser(
        nlp.vocab,
        model,
        name,
        beam_size=beam_size,
        head_rules=head_rules,
        max_length=max_length,
        scorer=scorer,
    )


@Language.factory(
    "multipointer_outside_parser",
    assigns=["doc._.constituents"],
    default_config={
        "parser": None,
        "head_rules": None,
        "max_length": _MAX_LENGTH,
        "scorer": _CONSTITUENT_SCORER,
    },
    default_score_weights=_CONSTITUENT_WEIGHTS,
)
def make_outside_parser(
    nlp: Language,
    name: str,
    parser: Callable[..., Any] | None,
    head_rules: str | None,
    max_length: int,
    scorer: Scorer | None,
) -> Any:
    from ..pipeline.reordering.outside_parser import OutsideParser

    return OutsideParser(
        nlp.vocab, name, parser=parser, head_rules=head_rules, max_length=max_length, scorer=scorer
    )


@registry.tokenizers("multipointer.NoTokenizer.v1")
def no_tokenizer() -> Callable[[Language], None]:
    """For the pipeline inside `multipointer`, which is given its tokens."""
    return lambda nlp: None
