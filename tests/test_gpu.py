"""The GPU path: what a CPU can check of it, and tests that need a GPU."""

import os
import subprocess
import sys
from importlib.util import find_spec

import numpy as np
import pytest
import spacy
import torch
from thinc.api import Adam, NumpyOps, get_current_ops, set_current_ops
from thinc.compat import has_cupy_gpu
from torch.overrides import TorchFunctionMode
from torch.utils._pytree import tree_leaves

from spacy_multipointer.ml.inputs.groups import group_by_length
from spacy_multipointer.ml.thinc.shim import network_shims
from spacy_multipointer.ml.torch import transformer
from tests.ml.transformers.tiny import fine_tuned, make_doc, save_transformer, start, tiny_config

pytestmark = pytest.mark.transformers
needs_gpu = pytest.mark.skipif(
    not (has_cupy_gpu and torch.cuda.is_available()), reason="needs hardware: a GPU, with CuPy"
)
RECIPES = ["joint", "reorder", "joint-transformer", "joint-finetuned"]


@pytest.fixture(scope="module")
def bert(tmp_path_factory):
    if find_spec("transformers") is None:
        pytest.skip("needs the extra [transformers]")
    return save_transformer(tmp_path_factory.mktemp("bert"))


@pytest.fixture(params=RECIPES)
def config(request, sample_corpus, tmp_path):
    context = {}
    if request.param == "joint-transformer":
        context = {"layers": [1, 2], "cache": str(tmp_path / "cache")}
    if request.param.startswith("joint-"):
        context["name"] = request.getfixturevalue("bert")
    return tiny_config(request.param, sample_corpus, **context)


@pytest.fixture
def restore_ops():
    ops = get_current_ops()
    yield
    set_current_ops(ops)


class AsOnGpu(TorchFunctionMode):
    """Makes torch's meta device as strict as a GPU. It holds no values, so copies out are zeros."""

    def __torch_function__(self, function, types, args=(), kwargs=None):
        kwargs = kwargs or {}
        tensors = [x for x in tree_leaves((args, kwargs)) if isinstance(x, torch.Tensor)]
        name = function.__name__
        if any(tensor.is_meta for tensor in tensors):
            assert all(tensor.is_meta or not tensor.dim() for tensor in tensors), name
            if name == "cpu" or (name == "numpy" and kwargs.get("force")):
                zeros = torch.zeros(args[0].shape, dtype=args[0].dtype)
                return zeros if name == "cpu" else zeros.numpy()
            if name in ("item", "__bool__"):
                return 0.0 if name == "item" else False
        return function(*args, **kwargs)


def test_the_stand_in_for_a_gpu_notices_a_stray_tensor():
    with AsOnGpu(), pytest.raises(AssertionError, match="index_select"):
        torch.zeros(3, device="meta").index_select(0, torch.tensor([1]))


def test_training_and_parsing_stay_on_the_weights_device(config, monkeypatch):
    nlp, examples = start(config)
    examples = examples[:1]
    shims = [shim for _, pipe in nlp.pipeline for shim in network_shims(pipe.model)]
    for shim in shims:
        shim.network.to("meta")
        assert shim.fast_network is None

    # CuPy would carry the arrays between networks. Here they are zeros on the way.
    def to_array(tensor, ops):
        assert tensor.is_meta
        return np.zeros(tensor.shape, np.float32)

    def to_tensor(array):
        return torch.empty(array.shape, device="meta")

    monkeypatch.setattr("spacy_multipointer.ml.thinc.rows.torch2xp", to_array)
    monkeypatch.setattr("spacy_multipointer.ml.thinc.rows.xp2torch", to_tensor)
    with AsOnGpu():
        nlp.update(examples, drop=0.2, sgd=False)
        doc = nlp(make_doc(["De", "kat", "slaapt"], ["Ja", "."], vocab=nlp.vocab))
    assert len(doc._.trees) == 2
    for shim in shims:
        assert not shim.weights or any(weight.grad is not None for weight in shim.weights)


def test_groups_for_a_gpu_are_few_and_bounded(restore_ops):
    lengths = np.random.default_rng(0).integers(1, 40, 2000).tolist() + [250] * 30 + [2000]
    bounds = np.cumsum([0, *lengths])
    on_cpu = group_by_length(bounds)
    set_current_ops(NumpyOps("gpu"))
    groups = group_by_length(bounds)
    assert len(groups) < len(on_cpu) / 4
    assert sorted(np.concatenate([group.rows for group in groups])) == list(range(bounds[-1]))
    for batch, length in (group.words.shape for group in groups):
        assert batch == 1 or (batch * length <= 8192 and batch * length**2 <= 2**19)


def test_mixed_precision_gives_vectors_and_gradients_in_full_precision(bert, monkeypatch):
    docs = [make_doc(["de", "kat", "slaapt", "diep"])]
    (exact,) = fine_tuned(bert).predict(docs)
    model = fine_tuned(bert, mixed_precision=True)
    np.testing.assert_array_equal(model.predict(docs)[0], exact)

    monkeypatch.setattr(transformer, "has_bfloat16", lambda device: True)
    (mixed,) = model.predict(docs)
    assert mixed.dtype == np.float32
    assert 1e-4 < np.abs(mixed - exact).max() < 0.2
    model.begin_update(docs)[1]([exact])
    assert {weight.grad.dtype for weight in model.shims[0].weights} == {torch.float32}


@needs_gpu
def test_a_model_learns_on_a_gpu_and_loads_on_a_cpu(config, restore_ops, tmp_path):
    spacy.require_gpu()
    nlp, examples = start(config)
    shims = [shim for _, pipe in nlp.pipeline for shim in network_shims(pipe.model)]
    assert {weight.device.type for shim in shims for weight in shim.network.parameters()} == {
        "cuda"
    }
    optimizer = Adam(0.02)
    losses = [nlp.update(examples, sgd=optimizer)["parser"] for _ in range(60)]
    assert losses[-1] < 0.5 * losses[0]

    text = examples[0].reference.text
    with nlp.use_params(optimizer.averages):
        tags = [token.tag_ for token in nlp(text)]
        nlp.to_disk(tmp_path / "model")
    program = "import spacy, sys; print(*(t.tag_ for t in spacy.load(sys.argv[1])(sys.argv[2])))"
    output = subprocess.check_output(
        [sys.executable, "-c", program, tmp_path / "model", text],
        env=os.environ | {"CUDA_VISIBLE_DEVICES": ""},
        text=True,
    )
    assert np.mean(np.array(output.split()) == np.array(tags)) > 0.9


@needs_gpu
@pytest.mark.filterwarnings("ignore:A sentence of over")
def test_one_long_sentence_takes_little_gpu_memory(config, restore_ops):
    spacy.require_gpu()
    nlp, _ = start(config)
    doc = make_doc(["kat"] * 3000, *[["de", "kat", "slaapt"]] * 500, vocab=nlp.vocab)
    torch.cuda.reset_peak_memory_stats()
    assert len(nlp(doc)._.trees) == 501
    assert torch.cuda.max_memory_allocated() < 2**31
