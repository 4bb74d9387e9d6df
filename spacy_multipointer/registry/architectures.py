"""The networks that configs can name."""

from spacy.util import registry
from thinc.api import Model

from ..settings import (
    AttachJuxtaposeSettings,
    ChartSettings,
    EncoderSettings,
    FineTunedSettings,
    FrozenSettings,
    PointerSettings,
    WindowSettings,
)
from .signatures import spread_settings


@registry.architectures("multipointer.SentenceEncoder.v1")
@spread_settings
def sentence_encoder(settings: EncoderSettings, *, context: Model | None = None) -> Model:
    from ..ml.thinc.encoders import build_sentence_encoder

    return build_sentence_encoder(settings, context)


@registry.architectures("multipointer.WindowEncoder.v1")
@spread_settings
def window_encoder(settings: WindowSettings) -> Model:
    from ..ml.thinc.encoders import build_window_encoder

    return build_window_encoder(settings)


@registry.architectures("multipointer.FrozenTransformer.v1")
@spread_settings
def frozen_transformer(settings: FrozenSettings) -> Model:
    from ..ml.thinc.transformer_shims import FrozenShim, build_transformer

    return build_transformer("multipointer_frozen_transformer", FrozenShim(settings))


@registry.architectures("multipointer.FineTunedTransformer.v1")
@spread_settings
def fine_tuned_transformer(settings: FineTunedSettings) -> Model:
    from ..ml.thinc.transformer_shims import FineTunedShim, build_transformer

    return build_transformer("multipointer_fine_tuned_transformer", FineTunedShim(settings))


@registry.architectures("multipointer.PointerNetwork.v1")
@spread_settings
def pointer_network(tok2vec: Model, settings: PointerSettings) -> Model:
    from ..ml.thinc.heads import build_pointer_network

    return build_pointer_network(tok2vec, settings)


@registry.architectures("multipointer.WordClassifier.v1")
def word_classifier(tok2vec: Model, *, hidden_size: int = 0) -> Model:
    from ..ml.thinc.heads import build_word_classifier

    return build_word_classifier(tok2vec, hidden_size)


@registry.architectures("multipointer.ChartNetwork.v1")
@spread_settings
def chart_network(tok2vec: Model, settings: ChartSettings) -> Model:
    from ..ml.reordering.models import build_arranged_network

    return build_arranged_network(tok2vec, settings)


@registry.architectures("multipointer.AttachJuxtaposeNetwork.v1")
@spread_settings
def attach_juxtapose_network(tok2vec: Model, settings: AttachJuxtaposeSettings) -> Model:
    from ..ml.reordering.models import build_arranged_network

    return build_arranged_network(tok2vec, settings)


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
