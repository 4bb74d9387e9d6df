"""The 8-bit path against the torch networks that it stands in for."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import spacy
import torch

from spacy_multipointer import MultipointerError, doc_to_sentences, read_treebank
from spacy_multipointer.ml.fast.encoder import FastSentenceEncoder
from spacy_multipointer.ml.fast.pointer import FastPointerNetwork
from spacy_multipointer.ml.fast.weights import WeightReader
from spacy_multipointer.ml.fast.words import FastWindowEncoder, FastWordClassifier
from spacy_multipointer.ml.inputs.batch import EncoderBatch
from spacy_multipointer.ml.inputs.groups import group_by_length
from spacy_multipointer.ml.reordering.chart import ChartNetwork
from spacy_multipointer.ml.reordering.fast_chart import FastChartNetwork
from spacy_multipointer.ml.torch.classifier import WordClassifier
from spacy_multipointer.ml.torch.encoder import SentenceEncoder
from spacy_multipointer.ml.torch.pointer import PointerNetwork
from spacy_multipointer.ml.torch.window import WindowEncoder
from spacy_multipointer.scoring import score
from spacy_multipointer.settings import (
    ChartSettings,
    EncoderSettings,
    PointerSettings,
    WindowSettings,
)
from tests.project import SAMPLE

BOUNDS = np.array([0, 1, 8, 10, 31, 50])
TYPES = ["a", "B", "abba", "c" * 40, "\u200b", "7"]


def randomized(network):
    torch.manual_seed(0)
    for parameter in network.parameters():
        torch.nn.init.normal_(parameter, std=0.25)
    return network.eval().requires_grad_(False)


def both(make_network, make_fast, *settings, **learned):
    """The fast network and the torch one, with the same random weights."""
    network = randomized(make_network(*settings, **learned))
    weights = WeightReader({name: tensor.numpy() for name, tensor in network.state_dict().items()})
    fast = make_fast(*settings, weights, **learned)
    weights.check_all_read()
    return fast, network


def assert_close(fast, reference, share=0.04):
    fast, reference = torch.as_tensor(fast), torch.as_tensor(reference)
    finite = reference.isfinite()
    assert torch.equal(fast.isfinite(), finite)
    assert (fast - reference)[finite].norm() <= share * reference[finite].norm()


def encoder_batch(bounds):
    indices = np.random.default_rng(0).integers(len(TYPES), size=BOUNDS[-1])[bounds[0] : bounds[-1]]
    return EncoderBatch(
        TYPES, indices, [TYPES[i] for i in indices], group_by_length(bounds - bounds[0])
    )


@pytest.mark.parametrize(
    ("depth", "residual", "char_window", "tag_size"),
    [(1, False, 1, 0), (3, True, 4, 5), (2, False, 3, 0)],
)
def test_the_encoder_is_close_and_exactly_alike_in_any_batch(
    depth, residual, char_window, tag_size
):
    fast, encoder = both(
        SentenceEncoder,
        FastSentenceEncoder,
        EncoderSettings(
            width=30,
            depth=depth,
            residual=residual,
            word_size=7,
            char_size=5,
            char_filters=9,
            char_window=char_window,
            tag_size=tag_size,
            optional_tags=depth == 2,
            unk_replacement=0.5,
            word_dropout=0.1,
            recurrent_dropout=0.1,
        ),
        lexicon={"words": ["a", "b"], "n_rare": 0, "characters": "abc"},
        tags=["a", "7"],
    )
    together = fast(encoder_batch(BOUNDS))
    assert_close(together, encoder(encoder_batch(BOUNDS)))
    alone = [fast(encoder_batch(BOUNDS[n : n + 2])) for n in range(len(BOUNDS) - 1)]
    assert np.array_equal(np.concatenate(alone), together)


@pytest.mark.parametrize(("decoder_size", "full", "max_distance"), [(0, False, 4), (12, True, 0)])
def test_the_pointer_network(decoder_size, full, max_distance):
    fast, network = both(
        PointerNetwork,
        FastPointerNetwork,
        PointerSettings(
            decoder_size=decoder_size,
            arc_size=10,
            label_size=6,
            full_labeller=full,
            max_distance=max_distance,
            recurrent_dropout=0.0,
        ),
        input_size=20,
        n_labels={"one": {"a": 5}, "two": {"b": 3, "c": 4}},
    )
    vectors, groups = torch.randn(BOUNDS[-1], 20), group_by_length(BOUNDS)
    fast = fast(vectors.numpy(), groups)
    reference = network(vectors, groups)
    rows, targets = (torch.randint(low, BOUNDS[-1], (BOUNDS[-1],)).numpy() for low in (0, -1))
    for task, expected in reference.items():
        logs = (scores.log_probabilities() for scores in (fast[task], expected))
        for group, *pair in zip(groups, *logs, strict=True):
            assert_close(*(own[group.mask] for own in pair))
        for column, logits in expected.label_logits(rows, targets).items():
            assert_close(fast[task].label_logits(rows, targets)[column], logits)


def test_the_span_scores():
    settings = PointerSettings(decoder_size=0, arc_size=8, label_size=6, span_size=10)
    n_labels = {"one": {"a": 5}, "spans": {"b": 3, "c": 4}}
    fast, network = both(
        PointerNetwork, FastPointerNetwork, settings, input_size=20, n_labels=n_labels
    )
    vectors, groups = torch.randn(BOUNDS[-1], 20), group_by_length(BOUNDS)
    pair = fast(vectors.numpy(), groups)["spans"], network(vectors, groups)["spans"]
    for group, *charts in zip(groups, *(scores.charts() for scores in pair), strict=True):
        n = group.lengths[-1] + 1
        assert_close(*(chart[:, :n, :n] for chart in charts))
    assert_close(*(scores.label_logits(BOUNDS[:-1], BOUNDS[1:], ("c",))["c"] for scores in pair))


@pytest.mark.parametrize("attention_depth", [0, 1])
def test_the_chart_network(attention_depth):
    settings = ChartSettings(hidden_size=12, attention_depth=attention_depth, attention_size=8)
    n_labels = {"labels": 5, "functions": 2}
    network = randomized(ChartNetwork(settings, input_size=20, n_labels=n_labels))
    inputs = torch.randn(BOUNDS[-1], 20), group_by_length(BOUNDS)
    pair = FastChartNetwork(network)(*inputs), network(*inputs)
    assert_close(*(scores.label_logits(BOUNDS[:-1], BOUNDS[1:]) for scores in pair))


@pytest.mark.parametrize("hidden_size", [0, 8])
def test_the_classifier(hidden_size):
    sizes = {"input_size": 20, "n_labels": {"a": 5, "b": 2}, "hidden_size": hidden_size}
    fast, network = both(WordClassifier, FastWordClassifier, **sizes)
    vectors = torch.randn(1100, 20)
    fast = fast(vectors.numpy())
    for column, logits in network(vectors).items():
        assert_close(fast.label_logits()[column], logits)
        assert_close(fast.label_logits(slice(3), (column,))[column], logits[:3])


@pytest.mark.parametrize("window", [1, 2])
def test_the_window_encoder(window):
    settings = WindowSettings(width=8, depth=2, window=window, rows=31)
    fast, network = both(WindowEncoder, FastWindowEncoder, settings)
    docs = np.repeat([0, 1, 3, 4, 5, 6], [3, 1, 4, 1, 1015, 100])
    rows = np.random.default_rng(0).integers(31, size=(len(docs), 3))
    assert_close(fast(rows, docs), network(rows, docs))


def test_the_built_in_model_parses_alike_on_both_paths():
    texts = [sentence.text for sentence in read_treebank(SAMPLE / "train.conllu")]
    results = []
    for fast in (False, True):
        nlp = spacy.blank("nl")
        nlp.add_pipe("multipointer", config={"fast": fast})
        results.append([sentence for doc in nlp.pipe(texts) for sentence in doc_to_sentences(doc)])
    agreement = score(*results)
    assert results[0] != results[1]
    assert min(agreement.las.f1, agreement.brackets.f1, agreement.xpos.f1) > 0.98


def test_a_parse_is_the_same_when_threads_overflow_the_cache_of_words(monkeypatch):
    texts = [sentence.text for sentence in read_treebank(SAMPLE / "train.conllu")]

    def parse_all(n_threads):
        nlp = spacy.blank("nl")
        nlp.add_pipe("multipointer")
        with ThreadPoolExecutor(n_threads) as pool:
            return [doc_to_sentences(doc) for doc in pool.map(nlp, texts)]

    expected = parse_all(1)
    monkeypatch.setattr("spacy_multipointer.ml.fast.type_cache._CACHED_TYPES", 12)
    assert parse_all(4) == expected


def test_threads_share_one_call_and_change_no_parse(monkeypatch):
    text = " ".join(sentence.text for sentence in read_treebank(SAMPLE / "train.conllu"))
    parses, sizes = [], []

    def pool(size):
        sizes.append(size)
        return ThreadPoolExecutor(size)

    monkeypatch.setattr("spacy_multipointer.ml.fast.threads.ThreadPoolExecutor", pool)
    for n_threads in (1, 3):
        nlp = spacy.blank("nl")
        nlp.add_pipe("multipointer", config={"n_threads": n_threads})
        parses.append(doc_to_sentences(nlp(text)))
    assert parses[0] == parses[1] and sizes == [3]
    with pytest.raises(MultipointerError, match="n_threads must be at least 1"):
        spacy.blank("nl").add_pipe("multipointer", config={"n_threads": 0})
