"""Going on from a trained model, with trees in which `PP` has a new name."""

from dataclasses import replace

import pytest
import spacy
from spacy.tokens import Doc
from spacy.training import Corpus, Example
from spacy.util import fix_random_seed, registry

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
from spacy_multipointer.trees.transforms.punctuation import move_punctuation_to_root
from tests.pipeline.parses import one_sentence
from tests.project import SAMPLE


@pytest.fixture(scope="module")
def renamed(sample):
    def rename(tree):
        nodes = (node._replace(label="PREP") if node.label == "PP" else node for node in tree.nodes)
        return replace(tree, nodes=tuple(nodes))

    return [replace(sentence, tree=rename(sentence.tree)) for sentence in sample]


def host(model, **settings):
    nlp = spacy.blank("nl")
    nlp.add_pipe("multipointer", config={"model": str(model), **settings})
    return nlp


def parse(nlp, sentences):
    docs = nlp.pipe(one_sentence(nlp.vocab, sentence.words) for sentence in sentences)
    return [sentence for doc in docs for sentence in doc_to_sentences(doc)]


def count(sentences, label):
    return sum(node.label == label for sentence in sentences for node in sentence.tree.nodes)


def examples(nlp, sentences):
    return [
        Example(one_sentence(nlp.vocab, s.words), sentences_to_doc(nlp.vocab, [s]))
        for s in sentences
    ]


def test_a_new_label_is_learned_and_the_other_tasks_are_kept(cli, renamed, tmp_path):
    write_treebank(renamed[:100], tmp_path / "mine.export", warn=False)
    cli("init-config", "mine.export", "--base", "nl", "--steps", 80, "-o", "my.cfg", cwd=tmp_path)
    cli("train", "my.cfg", "--output", "out", cwd=tmp_path)
    before, after = (parse(host(m), renamed[100:]) for m in ("nl", tmp_path / "out" / "model-last"))
    assert count(after, "PREP") > 0.7 * count(renamed[100:], "PREP") > count(after, "PP")
    assert score(before, after).las.f1 > 0.95
    assert all(word.lemma for sentence in after for word in sentence.words)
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
    for _ in range(30 if trainable else 1):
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
    assert parse(nlp, sentences) == before
    optimizer = spacy.util.registry.optimizers.get("Adam.v1")(0.01)
    for _ in range(25):
        nlp.update(examples(nlp, sentences), sgd=optimizer)
    after = parse(nlp, sentences)
    assert count(after, "PREP") > count(after, "PP")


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
    assert "sents_f" not in {name for name, value in nlp.meta["performance"].items() if value}
    given = examples(nlp, sample[:5])
    assert nlp.evaluate(given)["sents_f"] is None
    raw = [Example(Doc(nlp.vocab, [t.text for t in e.reference]), e.reference) for e in given]
    assert nlp.evaluate(raw)["sents_f"] > 0
