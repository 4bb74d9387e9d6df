"""Transformers as encoders, or as an encoder's `context`. They leave nothing on a Doc."""

from itertools import pairwise
from typing import Any

from thinc.api import Model

from ...tokens.words import Words
from .encoders import Encoder
from .rows import Backprop, encode_docs
from .transformer_shims import TransformerShim


def build_transformer(name: str, shim: TransformerShim) -> Encoder:
    attrs = {"encode_words": _encode}
    return Model(name, encode_docs, init=_init, dims={"nO": None}, attrs=attrs, shims=[shim])


def _init(model: Any, X: Any = None, Y: Any = None) -> None:
    model.shims[0].fetch()
    model.set_dim("nO", model.shims[0].network.width)


def _encode(model: Any, words: Words, is_train: bool) -> tuple[Any, Backprop]:
    sentences = [words.texts[start:end] for start, end in pairwise(words.bounds.tolist())]
    vectors = model.shims[0].encode(sentences, is_train)
    return vectors, lambda gradient: vectors.backward(gradient) if vectors.requires_grad else []
