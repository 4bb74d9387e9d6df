"""The rules of Universal Dependencies, on word salad, which tempts a model to break them."""

import random
from collections import Counter

import pytest
import spacy

from spacy_multipointer import read_treebank
from spacy_multipointer.pipeline.loading import BUILT_IN
from tests.pipeline.parses import one_sentence
from tests.project import SAMPLE


def parse(check_ud):
    nlp = spacy.load(BUILT_IN / "nl", config={"components.parser.check_ud": check_ud})
    words = [word.text for s in read_treebank(SAMPLE / "train.conllu") for word in s.words]
    rng = random.Random(0)
    salads = (rng.sample(words, rng.randint(1, 25)) for _ in range(300))
    return list(nlp.pipe(one_sentence(nlp.vocab, salad) for salad in salads))


@pytest.fixture(scope="module")
def parses():
    return parse(False), parse(True)


def has_twins(doc):
    roles = {"nsubj": "subject", "csubj": "subject", "obj": "object"}
    pairs = ((t.head.i, roles.get(t.dep_.split(":")[0])) for t in doc if ":outer" not in t.dep_)
    return any(role and count > 1 for (_, role), count in Counter(pairs).items())


def has_crossing_punctuation(doc):
    return any(
        not token.head.is_ancestor(between)
        for token in doc
        if token.dep_ == "punct"
        for between in doc[min(token.i, token.head.i) + 1 : max(token.i, token.head.i)]
    )


def has_backward_arc(doc):
    return any(token.dep_ in ("conj", "flat", "fixed") and token.i < token.head.i for token in doc)


@pytest.mark.parametrize("is_faulty", [has_twins, has_crossing_punctuation, has_backward_arc])
def test_faults_are_ruled_out(parses, is_faulty):
    before, after = (sum(map(is_faulty, docs)) for docs in parses)
    assert before > 0 == after


def test_the_result_is_a_tree_and_little_else_changes(parses):
    arcs = [[(token.head.i, token.dep_) for doc in docs for token in doc] for docs in parses]
    assert 0.85 < sum(one == other for one, other in zip(*arcs, strict=True)) / len(arcs[0]) < 1
    assert all(
        len(list(doc.sents)) == 1 and len(doc._.dependencies) == len(doc) for doc in parses[1]
    )
