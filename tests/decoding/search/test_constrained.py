"""The searches under constraints and for the next best solutions, against brute force."""

import random
from itertools import islice, product

import numpy as np
import pytest

from spacy_multipointer.decoding.search.constrained import KeepingArcs, require_phrases
from spacy_multipointer.decoding.search.ranking import ranked_solutions
from spacy_multipointer.decoding.search.trees import BeamDecoder, ExactDecoder
from tests.decoding.made_up_scores import random_logs
from tests.decoding.search.test_trees import all_trees, total
from tests.random_trees import random_tree

pytestmark = pytest.mark.filterwarnings("error")


def can_be_phrase(heads, words):
    """Only one of the words has an arc to or from the outside."""
    leaving = {word for word in words if heads[word] not in words}
    entered = {head for word, head in enumerate(heads) if word not in words and head in words}
    return len(leaving | entered) == 1


def test_the_best_tree_with_given_phrases_is_that_of_brute_force():
    rng, n_changed = np.random.default_rng(0), 0
    for seed in range(120):
        n = 2 + seed % 4
        tree = random_tree(random.Random(seed), n)
        phrases = list({tree.yields[phrase] for phrase in tree.phrases})
        logs, trees = random_logs(rng, n), all_trees(n, projective=False)
        allowed = trees[[all(can_be_phrase(t, own) for own in phrases) for t in trees.tolist()]]
        expected = allowed[total(logs, allowed).argmax()]
        n_changed += total(logs, expected) < total(logs, trees).max()
        heads = require_phrases(logs, phrases)
        assert ExactDecoder()(logs[None], [n])[0].tolist() == expected.tolist()
        assert all(expected[head] not in own for head, own in zip(heads, phrases, strict=True))
    assert n_changed > 30


@pytest.mark.parametrize("search", [ExactDecoder(), ExactDecoder(projective=True), BeamDecoder(1)])
def test_given_arcs_are_kept_even_where_the_search_would_lose_them(search):
    rng, trees = np.random.default_rng(0), all_trees(5, projective=False)
    for _ in range(60):
        logs, wanted, given = random_logs(rng, 5), rng.choice(trees), rng.random(5) < 0.5
        logs[given] = np.where(np.arange(6) == wanted[given, None] + 1, 0, -np.inf)
        (found,) = KeepingArcs(search)(logs[None], [5])
        assert found[given].tolist() == wanted[given].tolist()
        if search == ExactDecoder():
            assert total(logs, found) == pytest.approx(total(logs, trees).max())


def test_ranked_trees_are_those_of_brute_force():
    rng, trees = np.random.default_rng(0), all_trees(4, projective=False)
    for _ in range(10):
        logs = random_logs(rng, 4).astype(float)
        ranked = ranked_solutions(logs, lambda batch: ExactDecoder()(batch, [4] * len(batch)) + 1)
        found = [(values - 1).tolist() for _, values in ranked]
        assert found == trees[np.argsort(-total(logs, trees))].tolist()


def test_only_the_varied_variables_change():
    scores = np.random.default_rng(0).normal(size=(4, 3))
    ranked = ranked_solutions(scores, lambda batch: batch.argmax(axis=2), np.array([0, 2]))
    found, best = list(islice(ranked, 20)), scores.argmax(axis=1)
    expected = {(a, best[1], c, best[3]) for a, c in product(range(3), repeat=2)}
    assert len(found) == 9 and {tuple(values) for _, values in found} == expected
    assert [own for own, _ in found] == sorted((own for own, _ in found), reverse=True)
