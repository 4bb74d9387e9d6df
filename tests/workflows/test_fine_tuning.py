"""Going on from a trained model, with trees in which `PP` has a new name."""

from dataclasses import replace

import pytest
import spacy
from spacy.tokens import Doc
from spacy.training import Corpus, Example
from spacy.util import fix_random_seed, registry
from thinc.api import Adam

from spacy_multipointer import (
    MultipointerError,
    MultipointerWarning,
    doc_to_sentences,
    read_treebank,
    sentences_to_doc,
    write_treebank,
)
from spacy_multipointer.pipeline.loading import BUILT_IN
from spacy_multipointer.scoring import score
from spacy_multipointer.treebanks.formats.bracket import parse_tree
from spacy_multipointer.trees.transforms.functions import drop_functions
from spacy_multipointer.trees.transforms.punctuation import move_punctuation_to_root
from spacy_multipointer.workflows import train as workflow
from spacy_multipointer.workflows.package import save_small
from tests.pipeline.parses import one_sentence
from tests.project import PROJECT, SAMPLE


def rename(sentence):
    tree = sentence.tree
    nodes = (node._replace(label="PREP") if node.label == "PP" else node for node in tree.nodes)
    return replace(sentence, tree=replace(tree, nodes=tuple(nodes)))


@pytest.fixture(scope="module")
def renamed(sample):
    return list(map(rename, sample))


def host(model, lang="nl", **settings):
    nlp = spacy.blank(lang)
    nlp.add_pipe("multipointer", config={"model": str(model), **settings})
    return nlp


def parse(nlp, sentences):
    docs = nlp.pipe(one_sentence(nlp.vocab, sentence.words) for sentence in sentences)
    return [sentence for doc in docs for sentence in doc_to_sentences(doc)]


def count(sentences, label):
    return sum(node.label == label for sentence in sentences for node in sentence.tree.nodes)


def without_confidences(sentences):
    """A new label takes a little of the probability."""
    return [
        (s.words, [n._replace(confidence=None) for n in s.tree.nodes], arcs and arcs.labels)
        for s in sentences
        for arcs in [s.dependencies]
    ]


def examples(nlp, sentences):
    return [
        Example(one_sentence(nlp.vocab, s.words), sentences_to_doc(nlp.vocab, [s]))
        for s in sentences
    ]


def test_a_new_label_is_learned_and_the_other_tasks_are_kept(cli, renamed, tmp_path):
    write_treebank(renamed[:90], tmp_path / "mine.export", warn=False)
    write_treebank(renamed[90:100], tmp_path / "dev.export", warn=False)
    options = ["--dev", "dev.export", "--base", "nl", "-o", "my.cfg"]
    cli("init-config", "mine.export", *options, cwd=tmp_path)
    cli("train", "my.cfg", "--output", "out", "--steps", 80, cwd=tmp_path)
    before, after = (parse(host(m), renamed[100:]) for m in ("nl", tmp_path / "out" / "model-last"))
    assert count(after, "PREP") > 0.7 * count(renamed[100:], "PREP") > count(after, "PP")
    assert score(before, after).las.f1 > 0.95
    performance = spacy.load(tmp_path / "out" / "model-last").meta["performance"]
    assert performance["const_f1"] > 0.8 and performance.get("sents_f") is None


@pytest.mark.parametrize("options", [[], ["--recipe", "reorder"], ["--base", "nl"]])
def test_spacy_finds_nothing_wrong_with_the_config(cli, options, tmp_path):
    from spacy.cli.debug_config import debug_config

    cli("init-config", SAMPLE / "train.export", *options, "-o", tmp_path / "my.cfg")
    debug_config(tmp_path / "my.cfg")
    assert "tokenizer" in spacy.util.load_config(tmp_path / "my.cfg")["nlp"]


@pytest.mark.parametrize("trainable", [False, True])
def test_the_pipe_learns_only_if_it_is_asked_to(renamed, trainable, tmp_path):
    fix_random_seed(0)
    nlp, sentences = host("nl", trainable=trainable), renamed[:40]
    before, optimizer = parse(nlp, sentences), nlp.resume_training()
    for _ in range(50 if trainable else 1):
        losses = nlp.update(examples(nlp, sentences), sgd=optimizer)
    after = parse(nlp, sentences)
    if not trainable:
        assert (losses, after) == ({}, before)
        return
    assert losses["multipointer"] > 0
    assert count(after, "PREP") > count(after, "PP")
    assert score(before, after).las.f1 > 0.95
    nlp.to_disk(tmp_path)
    assert parse(spacy.load(tmp_path), sentences) == parse(nlp, sentences)


@pytest.mark.parametrize("model", ["tiny_model", "reorder_model"])
def test_sourced_components_learn_new_labels_and_keep_their_weights(model, renamed, request):
    nlp, sentences = spacy.load(request.getfixturevalue(model)), renamed[:30]
    before = parse(nlp, sentences)
    assert nlp.get_pipe("tagger").add_label("NEW") == 1
    nlp.update(examples(nlp, sentences), sgd=False)
    assert any("PREP" in label for label in nlp.get_pipe("parser").labels)
    assert without_confidences(parse(nlp, sentences)) == without_confidences(before)
    optimizer = spacy.util.registry.optimizers.get("Adam.v1")(0.01)
    for _ in range(25):
        nlp.update(examples(nlp, sentences), sgd=optimizer)
    after = parse(nlp, sentences)
    assert count(after, "PREP") > count(after, "PP")


def test_the_english_model_learns_a_new_label_at_a_gentle_rate():
    fix_random_seed(0)
    nlp, optimizer = host("en", "en", trainable=True), Adam(0.0002)
    sentences = doc_to_sentences(nlp("We sat in the garden with a friend of mine."))
    for _ in range(60):
        nlp.update(examples(nlp, map(rename, sentences)), sgd=optimizer)
    assert count(parse(nlp, sentences), "PREP") == count(sentences, "PP") == 3


def test_a_task_that_cannot_be_learned_is_named(sample):
    nlp = spacy.blank("nl")
    parser = nlp.add_pipe("multitask_parser")
    with pytest.warns(MultipointerWarning, match="will not learn dependencies"):
        nlp.initialize(lambda: examples(nlp, sample[:3]))
    with pytest.warns(MultipointerWarning, match="cannot learn the data's dependencies"):
        nlp.update(examples(nlp, list(read_treebank(SAMPLE / "dev.conllu"))[:2]))
    with pytest.raises(MultipointerError, match="trained without dependencies"):
        parser.add_label("nsubj")


def test_both_readers_train_on_the_same_trees(sample, tmp_path):
    write_treebank(map(move_punctuation_to_root, sample), path := tmp_path / "train.spacy")
    found = []
    for reader in (Corpus(path), registry.readers.get("multipointer.Corpus.v1")(path)):
        nlp = spacy.blank("nl")
        parser = nlp.add_pipe("multitask_parser", config={"dependencies": False, "gap_weight": 1})
        nlp.initialize(lambda reader=reader, nlp=nlp: reader(nlp))
        found.append((parser.label_data, parser.cfg["gaps"]))
    assert found[0] == found[1]


def test_gold_preprocessing_is_named_as_the_cause_of_missing_scores(sample_corpus):
    nlp = spacy.load(BUILT_IN / "nl")
    with pytest.warns(MultipointerWarning, match="--gold-preproc") as caught:
        scores = nlp.evaluate(list(Corpus(sample_corpus / "dev.spacy", gold_preproc=True)(nlp)))
    assert scores["const_f1"] is None and "store_user_data" not in str(caught[0].message)


def test_only_boundaries_that_were_found_are_scored(tiny_model, sample):
    nlp = spacy.load(tiny_model)
    assert "sents_f" not in nlp.meta["performance"]
    given = examples(nlp, sample[:5])
    assert nlp.evaluate(given)["sents_f"] is None
    raw = [Example(Doc(nlp.vocab, [t.text for t in e.reference]), e.reference) for e in given]
    assert nlp.evaluate(raw)["sents_f"] > 0


@pytest.mark.parametrize("trainable", [False, True])
def test_a_host_takes_averages_and_can_be_packaged(tiny_model, sample, trainable, tmp_path):
    nlp, optimizer = host(tiny_model, trainable=trainable), Adam(0.01, use_averages=True)
    nlp.update(examples(nlp, sample[:2]), sgd=optimizer)
    with nlp.use_params(optimizer.averages or {"other": 0}):
        save_small(nlp, tmp_path / "small")
    assert parse(spacy.load(tmp_path / "small"), sample[:2])


def test_heads_that_the_user_marked_are_learned():
    sentence = parse_tree("(TOP (NP (DT the) (JJ old) (NN cat)))")
    nodes = [
        node._replace(is_head=number in (1, 4)) for number, node in enumerate(sentence.tree.nodes)
    ]
    nlp = spacy.blank("en")
    nlp.add_pipe("multitask_parser", config={"dependencies": False})
    own = examples(nlp, [replace(sentence, tree=replace(sentence.tree, nodes=tuple(nodes)))])
    optimizer = nlp.initialize(lambda: own)
    for _ in range(30):
        nlp.update(own, sgd=optimizer)
    assert nlp("the old cat")._.constituents[0].head.text == "old"


def test_a_corrected_lemma_is_taken_and_missing_functions_are_kept():
    nlp = host("en", "en", trainable=True)
    (sentence,) = doc_to_sentences(nlp("Children bought the old maps yesterday."))
    words = (sentence.words[0]._replace(lemma="kid"), *sentence.words[1:])
    bare = examples(nlp, [drop_functions(replace(sentence, words=words))])
    optimizer = nlp.resume_training()
    for _ in range(20):
        nlp.update(bare, sgd=optimizer)
    (after,) = parse(nlp, [sentence])
    assert [word.lemma for word in after.words[:2]] == ["kid", "buy"]
    assert [n.function for n in after.tree.nodes] == [n.function for n in sentence.tree.nodes]


@pytest.mark.parametrize(("steps", "overrides"), [(900, {}), (None, {"training.max_steps": 900})])
def test_the_schedule_follows_the_steps(cli, steps, overrides, tmp_path, monkeypatch):
    cli("init-config", SAMPLE / "dev.export", "--steps", 10, "-o", tmp_path / "my.cfg")
    configs = []
    monkeypatch.setattr(workflow, "train_resumably", lambda config, *_: configs.append(config))
    workflow.train(tmp_path / "my.cfg", tmp_path, overrides, steps)
    assert configs[0]["training"]["optimizer"]["learn_rate"]["total_steps"] == 900


def test_training_deletes_nothing_that_it_did_not_make(tmp_path):
    (tmp_path / "checkpoints").mkdir()
    (tmp_path / "checkpoints" / "10.pt").touch()
    with pytest.raises(MultipointerError, match=r"would delete .*10\.pt"):
        workflow.train(PROJECT / "configs" / "joint.cfg", tmp_path, {}, None)
