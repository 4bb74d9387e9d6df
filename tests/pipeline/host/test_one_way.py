"""What parsing loads, how often a batch is read and written, and what each step passes on."""

import subprocess
import sys

import numpy as np
import pytest
import spacy
from spacy.attrs import HEAD, LEMMA
from spacy.tokens import Doc
from spacy.training import Example
from thinc.api import chain, noop

from spacy_multipointer import doc_to_sentences, read_treebank
from spacy_multipointer.decoding.pointer.doubling import rule_out_doubles
from spacy_multipointer.pipeline.host.annotation import annotate
from spacy_multipointer.pipeline.loading import BUILT_IN
from spacy_multipointer.tokens import batch
from spacy_multipointer.tokens.storage import records
from spacy_multipointer.tokens.words import Words
from tests.project import SAMPLE

PARSE = """
import sys, spacy
nlp = spacy.blank("en")
nlp.add_pipe("multipointer")
assert nlp("What did you see?")._.trees
print([name for name in sys.modules if name.startswith("spacy_multipointer.training")])
"""


@pytest.fixture(scope="module")
def texts():
    return [sentence.text for sentence in read_treebank(SAMPLE / "train.conllu")]


def count_calls(monkeypatch, owner, name):
    calls, real = [], getattr(owner, name)
    monkeypatch.setattr(owner, name, lambda *a, **k: calls.append(0) or real(*a, **k))
    return calls


def test_parsing_imports_nothing_from_training():
    assert subprocess.check_output([sys.executable, "-c", PARSE], text=True).strip() == "[]"


def test_a_batch_is_read_once_and_its_records_are_written_once(monkeypatch, texts):
    nlp = spacy.blank("nl")
    nlp.add_pipe("multipointer")
    reads = count_calls(monkeypatch, Words, "__init__")
    writes = count_calls(monkeypatch, batch, "write_layers")
    read_backs = count_calls(monkeypatch, records, "read_layer")
    assert all(doc._.trees for doc in nlp.pipe(texts[:5]))
    assert (len(reads), len(writes), len(read_backs)) == (1, 1, 0)


@pytest.mark.parametrize("on_copies", [False, True])
@pytest.mark.parametrize("leave", [(), (LEMMA, HEAD)])
def test_the_same_rules_hold_for_a_pipeline_that_needs_copies(on_copies, leave):
    inner = spacy.load(BUILT_IN / "nl")
    if on_copies:
        inner.add_pipe("attribute_ruler")
    words = ["Zij", "leest", "een", "boek", "."]
    doc = Doc(spacy.blank("nl").vocab, words, pos=["X"] * 5, lemmas=["mine", *[""] * 4])
    annotate(inner, [doc], leave=leave, overwrite=False)
    arcs = [(1, "nsubj"), (1, "ROOT"), (3, "det"), (1, "obj"), (1, "punct")]
    assert [((arc.head or arc.dependent).i, arc.label) for arc in doc._.dependencies] == arcs
    assert (doc[3]._.constituent.label, doc[3]._.constituent.text) == ("NP", "een boek")
    assert [token.pos_ for token in doc] == ["X"] * 5 and doc.tensor.size == 0
    if leave:
        assert [token.lemma_ for token in doc] == ["mine", *[""] * 4]
        assert not doc.has_annotation("DEP")
    else:
        assert [token.lemma_ for token in doc] == ["mine", "lezen", "een", "boek", "."]
        assert [(token.head.i, token.dep_) for token in doc] == arcs


def test_new_boundaries_leave_the_words_that_others_hold_as_they_are():
    words = Words([Doc(spacy.blank("nl").vocab, ["Ja", ".", "Nee", "."])])
    own = batch.DocBatch(words)
    own.set_starts(np.array([1, -1, 1, -1]))
    assert (words.bounds.tolist(), own.words.bounds.tolist()) == ([0, 4], [0, 2, 4])
    assert (words.cut(3).part_bounds.tolist(), words.part_bounds.tolist()) == ([0, 2, 4], [0, 4])


def test_a_step_of_training_reads_its_words_once(monkeypatch, texts):
    nlp = spacy.load(BUILT_IN / "nl")
    examples = [Example(nlp.make_doc(text), nlp(text)) for text in texts[:2]]
    for example in examples:
        example.predicted[1].is_sent_start = False
    nlp.update(examples, sgd=False)
    reads = count_calls(monkeypatch, Words, "__init__")
    nlp.update(examples, sgd=False)
    assert len(reads) == 1


def test_a_listener_below_another_layer_still_gets_its_vectors(texts):
    nlp = spacy.blank("nl")
    inner = nlp.add_pipe("multipointer").pipeline
    expected = doc_to_sentences(nlp(texts[0]))
    model = inner.get_pipe("parser").model
    model.layers[0] = chain(model.layers[0], noop())
    inner.get_pipe("encoder").find_listeners(inner.get_pipe("parser"))
    doc = nlp(texts[0])
    assert doc_to_sentences(doc) == expected and doc.tensor.size == 0


@pytest.mark.parametrize(("category", "expected"), [("VP", 0), ("NP", 1)])
def test_a_word_does_not_get_again_the_phrase_that_it_ends(category, expected):
    logits = np.array([[1, 0], [0, 1]], np.float32)
    rule_out_doubles(logits, ["", "VP"], [category], np.array([1, -1]), ["VP#1", "root"])
    assert logits.argmax(-1).tolist() == [0, expected]
