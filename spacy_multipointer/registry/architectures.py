"""The encoders, and the networks of the joint recipe, that configs can name."""

from spacy.util import registry
from thinc.api import Model

from ..settings import (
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
    """Return a BiLSTM over characters, words and the vectors of `context`, as a `tok2vec`."""
    from ..ml.thinc.encoders import build_sentence_encoder

    return build_sentence_encoder(settings, context)


@registry.architectures("multipointer.WindowEncoder.v1")
@spread_settings
def window_encoder(settings: WindowSettings) -> Model:
    """Return convolutions over hashed word features, as the sentence finder's `tok2vec`."""
    from ..ml.thinc.encoders import build_window_encoder

    return build_window_encoder(settings)


@registry.architectures("multipointer.FrozenTransformer.v1")
@spread_settings
def frozen_transformer(settings: FrozenSettings) -> Model:
    """Return the `layers` of the pretrained transformer `name`, which does not learn."""
    from ..ml.thinc.transformer_shims import FrozenShim, build_transformer

    return build_transformer("multipointer_frozen_transformer", FrozenShim(settings))


@registry.architectures("multipointer.FineTunedTransformer.v1")
@spread_settings
def fine_tuned_transformer(settings: FineTunedSettings) -> Model:
    """Return the pretrained transformer `name`, which learns whole or through adapters."""
    from ..ml.thinc.transformer_shims import FineTunedShim, build_transformer

    return build_transformer("multipointer_fine_tuned_transformer", FineTunedShim(settings))


@registry.architectures("multipointer.PointerNetwork.v1")
@spread_settings
def pointer_network(tok2vec: Model, settings: PointerSettings) -> Model:
    """Return the network over `tok2vec` that scores heads, labels and, optionally, spans."""
    from ..ml.thinc.heads import build_pointer_network

    return build_pointer_network(tok2vec, settings)


@registry.architectures("multipointer.WordClassifier.v1")
def word_classifier(tok2vec: Model, *, hidden_size: int = 0) -> Model:
    """Return a softmax layer over `tok2vec`, after a hidden one if `hidden_size` is not 0."""
    from ..ml.thinc.heads import build_word_classifier

    return build_word_classifier(tok2vec, hidden_size)
