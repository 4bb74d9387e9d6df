"""Heads: models from a batch's words to scores, over any `tok2vec` layer or listener.

In training a head's output is torch tensors, and its backprop takes a loss computed from them.
"""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

from spacy.tokens import Doc
from thinc.api import Model
from torch import Tensor, nn

from ...settings import PointerSettings, check_least
from ...tokens.words import Words
from ..torch.batching import group_by_length
from ..torch.classifier import WordClassifier
from ..torch.pointer import PointerNetwork, PointerScores
from .encoders import Encoder, learn_vocabularies
from .rows import Backprop, encode_words, to_tensor
from .shim import NetworkShim, fast_network, run_network


def build_pointer_network(
    tok2vec: Encoder, settings: PointerSettings, *, permutes: bool = False
) -> Model[Words, dict[str, PointerScores]]:
    network = partial(PointerNetwork, settings, permutes=permutes)
    model = build_head("multipointer_pointer_network", tok2vec, network, _forward)
    model.attrs["scores_spans"] = bool(settings.span_size)
    return model


def build_word_classifier(tok2vec: Encoder, hidden_size: int) -> Model[Words, dict[str, Tensor]]:
    check_least(0, hidden_size=hidden_size)
    network = partial(WordClassifier, hidden_size=hidden_size)
    forward = partial(_forward, by_sentence=False)
    return build_head("multipointer_word_classifier", tok2vec, network, forward)


def backprop_loss(vectors: Tensor, backprop_vectors: Backprop, loss: Tensor) -> Any:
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
    name: str, tok2vec: Encoder, make_network: Callable[..., nn.Module], forward: Callable[..., Any]
) -> Model:
    return Model(
        name,
        forward,
        layers=[tok2vec],
        refs={"tok2vec": tok2vec},
        attrs={"dropout_rate": 0.0},
        shims=[NetworkShim(make_network)],
    )


def _forward(
    model: Model, words: Words, is_train: bool, *, by_sentence: bool = True
) -> tuple[Any, Callable[[Tensor], Any]]:
    array, backprop_vectors = encode_words(model.layers[0], words, is_train)
    groups = [group_by_length(words.part_bounds, is_train=is_train)] if by_sentence else []
    if not is_train and (fast := fast_network(model)):
        return fast(array, *groups), backprop_vectors
    vectors = to_tensor(array, is_train)
    scores = run_network(model, vectors, *groups, is_train=is_train)
    return scores, partial(backprop_loss, vectors, backprop_vectors)
