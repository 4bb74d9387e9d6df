import shutil

import numpy as np
import pytest
import spacy
import srsly
from spacy.util import load_config
from thinc.api import SGD, Adam

from spacy_multipointer.ml.thinc.shim import network_shims
from spacy_multipointer.workflows.package import save_small
from tests.ml.transformers.tiny import analysis, save_transformer, start, tiny_config
from tests.project import PROJECT

TEXT = "De kat slaapt.\n\nWat heeft het kind ge\xadzien \u200b vandaag?"


def fit(nlp, examples, steps=12):
    """The parser's first and last loss."""
    optimizer = Adam(0.02)
    losses = [nlp.update(examples, sgd=optimizer)["parser"] for _ in range(steps)]
    return losses[0], losses[-1]


def as_guest(model):
    host = spacy.blank("nl")
    host.add_pipe("multipointer", config={"model": str(model)})
    return host


@pytest.mark.parametrize("recipe", ["joint-transformer", "joint-finetuned"])
def test_a_recipe_learns_and_loads_without_its_sources(extra, recipe, sample_corpus, tmp_path):
    sources = tmp_path / "sources"
    is_frozen = recipe == "joint-transformer"
    settings = {"layers": [1, 2], "cache": str(sources / "cache")} if is_frozen else {}
    name = save_transformer(sources)
    nlp, examples = start(tiny_config(recipe, sample_corpus, name=name, **settings))
    context = nlp.get_pipe("encoder").model.layers[0]
    before = context.to_bytes()
    first, last = fit(nlp, examples)
    assert last < 0.7 * first
    assert (context.to_bytes() == before) == is_frozen

    expected = analysis(nlp(TEXT))
    nlp.to_disk(tmp_path / "model")
    shutil.rmtree(sources)
    host = as_guest(tmp_path / "model")
    doc, empty = host.pipe([TEXT, ""])
    assert analysis(doc) == expected
    assert empty._.trees == []
    assert all("multipointer" in str(key) for key in doc.user_data)
    assert not sources.exists()

    save_small(nlp, tmp_path / "small")
    (requirement,) = srsly.read_json(tmp_path / "small" / "meta.json")["requirements"]
    assert requirement.startswith("spacy-multipointer>=")


@pytest.mark.parametrize("as_context", [True, False])
def test_a_chart_parser_reads_reordered_words_through_its_own(bert, sample_corpus, as_context):
    config = tiny_config("joint", sample_corpus)
    encoder = {"@architectures": "multipointer.FineTunedTransformer.v1", "name": bert}
    if as_context:
        encoder = config["components"]["encoder"]["model"] | {"context": encoder}
    chart = load_config(PROJECT / "configs" / "reorder.cfg")["components"]["parser"]
    chart["model"] |= {"tok2vec": encoder, "arrange_input": True}
    config["components"], config["nlp"]["pipeline"] = {"parser": chart}, ["parser"]
    nlp, examples = start(config)
    first, last = fit(nlp, examples)
    assert last < 0.7 * first
    assert [tree.text for tree in nlp("De kat slaapt.")._.trees] == ["De kat slaapt."]


def test_any_tok2vec_layer_serves_as_context(sample_corpus):
    config = tiny_config("joint", sample_corpus)
    config["components"]["encoder"]["model"]["context"] = {
        "@architectures": "spacy.HashEmbedCNN.v2",
        "width": 8,
        "depth": 1,
        "embed_size": 100,
        "window_size": 1,
        "maxout_pieces": 2,
        "subword_features": True,
        "pretrained_vectors": False,
    }
    nlp, examples = start(config)
    context, docs = nlp.get_pipe("encoder").model.layers[0], [examples[0].predicted]
    before = context.predict(docs)[0]
    fit(nlp, examples, steps=4)
    assert not np.allclose(context.predict(docs)[0], before, atol=0.01)


def test_an_encoder_and_its_listeners_are_clipped_by_one_norm(sample_corpus):
    nlp, examples = start(tiny_config("joint", sample_corpus))
    fit(nlp, examples, steps=2)
    pipes = [nlp.get_pipe(name) for name in ("encoder", "tagger", "parser", "unary_tagger")]

    def weights():
        shims = [network_shims(pipe.model)[0] for pipe in pipes]
        return np.concatenate([w.numpy(force=True).ravel() for s in shims for w in s.weights])

    before = weights()
    nlp.update(examples, sgd=False)
    for pipe in pipes:
        pipe.finish_update(SGD(1.0, L2=0.0, grad_clip=0.1))
    assert np.linalg.norm(weights() - before) == pytest.approx(0.1, rel=0.01)


@pytest.mark.parametrize("as_context", [True, False])
def test_a_stock_transformer_serves_through_listeners(bert, sample_corpus, tmp_path, as_context):
    pytest.importorskip("spacy_transformers")
    config = tiny_config("joint", sample_corpus)
    components, pipeline = config["components"], config["nlp"]["pipeline"]
    spans = {"@span_getters": "spacy-transformers.strided_spans.v1", "window": 4, "stride": 3}
    model = {"@architectures": "spacy-transformers.TransformerModel.v3", "name": bert}
    components["transformer"] = {"factory": "transformer", "model": model | {"get_spans": spans}}
    pipeline.insert(1, "transformer")
    listener = {
        "@architectures": "spacy-transformers.TransformerListener.v1",
        "pooling": {"@layers": "reduce_mean.v1"},
    }
    if as_context:
        components["encoder"]["model"]["context"] = listener
    else:
        for name in ("tagger", "parser", "unary_tagger"):
            components[name]["model"]["tok2vec"] = dict(listener)
        del components["encoder"]
        pipeline.remove("encoder")
    nlp, examples = start(config)
    before = nlp("De kat")._.trf_data.tensors[0]
    first, last = fit(nlp, examples)
    assert last < 0.8 * first
    assert not np.allclose(nlp("De kat")._.trf_data.tensors[0], before, atol=0.01)

    nlp.to_disk(tmp_path)
    doc, empty, space = as_guest(tmp_path).pipe([TEXT, "", " "])
    assert analysis(doc) == analysis(nlp(TEXT))
    assert empty._.trees == space._.trees == []
    assert doc._.trf_data is None
