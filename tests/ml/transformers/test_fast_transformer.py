"""The 8-bit transformer against the library's own."""

import numpy as np
import pytest

from spacy_multipointer.ml.fast.threads import using_threads
from tests.ml.transformers.tiny import fine_tuned, frozen, make_doc, save_transformer

WORDS = ["de", "het", "kat", "slaapt", "kind", "?", "\xad", "onbekend"]


@pytest.fixture(scope="module", params=["bert", "roberta"])
def base(extra, request, tmp_path_factory):
    return save_transformer(tmp_path_factory.mktemp(request.param), request.param)


@pytest.fixture(scope="module")
def docs():
    rng = np.random.default_rng(0)
    return [make_doc(rng.choice(WORDS, n).tolist()) for n in [1, 70, *rng.integers(1, 12, 30)]]


@pytest.mark.parametrize("make", [frozen, fine_tuned])
def test_it_is_close_to_the_library(base, docs, make):
    fast, exact = (np.concatenate(make(base, fast=fast).predict(docs)) for fast in (True, False))
    assert 0 < np.linalg.norm(fast - exact) < 0.05 * np.linalg.norm(exact)


def test_neither_the_batch_nor_the_threads_change_a_vector(base, docs):
    model = frozen(base, fast=True)
    together = np.concatenate(model.predict(docs))
    assert np.array_equal(np.concatenate([model.predict([doc])[0] for doc in docs]), together)
    with using_threads(3):
        assert np.array_equal(np.concatenate(model.predict(docs)), together)


def test_another_kind_of_model_runs_in_torch(extra, docs, tmp_path):
    name = save_transformer(tmp_path, "xlnet")
    vectors = (frozen(name, fast=fast).predict(docs[:1])[0] for fast in (True, False))
    np.testing.assert_array_equal(*vectors)
