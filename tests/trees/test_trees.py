import random
from itertools import combinations

import pytest

from spacy_multipointer.trees import DependencyTree, Node, Tree, TreeError, stretches
from tests.random_trees import random_dependencies, random_tree


def test_the_order_in_which_phrases_are_given_does_not_matter():
    one = [Node(3), Node(4), Node(-1, "ROOT"), Node(2, "A"), Node(2, "B"), Node(2, "EMPTY")]
    other = [Node(4), Node(3), Node(-1, "ROOT"), Node(2, "B"), Node(2, "A")]
    assert Tree.build(one, 2) == Tree.build(other, 2)


@pytest.mark.parametrize(
    ("nodes", "message"),
    [
        ([Node(2), Node(-1), Node(3, "A"), Node(2, "B")], "own ancestor"),
        ([Node(2), Node(-1), Node(2, "A")], "own ancestor"),
        ([Node(5), Node(-1)], "not a phrase"),
        ([Node(2), Node(-1), Node(1)], "no label"),
    ],
)
def test_what_is_no_tree_is_refused(nodes, message):
    with pytest.raises(TreeError, match=message):
        Tree.build(nodes, 1)


def test_permuting_words_can_be_undone():
    rng = random.Random(0)
    for n_words in range(1, 40):
        tree = random_tree(rng, n_words)
        order = rng.sample(range(n_words), n_words)
        inverse = sorted(range(n_words), key=order.__getitem__)
        assert tree.select_words(order).select_words(inverse) == tree


def test_stretches():
    assert stretches([0, 1, 4, 6, 7]) == [(0, 2), (4, 5), (6, 8)]


def test_projective_means_that_no_arcs_cross():
    rng = random.Random(0)
    for _ in range(300):
        tree = random_dependencies(rng, rng.randint(1, 7))
        arcs = sorted(sorted(arc) for arc in enumerate(tree.heads))
        crossing = any(a < c < b < d for (a, b), (c, d) in combinations(arcs, 2))
        assert tree.is_projective != crossing


@pytest.mark.parametrize("heads", [(1, 0), (0, -1), (2, -1)])
def test_bad_heads_are_refused(heads):
    with pytest.raises(TreeError):
        DependencyTree(heads, ("a", "b"))
