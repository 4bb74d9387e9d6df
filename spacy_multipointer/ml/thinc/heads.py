"""Heads: models from a batch's words to scores, over any `tok2vec` layer or listener.

In training a head's output is torch tensors, and its backprop takes a loss computed from them.
"""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

from spacy.tokens import Doc
from thinc.api import Model

from ...settings import PointerSettings, check_least
from ...tokens.words import Words
from ..fast.pointer import FastPointerNetwork
from ..fast.words import FastWordClassifier
from ..inputs.groups import PARSING, TRAINING, group_by_length
from .encoders import Encoder, learn_vocabularies
from .rows import Backprop, encode_words, to_tensor
from .running import fast_network, run_in_torch
from .shim import NetworkShim

if TYPE_CHECKING:
    from torch import Tensor, nn


def build_pointer_network(
    tok2vec: Encoder, settings: PointerSettings, *, permutes: bool = False
) -> Model[Words, dict[str, Any]]:
    """Return a head that scores each task's arcs. With `permutes`, the arcs give a word order."""
    shim = NetworkShim(
        partial(_pointer_network, settings, permutes=permutes),
        partial(FastPointerNetwork, settings, permutes=permutes),
    )
    model = build_head("multipointer_pointer_network", tok2vec, shim, _forward)
    model.attrs["scores_spans"] = bool(settings.span_size)
    return model


def build_word_classifier(tok2vec: Encoder, hidden_size: int) -> Model[Words, Any]:
    """Return a head that scores the labels of single words."""
    check_least(0, hidden_size=hidden_size)
    shim = NetworkShim(
        partial(_word_classifier, hidden_size=hidden_size),
        partial(FastWordClassifier, hidden_size=hidden_size),
    )
    forward = partial(_forward, by_sentence=False)
    return build_head("multipointer_word_classifier", tok2vec, shim, forward)


def backprop_loss(vectors: "Tensor", backprop_vectors: Backprop, loss: "Tensor") -> Any:
    """Pass a loss back through a head, and its gradient on to the encoder."""
    loss.backward()
    return backprop_vectors(vectors.grad)


def initialize_head(model: Model, docs: Sequence[Doc], n_labels: Mapping[str, Any]) -> None:
    """Build the weights, for all the training Docs and the numbers of labels."""
    tok2vec = model.get_ref("tok2vec")
    learn_vocabularies(tok2vec, docs)
    sample = list(docs[:10])
    tok2vec.initialize(X=sample)
    width = tok2vec.maybe_get_dim("nO") or tok2vec.predict(sample)[0].shape[1]
    model.shims[0].build(input_size=width, n_labels=n_labels)  # type: ignore[attr-defined]


def build_head(
    name: str, tok2vec: Encoder, shim: NetworkShim, forward: Callable[..., Any]
) -> Model:
    """Return a model that runs the shim's network on an encoder's vectors."""
    attrs = {"dropout_rate": 0.0}
    return Model(
        name, forward, layers=[tok2vec], refs={"tok2vec": tok2vec}, attrs=attrs, shims=[shim]
    )


def _forward(
    model: Model, words: Words, is_train: bool, *, by_sentence: bool = True
) -> tuple[Any, Backprop]:
    array, backprop_vectors = encode_words(model.layers[0], words, is_train)
    grouping = TRAINING if is_train else PARSING
    groups = [group_by_length(words.part_bounds, grouping)] if by_sentence else []
    if fast := fast_network(model, is_train):
        return fast(array, *groups), backprop_vectors
    vectors = to_tensor(array, is_train)
    scores = run_in_torch(model, vectors, *groups, is_train=is_train)
    return scores, partial(backprop_loss, vectors, backprop_vectors)


def _pointer_network(settings: PointerSettings, **arguments: Any) -> "nn.Module":
    from ..torch.pointer import PointerNetwork

    return PointerNetwork(settings, **arguments)


def _word_classifier(**arguments: Any) -> "nn.Module":
    from ..torch.classifier import WordClassifier

    return WordClassifier(**arguments)
