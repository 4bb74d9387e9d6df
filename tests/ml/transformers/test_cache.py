import os
import signal
import sqlite3

import numpy as np
import pytest

from spacy_multipointer.errors import MultipointerError
from tests.ml.transformers.tiny import frozen, make_doc, save_transformer

FIRST, SECOND = ["de", "kat", "slaapt"], ["het", "kind", "niet", "."]


def train(model, *sentences):
    return model.begin_update([make_doc(*sentences)])[0][0]


def watch(model):
    """A list that gains each sentence that the transformer reads."""
    read = []
    model.shims[0].network.register_forward_pre_hook(lambda _, inputs: read.extend(inputs[0]))
    return read


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def test_a_sentence_is_computed_once_across_runs(bert, tmp_path):
    train(frozen(bert, cache=tmp_path), FIRST)
    model = frozen(bert, cache=tmp_path)
    read = watch(model)
    for _ in range(2):
        vectors = train(model, SECOND, FIRST, SECOND)
    assert read == [SECOND]
    np.testing.assert_allclose(vectors, train(frozen(bert), SECOND, FIRST, SECOND), atol=3e-3)


def test_a_reloaded_checkpoint_finds_its_vectors(bert, tmp_path):
    model = frozen(bert, cache=tmp_path)
    train(model, FIRST)
    read = watch(model.from_bytes(model.to_bytes()))
    train(model, FIRST)
    assert read == []


def test_other_layers_weights_and_words_get_their_own_vectors(extra, tmp_path):
    cache = tmp_path / "cache"
    for seed, layers in [(0, [1, 2]), (0, [2]), (1, [2])]:
        name = save_transformer(tmp_path / "model", seed=seed)
        for words in (["a b", "c"], ["a", "b c"]):
            cached = train(frozen(name, layers, cache), words)
            np.testing.assert_array_equal(cached, train(frozen(name, layers), words))


def test_parsing_never_touches_the_cache(bert, tmp_path):
    model = frozen(bert, cache=tmp_path / "cache")
    expected = model.predict([make_doc(SECOND)])[0]
    assert not (tmp_path / "cache").exists()

    train(model, FIRST)
    before = contents(tmp_path / "cache")
    for _ in range(2):
        np.testing.assert_array_equal(model.predict([make_doc(SECOND)])[0], expected)
    assert contents(tmp_path / "cache") == before


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_a_kill_in_the_middle_of_a_write_loses_nothing(bert, tmp_path):
    expected = train(frozen(bert, cache=tmp_path), FIRST)
    (path,) = tmp_path.iterdir()
    if not (child := os.fork()):
        try:
            database = sqlite3.connect(path)
            # More than SQLite holds in memory, so that the file itself is half written.
            database.execute("UPDATE cache SET vectors = zeroblob(8000000)")
        finally:
            os.kill(os.getpid(), signal.SIGKILL)
    os.waitpid(child, 0)
    assert path.stat().st_size > 1_000_000
    model = frozen(bert, cache=tmp_path)
    read = watch(model)
    np.testing.assert_array_equal(train(model, FIRST), expected)
    assert read == []


def test_a_damaged_cache_is_named(bert, tmp_path):
    train(frozen(bert, cache=tmp_path), FIRST)
    (path,) = tmp_path.iterdir()
    path.write_bytes(b"something else" * 100)
    with pytest.raises(MultipointerError, match=f"{path.name}.*Delete it"):
        train(frozen(bert, cache=tmp_path), FIRST)
