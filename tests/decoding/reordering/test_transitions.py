import random
from functools import reduce
from itertools import product

import numpy as np
import pytest
from scipy.special import log_softmax

from spacy_multipointer.decoding.reordering.transitions import (
    Action,
    ActionScores,
    PartialTree,
    search,
    to_actions,
)
from spacy_multipointer.trees.transforms.spans import to_spans
from tests.decoding.odd_scores import spoil
from tests.random_trees import random_tree

N_LABELS, MAX_CHAIN = 2, 6


def build(actions):
    return reduce(PartialTree.after, actions, PartialTree())


def possible(tree):
    choices = product(range(len(tree.chain)), range(N_LABELS), range(N_LABELS))
    return [Action(*choice) for choice in choices if choice[0] or not choice[2]]


def all_sequences(n):
    sequences = [[]]
    for _ in range(n):
        sequences = [[*s, action] for s in sequences for action in possible(build(s))]
    return sequences


def score(trees, firsts):
    """Random, but the same whenever a sentence has the same partial tree."""
    rows = []
    for tree, first in zip(trees, firsts.tolist(), strict=True):
        rng = np.random.default_rng([first, *(label + 1 for label in tree.labels), *tree.chain])
        targets = np.where(np.arange(MAX_CHAIN) < len(tree.chain), rng.random(MAX_CHAIN), -np.inf)
        rows.append([log_softmax(3 * row) for row in (targets, *rng.random((2, N_LABELS)))])
    return ActionScores(*map(np.array, zip(*rows, strict=True)))


def total(actions, first):
    steps = (score([build(actions[:n])], np.array([first])) for n in range(len(actions)))
    pairs = zip(steps, actions, strict=True)
    return sum(table[0, n] for scores, a in pairs for table, n in zip(scores, a, strict=True))


def test_trees_become_actions_and_come_back():
    rng = random.Random(0)
    for _ in range(500):
        tree, numbers = random_tree(rng, rng.randint(1, 14)), {"": 0}
        spans = [
            (s.start, s.end, numbers.setdefault(s.chain, len(numbers))) for s in to_spans(tree)
        ]
        actions = list(to_actions(spans))
        assert len(actions) == tree.n_words
        assert build(actions).spans() == spans


def test_each_tree_has_one_sequence_of_actions():
    for actions in all_sequences(4):
        assert list(to_actions(build(actions).spans())) == actions


def test_a_wide_beam_equals_brute_force_and_a_narrow_one_is_no_better():
    bounds = np.array([0, 3, 4, 6, 9])
    wide, greedy = (search(score, bounds, beam_size) for beam_size in (500, 1))
    for first, n, parse in zip(bounds.tolist(), np.diff(bounds), wide, strict=False):
        best = max(all_sequences(n), key=lambda actions, first=first: total(actions, first))
        assert (parse.tree, parse.score) == (build(best), pytest.approx(total(best, first)))
    gains = [one.score - other.score for one, other in zip(wide, greedy, strict=True)]
    assert min(gains) >= 0 < max(gains)


@pytest.mark.parametrize("share", [0.3, 1])
@pytest.mark.parametrize("beam_size", [1, 4])
def test_any_scores_give_a_tree(share, beam_size):
    rng = np.random.default_rng(0)

    def odd(trees, firsts):
        tables = (rng.normal(size=(len(trees), n)) for n in (9, 3, 3))
        return ActionScores(*(spoil(rng, t, rng.random(t.shape) < share) for t in tables))

    parses = search(odd, np.arange(8).cumsum(), beam_size)
    assert [parse.tree.ends[0] for parse in parses] == list(range(1, 8))
