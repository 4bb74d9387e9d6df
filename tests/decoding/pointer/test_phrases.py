import random

import numpy as np

from spacy_multipointer.decoding.confidence import confidence, fit_weights
from spacy_multipointer.decoding.pointer.phrases import (
    NO_PHRASE,
    highest_inner_sisters,
    phrase_evidence,
    vote_on_labels,
)
from spacy_multipointer.decoding.search.trees import ExactDecoder
from spacy_multipointer.trees.transforms.augmented import AugmentedTree, decode


def test_the_likelier_label_wins_a_phrase():
    heads, orders, labels = np.array([[[3, 3, 3, -1]], [[1, 1, 1, NO_PHRASE]], [[1, 2, 2, 0]]])
    for weights, winner in (([0.9, 0.3, 0.3, 1], 1), ([0.9, 0.5, 0.5, 1], 2)):
        winners = vote_on_labels(heads, orders, labels, np.array([weights]))
        assert labels[0, winners[0]].tolist() == [winner] * 3 + [0]


def test_any_orders_on_projective_arcs_can_be_made_continuous():
    rng, numbers = random.Random(0), np.random.default_rng(0)
    names = {1: "A#1", 2: "B#2", 3: "C#3", NO_PHRASE: "ROOT"}
    for _ in range(300):
        n = rng.randint(1, 9)
        heads = ExactDecoder(projective=True)(numbers.normal(size=(1, n, n + 1)), [n])
        orders = np.array([rng.choices(list(names), k=n)])
        (sisters,) = highest_inner_sisters(heads, orders)
        labels = [names[order] for order in orders[0, sisters]]
        assert not decode(AugmentedTree(heads[0].tolist(), labels)).is_discontinuous


def test_doubt_about_an_arc_touches_only_the_phrases_that_it_would_change():
    # (S (NP 0 1*) 2* 3), where word 3 may attach to word 1 instead
    heads, orders = np.array([[1, 2, -1, 2]]), np.array([[1, 1, NO_PHRASE, 1]])
    arcs = np.array([[[0, 1, 0, 0], [0, 0, 1, 0], [0, 0, 0, 0], [0, 0.4, 0.6, 0]]], "f")
    sure = np.ones((1, 4), "f")
    (evidence,) = phrase_evidence(heads, orders, arcs, sure, sure > 0)
    assert confidence(evidence[[0, 1]], None) == [0.6, 1.0]


def test_fitted_weights_correct_an_overconfident_model():
    rng = np.random.default_rng(0)
    logits = rng.normal(2, 3, size=(20_000, 1))
    correct = rng.random(len(logits)) < 1 / (1 + np.exp(0.5 - logits[:, 0] / 2))
    assert np.allclose(fit_weights(logits, correct), [0.5, -0.5], atol=0.05)
