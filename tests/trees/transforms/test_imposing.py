"""Imposing given phrases on trees that have other ones."""

import random

import pytest

from spacy_multipointer.trees.constraints import Bracket, Constraints
from spacy_multipointer.trees.given import has_phrases, tree_constraints
from spacy_multipointer.trees.transforms.imposing import impose
from tests.random_trees import random_tree
from tests.treebanks.helpers import parse_discbracket


def test_any_tree_gets_all_given_phrases_whichever_words_are_marks():
    rng = random.Random(0)
    for _ in range(500):
        n = rng.randint(1, 7)
        tree, other = (random_tree(rng, n, labels=("A", "B"), heads=True) for _ in range(2))
        phrases = tree_constraints(other).phrases
        given = Constraints([p._replace(label=rng.choice(["", p.label])) for p in phrases])
        assert has_phrases(impose(tree, given, rng.sample(range(n), rng.randint(0, n))), given)


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        (Bracket((0, 1, 2, 3)), {("S", (0, 1, 2, 3)), ("NP", (0,))}),
        (Bracket((0, 2), "S"), {("S", (0, 2)), ("NP", (0,))}),
        (Bracket((0, 1), "NP"), {("S", (0, 1, 2)), ("NP", (0, 1))}),
        (Bracket((2, 3)), {("S", (0, 1, 2, 3)), ("NP", (0,)), ("S", (2, 3))}),
    ],
)
def test_only_the_marks_move(given, expected):
    tree = parse_discbracket("(ROOT (S (NP (x 0=Ann)) (x 1=,) (x 2=go)) (x 3=!))").tree
    tree = impose(tree, Constraints([given]), marks=[1, 3])
    assert sorted((tree.nodes[p].label, tree.yields[p]) for p in tree.phrases) == sorted(expected)
