import numpy as np
import pytest
from spacy.util import registry
from thinc.api import SGD, fix_random_seed

from spacy_multipointer.errors import MultipointerError
from spacy_multipointer.ml.torch import adapters
from spacy_multipointer.ml.torch.packing import pack
from tests.ml.transformers.tiny import fine_tuned, frozen, make_doc, on_path

SENTENCES = [["de", "kat", "slaapt", "diep", "."], ["Ja"], ["het", "kind", "?"], ["een"]]


@pytest.fixture(autouse=True)
def needs_integers():
    if not adapters.has_integers():
        pytest.skip("needs hardware: an x86 processor, for 8-bit products")


def train(model, steps=2):
    """The gradients of the last step."""
    for _ in range(steps):
        vectors, backprop = model.begin_update([make_doc(*SENTENCES)])
        backprop([np.random.default_rng(0).normal(size=vectors[0].shape).astype("f")])
        named = model.shims[0].network.named_parameters()
        gradients = {name: w.grad.numpy().copy() for name, w in named if w.grad is not None}
        model.finish_update(SGD(0.1))
    return gradients


def error(found, expected):
    return np.linalg.norm(found - expected) / np.linalg.norm(expected)


def test_training_in_integers_is_close_and_parsing_in_torch_exact(any_transformer):
    model, docs = frozen(any_transformer, int8=True), [make_doc(*SENTENCES)]
    (exact,) = frozen(any_transformer).predict(docs)
    assert 0 < error(model.begin_update(docs)[0][0], exact) < 0.05
    np.testing.assert_allclose(model.predict(docs)[0], exact, atol=3e-3)


def test_adapters_start_as_no_change_and_alone_learn(any_transformer):
    model = fine_tuned(any_transformer, adapter_size=2, depth=2, top_layers=1, learn_rate=0.1)
    docs = [make_doc(*SENTENCES)]
    (before,) = model.predict(docs)
    np.testing.assert_allclose(before, frozen(any_transformer, [2]).predict(docs)[0], atol=3e-3)
    gradients = train(model)
    assert gradients and all("layer.1." in n and ".adapter." in n for n in gradients)
    assert error(model.predict(docs)[0], before) > 1e-3


@pytest.mark.parametrize("mixed_precision", [False, True])
def test_gradients_through_integers_are_close(bert, mixed_precision):
    exact = fine_tuned(bert, adapter_size=2)
    rounded = fine_tuned(bert, adapter_size=2, int8=True, mixed_precision=mixed_precision)
    rounded.from_bytes(exact.to_bytes())
    expected, found = (
        np.concatenate([gradient.ravel() for gradient in train(model, 1).values()])
        for model in (exact, rounded)
    )
    assert 0 < error(found, expected) < 0.2


def test_merged_adapters_equal_separate_ones_and_follow_training(bert):
    fix_random_seed(0)
    model = fine_tuned(bert, adapter_size=2, int8=True, learn_rate=1.0, fast=True)
    docs = [make_doc(*SENTENCES)]
    (before,) = model.predict(docs)
    train(model)
    (merged,), (separate,) = model.predict(docs), on_path(model, fast=False).predict(docs)
    assert error(merged, separate) < min(0.05, error(before, separate) / 4)


def test_adapters_are_saved_and_must_fit(bert):
    settings = {"adapter_size": 2, "top_layers": 2, "int8": True, "learn_rate": 0.1}
    model, docs = fine_tuned(bert, fast=True, **settings), [make_doc(*SENTENCES)]
    train(model)
    make = registry.architectures.get("multipointer.FineTunedTransformer.v1")
    loaded = make("/gone", **settings).from_bytes(model.to_bytes())
    np.testing.assert_array_equal(loaded.predict(docs)[0], model.predict(docs)[0])
    for other in ({}, settings | {"top_layers": 1}, settings | {"adapter_size": 3}):
        with pytest.raises(MultipointerError, match="do not fit"):
            make("/gone", **other).from_bytes(model.to_bytes())


def test_weights_that_learn_cannot_be_integers(bert):
    with pytest.raises(MultipointerError, match="adapter_size"):
        fine_tuned(bert, int8=True)


def test_packed_rows_hold_each_sequence_once_and_whole():
    lengths = np.random.default_rng(0).integers(1, 90, 200)
    bounds = np.cumsum([0, *lengths])
    items, sequences, positions = (
        np.concatenate([array.ravel() for array in arrays])
        for arrays in zip(*pack(bounds), strict=True)
    )
    used = sequences >= 0
    assert sorted(items[used]) == list(range(bounds[-1]))
    assert (items[used] == bounds[sequences[used]] + positions[used]).all()
    assert used.mean() > 0.9
