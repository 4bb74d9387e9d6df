"""Gold is encoded once for each reference, and again when the reference changes."""

import gc
import weakref

import pytest
import spacy
from spacy.training import Example
from spacy.util import registry

from spacy_multipointer.tokens.words import Words
from spacy_multipointer.training import targets
from tests.project import SAMPLE

SPANS = {"@architectures": "multipointer.PointerNetwork.v1", "span_size": 8}
SPANS["tok2vec"] = {"@architectures": "multipointer.WindowEncoder.v1"}


@pytest.fixture
def encoded(monkeypatch):
    """The references that are encoded from now on."""
    seen, real = [], targets.Gold

    def gold(words, examples):
        seen.extend(example.reference.text for example in examples)
        return real(words, examples)

    monkeypatch.setattr(targets, "Gold", gold)
    return seen


@pytest.fixture(scope="module")
def nlp():
    nlp = spacy.blank("nl")
    nlp.add_pipe("multitask_parser", config={"model": SPANS, "max_length": 12})
    examples = read(nlp)
    nlp.initialize(lambda: examples)
    return nlp


def read(nlp):
    corpus = registry.readers.get("multipointer.Corpus.v1")(
        SAMPLE / "train.export", dependencies=SAMPLE / "train.conllu", limit=12, sentences_per_doc=3
    )
    return [example.copy() for example in corpus(nlp)]


def encode(nlp, examples):
    words = Words([example.predicted for example in examples], max_length=12)
    columns, spans = nlp.get_pipe("multitask_parser").objective().targets(words, examples)
    return {name: column.tolist() for name, column in columns.items()}, spans.tolist()


def test_kept_targets_equal_fresh_ones_in_any_batch(nlp, encoded):
    examples = read(nlp)
    nlp.update(examples[1:3], sgd=False)
    kept = encode(nlp, examples[::-1])
    nlp.update(examples, sgd=False)
    assert len(encoded) == len(examples)
    assert kept[1] and kept == encode(nlp, read(nlp)[::-1])


def change_label(example):
    next(token for token in example.reference if token.dep_ == "det").dep_ = "punct"


def change_tree(example):
    layer = next(iter(example.reference.user_data.values()))["constituents"]
    layer["labels"] = ["NP#1"] * len(layer["labels"])


def drop_trees(example):
    example.reference.user_data.clear()


def change_sentences(example):
    example.predicted[2].is_sent_start = True


@pytest.mark.parametrize("change", [change_label, change_tree, drop_trees, change_sentences])
def test_a_changed_example_is_encoded_again(nlp, encoded, change):
    examples = read(nlp)
    before = encode(nlp, examples)
    change(examples[1])
    encoded.clear()
    after = encode(nlp, examples)
    assert encoded == [examples[1].reference.text]
    assert before != after == encode(nlp, [example.copy() for example in examples])


def test_targets_do_not_keep_their_reference_alive(nlp):
    example = read(nlp)[0]
    reference = example.reference.copy()
    encode(nlp, [Example(example.predicted, reference)])
    alive = weakref.ref(reference)
    del reference
    gc.collect()
    assert alive() is None
