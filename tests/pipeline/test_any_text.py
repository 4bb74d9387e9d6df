"""Whatever the text, every word is in exactly one tree, and the batch plays no part."""

import random
import warnings
from concurrent.futures import ThreadPoolExecutor

import pytest
import spacy
import srsly
from hypothesis import given, settings
from hypothesis import strategies as st
from spacy.tokens import Doc

from spacy_multipointer import MultipointerWarning, doc_to_sentences, read_treebank
from tests.project import SAMPLE

pytestmark = pytest.mark.filterwarnings("ignore:A sentence of over")

ODD_TEXTS = [
    "",
    " \n\t ",
    "\n\n Ja  \u00a0 nee\r\n",
    "( ) [ ] -LRB- #RRB# 0=0 <b> &amp;",
    "🚲🚲 👩‍🔧 \u200b \xad \x00 \x07\x1b[0m",
    "https://example.org/a_(b)?c=1#d",
    "字" * 500,
    "en dan " * 400,
]


@pytest.fixture(scope="module")
def nlp():
    nlp = spacy.blank("nl")
    nlp.add_pipe("multipointer")
    return nlp


def assert_well_formed(doc, text):
    assert doc.text == text
    words = [token.i for token in doc if not token.is_space]
    assert [token.i for tree in doc._.trees for token in tree.tokens] == words
    assert [arc.dependent.i for arc in doc._.dependencies] == words
    assert all(0 <= item.confidence <= 1 for item in [*doc._.constituents, *doc._.dependencies])
    if words:
        assert len(doc._.trees) == sum(arc.head is None for arc in doc._.dependencies)
        assert [sum(t.dep_ == "ROOT" for t in sent) for sent in doc.sents] == [1] * len(doc._.trees)


@pytest.mark.parametrize("text", ODD_TEXTS, ids=range(len(ODD_TEXTS)))
def test_odd_text(nlp, text):
    assert_well_formed(nlp(text), text)


@settings(max_examples=60)
@given(st.lists(st.text(max_size=6) | st.sampled_from([" ", "\n", "\n\n", ". ", "De ", "is "])))
def test_random_text(nlp, pieces):
    assert_well_formed(nlp("".join(pieces)), "".join(pieces))


def test_the_shared_cases(nlp, test_data):
    cases = srsly.read_jsonl(test_data / "cases" / "texts.jsonl")
    texts = [case["text"] * case.get("repeat", 1) for case in cases]
    for doc, text in zip(nlp.pipe(texts), texts, strict=True):
        assert_well_formed(doc, text)


def test_a_long_sentence_is_parsed_in_parts_with_one_warning():
    nlp = spacy.blank("nl")
    nlp.add_pipe("multipointer", config={"max_length": 8})
    words = ["de", "kat", "slaapt", "op", "zolder", ","] * 5
    doc = Doc(nlp.vocab, words, sent_starts=[True] + [False] * 29)
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        assert_well_formed(nlp(doc), doc.text)
    assert [(w.category, "8 words" in str(w.message)) for w in caught] == [
        (MultipointerWarning, True)
    ]
    assert all(c.tokens[0].i // 6 == c.tokens[-1].i // 6 for c in doc._.constituents)


def analysis(doc):
    """Confidences apart, since sums of floats in another order can round the other way."""
    phrases = [(c.label, c.function, [t.i for t in c.tokens]) for c in doc._.constituents]
    tokens = [(t.tag_, t.pos_, t.head.i, t.dep_, t.is_sent_start) for t in doc]
    confidences = [item.confidence for item in [*doc._.constituents, *doc._.dependencies]]
    return phrases, tokens, pytest.approx(confidences, abs=0.0011)


@pytest.fixture(scope="module")
def texts():
    rng = random.Random(0)
    sentences = [sentence.text for sentence in read_treebank(SAMPLE / "train.conllu")]
    joined = [" en ".join(rng.sample(sentences, rng.randint(1, 4))) for _ in range(60)]
    return [*joined, "Ja", "Nee toch", *ODD_TEXTS]


def test_a_result_does_not_depend_on_the_batch(nlp, texts):
    for doc, text in zip(nlp.pipe(texts), texts, strict=True):
        *together, confidences = analysis(doc)
        *alone, own = analysis(nlp(text))
        assert together == alone
        assert confidences.expected == own


def test_one_pipeline_serves_several_threads(texts):
    nlp = spacy.blank("nl")
    nlp.add_pipe("multipointer")
    docs = [nlp.make_doc(text) for text in texts]
    with ThreadPoolExecutor(4) as pool:
        threaded = [doc_to_sentences(doc) for doc in pool.map(nlp, docs)]
    assert threaded == [doc_to_sentences(nlp(text)) for text in texts]
