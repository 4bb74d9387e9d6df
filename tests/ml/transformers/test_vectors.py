import pickle
import sys

import numpy as np
import pytest
import torch
from spacy.util import registry
from thinc.api import SGD

from spacy_multipointer.errors import MultipointerError
from tests.ml.transformers.tiny import POSITIONS, WIDTH, fine_tuned, frozen, make_doc, on_path

SENTENCES = [["de", "kat", "slaapt", "diep", "."], ["Ja"], ["het", "kind", "?", "Nee"]]


def library_vectors(name, words, layers):
    """The whole model, on one sentence, with the library's own tokenization and alignment."""
    from transformers import AutoModel, AutoTokenizer

    inputs = AutoTokenizer.from_pretrained(name)(
        words, is_split_into_words=True, return_tensors="pt", return_token_type_ids=True
    )
    model = AutoModel.from_pretrained(name, use_kernels=False)
    with torch.no_grad():
        states = model(**inputs, output_hidden_states=True).hidden_states
    mean = np.mean([states[layer][0].numpy() for layer in layers], axis=0)
    owners = np.array(inputs.word_ids())
    return np.stack([mean[owners == word].mean(0) for word in range(len(words))])


def test_layers_and_pieces_are_averaged_sentence_by_sentence(any_transformer):
    expected = np.concatenate([library_vectors(any_transformer, s, [1, 2]) for s in SENTENCES])
    (vectors,) = frozen(any_transformer, [1, 2]).predict([make_doc(*SENTENCES)])
    np.testing.assert_allclose(vectors, expected, atol=3e-3)


def test_fine_tuning_starts_from_the_last_layer(any_transformer):
    expected = np.concatenate([library_vectors(any_transformer, s, [3]) for s in SENTENCES])
    (vectors,) = fine_tuned(any_transformer).predict([make_doc(*SENTENCES)])
    np.testing.assert_allclose(vectors, expected, atol=1e-4)


def test_a_saved_transformer_needs_no_source(any_transformer):
    model, docs = frozen(any_transformer), [make_doc(*SENTENCES, ["[SEP]", "<sep>", "</s>"])]
    make = registry.architectures.get("multipointer.FrozenTransformer.v1")
    loaded = on_path(make("/gone", [1, 2])).from_bytes(model.to_bytes())
    for copy in (loaded, pickle.loads(pickle.dumps(model))):
        np.testing.assert_array_equal(copy.predict(docs)[0], model.predict(docs)[0])
    assert not loaded.shims[0].network.model.use_kernels
    with pytest.raises(MultipointerError, match="first 2 layers"):
        make("/gone", [3]).from_bytes(model.to_bytes())


def test_layers_above_the_highest_are_dropped(bert):
    names = frozen(bert, [1]).shims[0].network.state_dict()
    assert any("layer.0." in name for name in names)
    assert not any("layer.1." in name for name in names)


def test_every_word_gets_a_vector(any_transformer):
    words = ["de", "\xad", "\u200b", "\n", "k" * 90, "😀", *["kat"] * 600]
    model = frozen(any_transformer)
    vectors, empty, space = model.predict([make_doc(words), make_doc(), make_doc([" "])])
    assert np.isfinite(vectors).all()
    assert vectors.any(axis=1).tolist() == [word != "\n" for word in words]
    assert (empty.shape, space.shape) == ((0, WIDTH), (1, WIDTH))
    assert model.predict([make_doc()])[0].shape == (0, WIDTH)


def test_a_long_sentence_is_read_in_windows(bert):
    words = np.random.default_rng(0).choice(["de", "het", "een", "kat"], 100).tolist()
    size = POSITIONS - 4
    margin = size // 4
    (vectors,) = frozen(bert).predict([make_doc(words)])
    first, last = (library_vectors(bert, part, [1, 2]) for part in (words[:size], words[-size:]))
    np.testing.assert_allclose(vectors[: size - margin], first[:-margin], atol=3e-3)
    np.testing.assert_allclose(vectors[-margin:], last[-margin:], atol=3e-3)


def test_a_special_piece_in_the_text_is_text(bert):
    whole, parts = frozen(bert).predict([make_doc(["[SEP]"]), make_doc(["[", "SEP", "]"])])
    np.testing.assert_allclose(whole[0], np.average(parts, 0, [1, 3, 1]), atol=3e-3)


def step(model, optimizer):
    """Each weight's change in one step, and which had a gradient."""
    network = model.shims[0].network
    before = {name: weight.clone() for name, weight in network.named_parameters()}
    torch.manual_seed(0)
    vectors, backprop = model.begin_update([make_doc(*SENTENCES)])
    backprop([np.sign(vectors[0])])
    reached = {name for name, weight in network.named_parameters() if weight.grad is not None}
    model.finish_update(optimizer)
    changes = {n: (w - before[n]).abs().max().item() for n, w in network.named_parameters()}
    return changes, reached


def test_only_the_top_layers_learn(any_transformer):
    model = fine_tuned(any_transformer, learn_rate=0.01, top_layers=1)
    changes, reached = step(model, SGD(0.1, L2=0.1))
    moved = {name for name, change in changes.items() if change}
    assert moved and reached
    assert all("layer.2." in name for name in moved | reached)


def test_a_frozen_transformer_stays_as_it_is(bert):
    changes, reached = step(frozen(bert), SGD(0.1, L2=0.1))
    assert not reached and not any(changes.values())


@pytest.mark.parametrize(
    ("optimizer_rate", "now", "expected"),
    [
        (None, 0.5, 0.01),
        (None, 0.002, 0.002),
        (None, 0.0, 0.0),
        (0.5, 0.5, 0.01),
        (0.5, 0.1, 0.002),
    ],
)
def test_the_learning_rate_is_its_own(bert, optimizer_rate, now, expected):
    unit, _ = step(fine_tuned(bert, learn_rate=1.0), SGD(1.0, L2=0.0))
    model = fine_tuned(bert, learn_rate=0.01, optimizer_rate=optimizer_rate)
    changes, _ = step(model, SGD(now, L2=0.0))
    assert max(changes.values()) == pytest.approx(expected * max(unit.values()), rel=0.01)


@pytest.mark.parametrize(
    ("make", "settings", "message"),
    [
        (frozen, {"layers": []}, "at least one"),
        (frozen, {"layers": [0, 1]}, "the first is 1"),
        (frozen, {"layers": [4]}, "from 1 to 3"),
        (fine_tuned, {"top_layers": 4}, "has 3 layers"),
        (fine_tuned, {"top_layers": 0}, "top_layers must be above 0"),
        (fine_tuned, {"learn_rate": 0.0}, "learn_rate must be above 0"),
    ],
)
def test_wrong_settings_are_explained(bert, make, settings, message):
    with pytest.raises(MultipointerError, match=message):
        make(bert, **settings)


def test_a_folder_without_a_model_is_named(extra, tmp_path):
    with pytest.raises(MultipointerError, match=f"{tmp_path.name}.* cannot be loaded"):
        frozen(str(tmp_path))


def test_without_the_extra_the_error_names_the_command(monkeypatch):
    monkeypatch.setitem(sys.modules, "transformers", None)
    with pytest.raises(MultipointerError, match=r'pip install "spacy-multipointer\[transformers'):
        frozen("any")
