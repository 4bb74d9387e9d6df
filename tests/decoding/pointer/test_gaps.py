import numpy as np
import pytest

from spacy_multipointer.decoding.arrays import crossing_arcs
from spacy_multipointer.decoding.pointer.spines import agree_on_spines, words_in_doubt
from spacy_multipointer.decoding.pointer.uncrossing import is_non_projective, uncross_arcs
from spacy_multipointer.decoding.search.trees import ExactDecoder
from spacy_multipointer.trees import DependencyTree


def as_tree(heads):
    return DependencyTree(tuple(heads.tolist()), ("x",) * len(heads))


def uncross(heads, scores, cost):
    ones = np.ones(heads.shape, np.float32)
    uncross_arcs(heads, crossing_arcs(heads), scores, ones, cost * ones)


def agree(heads, labels, logits, orders, weights, cost):
    words = words_in_doubt(heads, labels, orders)
    costs = np.full(logits[words].shape, cost, np.float32)
    labels[words] = agree_on_spines(
        words, heads[words], logits[words], orders, weights[words], costs
    )


def test_an_arc_is_non_projective_if_a_word_within_it_is_not_below_its_head():
    rng, verdicts = np.random.default_rng(0), set()
    scores = rng.normal(size=(100, 8, 9)).astype(np.float32)
    for heads in ExactDecoder()(scores, np.full(100, 8)).tolist():
        above = [[word] for word in range(8)]
        for path in above:
            while path[-1] != -1:
                path.append(heads[path[-1]])
        for word, head in enumerate(heads):
            within = above[min(word, head) + 1 : max(word, head)]
            verdicts.add(expected := any(head not in path for path in within))
            assert is_non_projective(heads, word) == expected
    assert verdicts == {False, True}


@pytest.mark.parametrize(("cost", "expected"), [(1.9, [2, -1, 1, 1]), (2.1, [1, -1, 1, 1])])
def test_a_crossing_arc_moves_if_that_costs_less(cost, expected):
    heads = np.array([[2, -1, 1, 1]])
    scores = np.full((1, 4, 5), -9, np.float32)
    scores[0, range(4), heads[0] + 1] = 0
    scores[0, 0, 2] = -2
    uncross(heads, scores, cost)
    assert heads[0].tolist() == expected


def test_uncrossing_keeps_trees_and_ignores_the_other_sentences():
    rng = np.random.default_rng(0)
    lengths = rng.integers(1, 12, 200)
    scores = rng.normal(size=(200, 11, 12)).astype(np.float32)
    scores[np.broadcast_to(np.arange(12) > lengths[:, None, None], scores.shape)] = -np.inf
    before = ExactDecoder()(scores, lengths)
    heads = before.copy()
    uncross(heads, scores, 100)
    projective = 0
    for number, length in enumerate(lengths.tolist()):
        own, alone = heads[number, :length], before[number : number + 1, :length].copy()
        was_projective = as_tree(alone[0]).is_projective
        assert not was_projective or (own == alone[0]).all()
        uncross(alone, scores[number : number + 1, :length, : length + 1], 100)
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
    agree(heads, labels, logits, np.array([1, 2, 99]), weights, cost)
    assert labels.tolist() == [*expected, 2, 0]


def test_dependents_that_disagree_get_the_likeliest_labels_that_agree():
    # VP#1, S#1, S#2 and ROOT. A vote would put the subject in the verb phrase.
    orders, heads, labels = np.array([1, 1, 2, 99]), np.array([1, -1, 1]), np.array([1, 3, 0])
    logits = np.array([[-3, 0, -1, -9], [-9, -9, -9, 0], [0, -9, -9, -9]], np.float32)
    agree(heads, labels, logits, orders, np.ones(3, np.float32), 1.0)
    assert labels.tolist() == [2, 3, 0]


def test_any_scores_give_labels_that_agree():
    rng, orders = np.random.default_rng(0), np.array([1, 1, 1, 2, 2, 3, 3, 2**31 - 1])
    heads = np.append(-1, rng.integers(0, 1 + np.arange(400) // 8))
    logits = 3 * rng.normal(size=(401, 8)).astype(np.float32)
    labels = logits.argmax(-1)
    agree(heads, labels, logits, orders, np.ones(401, np.float32), 1.0)
    phrases = set(zip(heads.tolist(), labels.tolist(), strict=True))
    assert len({(head, orders[label]) for head, label in phrases}) == len(phrases)
