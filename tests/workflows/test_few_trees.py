"""Adapting a built-in model to ten trees."""

import random
import re

import pytest
import spacy
import torch
from spacy.util import fix_random_seed, load_config

from spacy_multipointer import write_treebank
from spacy_multipointer.cli import init_config
from spacy_multipointer.ml.thinc.shim import network_shims, pipeline_models
from spacy_multipointer.pipeline.loading import BUILT_IN
from spacy_multipointer.scoring import score
from spacy_multipointer.training.pseudo_rehearsal import PseudoRehearsal
from spacy_multipointer.workflows import train as workflow
from spacy_multipointer.workflows.output_folder import OutputFolder
from tests.workflows.test_fine_tuning import count, examples, host, parse, rename


@pytest.fixture
def adapt_config(tmp_path):
    """Run `init-config --base` on some trees, and return the config's path."""

    def write(trees, base, *options):
        write_treebank(trees, tmp_path / "mine.jsonl")
        arguments = [tmp_path / "mine.jsonl", "--base", base, "-o", tmp_path / "my.cfg", *options]
        init_config.run(list(map(str, arguments)), standalone_mode=False)
        return tmp_path / "my.cfg"

    return write


def test_ten_trees_are_learned_and_cost_little_elsewhere(adapt_config, test_data, tmp_path, capsys):
    from benchmarks.accuracy import from_words, read_german

    dev = read_german(test_data, "dev")
    trees = random.Random(0).sample(dev["PCC"], len(dev["PCC"]))
    own, others = trees[:10], trees[10:]
    workflow.train(adapt_config(own, "de"), tmp_path / "out", {}, None)
    printed = capsys.readouterr().out

    def scores(model):
        nlp = host(model, "de")
        found = [score(gold, from_words(nlp, gold)) for gold in (own, others, dev["GSD"])]
        return 100 * found[0].brackets.f1, 100 * found[1].brackets.f1, 100 * found[2].las.f1

    before, after = scores("de"), scores(tmp_path / "out" / "model-best")
    assert before[0] < 95 and after[0] > 98
    assert after[1] >= before[1] - 0.5 and after[2] >= before[2] - 0.5
    assert f"10 training sentences: F1 {before[0]:.1f} -> {after[0]:.1f}" in printed
    assert "None was held out" in printed
    assert not spacy.load(tmp_path / "out" / "model-best").meta["performance"]


def test_held_out_sentences_are_reported_apart(adapt_config, tiny_model, sample, tmp_path, capsys):
    write_treebank(sample[3:4], tmp_path / "one.jsonl")
    config = adapt_config(sample[:3], tiny_model, "--dev", tmp_path / "one.jsonl")
    workflow.train(config, tmp_path / "out", {}, 1)
    printed = capsys.readouterr().out
    assert re.search(r"3 training sentences: F1 .*\n  1 held-out sentence: F1 \S+ -> \S+", printed)
    assert "LAS " not in printed.partition("before and after")[2]


@pytest.mark.parametrize(("copies", "parts"), [(1, [None, None]), (2, ["train", "dev"])])
def test_only_a_large_corpus_holds_sentences_out(adapt_config, sample, copies, parts):
    corpora = load_config(adapt_config(sample[:100] * copies, "nl"))["corpora"]
    assert [corpora[split].get("part") for split in ("train", "dev")] == parts


def test_a_resumed_run_learns_new_labels_as_an_unbroken_one(
    adapt_config, tiny_model, sample, tmp_path, monkeypatch
):
    trees = [tree for tree in map(rename, sample) if count([tree], "PREP")][:10]
    config = adapt_config(trees, tiny_model, "--steps", 40)
    record = OutputFolder.record

    def interrupt(folder, progress):
        record(folder, progress)
        if progress.last_step == 10:
            raise KeyboardInterrupt

    workflow.train(config, tmp_path / "unbroken", {}, None)
    monkeypatch.setattr(OutputFolder, "record", interrupt)
    with pytest.raises(KeyboardInterrupt):
        workflow.train(config, tmp_path / "resumed", {}, None)
    workflow.train(config, tmp_path / "resumed", {}, None)
    for run in ("unbroken", "resumed"):
        parsed = parse(host(tmp_path / run / "model-last"), trees)
        assert count(parsed, "PREP") >= 0.8 * count(trees, "PREP"), run


@pytest.fixture
def attach_juxtapose_model(sample, tmp_path):
    fix_random_seed(0)
    nlp = spacy.blank("nl")
    nlp.add_pipe("multipointer_attach_juxtapose")
    own = examples(nlp, [s for s in sample if not s.tree.is_discontinuous][:10])
    nlp.update(own, sgd=nlp.initialize(lambda: own))
    nlp.to_disk(tmp_path)
    return tmp_path


@pytest.fixture
def span_model():
    return BUILT_IN / "de"


@pytest.mark.parametrize(
    "model", ["tiny_model", "span_model", "reorder_model", "attach_juxtapose_model"]
)
def test_each_kind_of_network_is_drawn_to_its_base_and_rests_there(model, request):
    fix_random_seed(0)
    nlp, base = (spacy.load(request.getfixturevalue(model), exclude="senter") for _ in range(2))
    rehearsal = PseudoRehearsal(nlp, base, ())
    shims = [shim for model in pipeline_models(nlp) for shim in network_shims(model)]
    rehearsal.add_gradient(n_words=10_000)
    assert max(w.grad.abs().max() for s in shims for w in s.weights if w.grad is not None) < 1e-4

    for shim in shims:
        saved = [weight.detach().clone() for weight in shim.weights]
        for weight in shim.weights:
            weight.data += 0.01 * torch.randn_like(weight)
            weight.grad = None
        rehearsal.add_gradient(n_words=10_000)
        pairs = list(zip(shim.weights, saved, strict=True))
        assert sum((weight.grad * (weight - own)).sum() for weight, own in pairs) > 0
        for weight, own in pairs:
            weight.data.copy_(own)
