"""What parsing loads, how often a batch is read and written, and the decoder's steps."""

import subprocess
import sys

import numpy as np
import pytest
import spacy
from spacy.training import Example
from thinc.api import chain, noop

from spacy_multipointer import doc_to_sentences, read_treebank
from spacy_multipointer.decoding.pointer.doubling import rule_out_doubles
from spacy_multipointer.pipeline.loading import BUILT_IN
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
    writes = count_calls(monkeypatch, records, "_write_records")
    read_backs = count_calls(monkeypatch, records, "read_layer")
    assert all(doc._.trees for doc in nlp.pipe(texts[:5]))
    assert (len(reads), len(writes), len(read_backs)) == (1, 1, 0)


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
