import numpy as np
import pytest

from spacy_multipointer.decoding import ExactDecoder
from spacy_multipointer.decoding.gaps import uncross_arcs
from spacy_multipointer.decoding.spines import agree_on_spines
from spacy_multipointer.trees import DependencyTree


def as_tree(heads):
    return DependencyTree(tuple(heads.tolist()), ("x",) * len(heads))


@pytest.mark.parametrize(("cost", "expected"), [(1.9, [2, -1, 1, 1]), (2.1, [1, -1, 1, 1])])
def test_a_crossing_arc_moves_if_that_costs_less(cost, expected):
    heads = np.array([[2, -1, 1, 1]])
    scores = np.full((1, 4, 5), -9, np.float32)
    scores[0, range(4), heads[0] + 1] = 0
    scores[0, 0, 2] = -2
    uncross_arcs(heads, scores, np.ones((1, 4), np.float32), cost)
    assert heads[0].tolist() == expected


def test_uncrossing_keeps_trees_and_ignores_the_other_sentences():
    rng = np.random.default_rng(0)
    lengths = rng.integers(1, 12, 200)
    scores = rng.normal(size=(200, 11, 12)).astype(np.float32)
    scores[np.broadcast_to(np.arange(12) > lengths[:, None, None], scores.shape)] = -np.inf
    before, weights = ExactDecoder()(scores, lengths), np.ones((200, 11), np.float32)
    heads = before.copy()
    uncross_arcs(heads, scores, weights, 100)
    projective = 0
    for number, length in enumerate(lengths.tolist()):
        own, alone = heads[number, :length], before[number : number + 1, :length].copy()
        was_projective = as_tree(alone[0]).is_projective
        assert not was_projective or (own == alone[0]).all()
        uncross_arcs(alone, scores[number : number + 1, :length, : length + 1], weights, 100)
        assert (own == alone[0]).all() and (own == -1).sum() == 1
        projective += as_tree(own).is_projective - was_projective
    assert projective > 100


@pytest.mark.parametrize(
    ("cost", "weight", "expected"), [(0.9, 1, [0, 1]), (1.1, 1, [1, 1]), (0.9, 0.25, [0, 0])]
)
def test_a_nearer_word_joins_no_higher_a_phrase_if_that_costs_less(cost, weight, expected):
    heads, labels = np.array([2, 2, -1, 2]), np.array([0, 1, 2, 0])
    logits = np.array([[0, -1, -9], [-3, 0, -9], [-9, -9, 0], [0, -9, -9]], np.float32)
    weights = np.array([1, weight, 1, 1], np.float32)
    agree_on_spines(heads, labels, logits, np.array([1, 2, 99]), weights, cost)
    assert labels.tolist() == [*expected, 2, 0]


def test_dependents_that_disagree_get_the_likeliest_labels_that_agree():
    # VP#1, S#1, S#2 and ROOT. A vote would put the subject in the verb phrase.
    orders, heads, labels = np.array([1, 1, 2, 99]), np.array([1, -1, 1]), np.array([1, 3, 0])
    logits = np.array([[-3, 0, -1, -9], [-9, -9, -9, 0], [0, -9, -9, -9]], np.float32)
    agree_on_spines(heads, labels, logits, orders, np.ones(3, np.float32), 1.0)
    assert labels.tolist() == [2, 3, 0]


def test_any_scores_give_labels_that_agree():
    rng, orders = np.random.default_rng(0), np.array([1, 1, 1, 2, 2, 3, 3, 2**31 - 1])
    heads = np.append(-1, rng.integers(0, 1 + np.arange(400) // 8))
    logits = 3 * rng.normal(size=(401, 8)).astype(np.float32)
    labels = logits.argmax(-1)
    agree_on_spines(heads, labels, logits, orders, np.ones(401, np.float32), 1.0)
    phrases = set(zip(heads.tolist(), labels.tolist(), strict=True))
    assert len({(head, orders[label]) for head, label in phrases}) == len(phrases)
