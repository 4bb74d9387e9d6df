"""Transformers as encoders, or as an encoder's `context`. They leave nothing on a Doc."""

from collections.abc import Callable
from itertools import pairwise
from typing import Any

from spacy.tokens import Doc
from thinc.api import Model
from thinc.types import Floats2d

from ...tokens.words import Words
from .encoders import Encoder, no_vectors
from .rows import join_rows, split_rows
from .transformer_shims import FineTunedShim, FrozenShim

__all__ = ["build_fine_tuned_transformer", "build_frozen_transformer"]


def build_frozen_transformer(name: str, **settings: Any) -> Encoder:
    return _build("multipointer_frozen_transformer", FrozenShim(name, **settings))


def build_fine_tuned_transformer(name: str, **settings: Any) -> Encoder:
    return _build("multipointer_fine_tuned_transformer", FineTunedShim(name, **settings))


def _build(name: str, shim: FrozenShim | FineTunedShim) -> Encoder:
    return Model(name, _forward, init=_init, dims={"nO": None}, shims=[shim])


def _init(model: Any, X: Any = None, Y: Any = None) -> None:
    model.shims[0].fetch()
    model.set_dim("nO", model.shims[0].network.width)


def _forward(
    model: Any, docs: list[Doc], is_train: bool
) -> tuple[list[Floats2d], Callable[[list[Floats2d]], list[Doc]]]:
    words = Words.of(docs)
    if not len(words):
        return no_vectors(model, docs)
    sentences = [words.texts[start:end] for start, end in pairwise(words.bounds.tolist())]
    vectors = model.shims[0].encode(sentences, is_train)

    def backprop(gradients: list[Floats2d]) -> list[Doc]:
        if vectors.requires_grad:
            vectors.backward(join_rows(model.ops, words, gradients))
        return []

    return split_rows(model.ops, words, vectors), backprop
