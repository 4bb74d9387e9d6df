import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from spacy_multipointer.trees import Node, Tree
from spacy_multipointer.trees.transforms.augmented import AugmentedTree, decode, encode
from tests.random_trees import random_tree


def brackets(tree):
    return [(tree.nodes[phrase].label, tree.yields[phrase]) for phrase in tree.phrases]


def test_arcs_carry_category_and_order():
    # (S (NP 0 (NP 2 3*)*) 1*) 4, with a gap in the outer NP
    nodes = [Node(7), Node(6, is_head=True), Node(8), Node(8, is_head=True), Node(5)]
    nodes += [Node(-1, "ROOT"), Node(5, "S", is_head=True), Node(6, "NP")]
    nodes += [Node(7, "NP", is_head=True)]
    arcs = encode(Tree.build(nodes, 5))
    assert arcs.heads == [3, -1, 3, 1, 1]
    assert arcs.labels == ["NP#2", "ROOT", "NP#1", "S#1", "ROOT"]


def test_inner_chains_collapse_and_chains_over_words_stay_apart():
    nodes = [Node(6, is_head=True), Node(4, is_head=True), Node(-1, "ROOT"), Node(2, "S")]
    nodes += [Node(3, "VP"), Node(4, "NP"), Node(5, "QP")]
    arcs = encode(Tree.build(nodes, 2))
    assert arcs.labels == ["S+VP#1", "ROOT"]
    assert arcs.unaries == ["NP+QP", ""]


@pytest.mark.parametrize("labels", [("NP", "VP", "S"), ("A+B", "#", "X#1", "\\", "ROOT", "+")])
def test_every_tree_round_trips(labels):
    rng = random.Random(0)
    for _ in range(400):
        n_words = rng.randint(1, 12)
        tree = random_tree(rng, n_words, labels=labels, functions=(*labels, None), heads=True)
        assert decode(encode(tree)) == tree


def test_a_very_deep_tree_round_trips():
    depth = 3000
    arcs = AugmentedTree(heads=[*range(1, depth), -1], labels=["X#1"] * depth)
    assert encode(decode(arcs)).heads == arcs.heads


LABELS = st.sampled_from(["NP#1", "NP#7", "S+VP#2", "PP#1", "ROOT", "+#1"]) | st.text("A+#1\\")


@given(st.lists(st.tuples(st.integers(-2, 9), LABELS, LABELS, LABELS), min_size=1, max_size=9))
def test_any_arcs_decode_to_a_tree(rows):
    heads, labels, unaries, roles = zip(*rows, strict=True)
    tree = decode(AugmentedTree(heads, labels, roles, roles, None, unaries, roles))
    assert tree.yields[tree.root] == tuple(range(len(rows)))
    for phrase in (tree.root, *tree.phrases):
        assert sum(tree.nodes[child].is_head for child in tree.children[phrase]) == 1


def test_only_the_order_of_indices_matters_and_the_leftmost_label_wins():
    tree = decode(AugmentedTree([3, 3, 3, -1], ["S#7", "NP#3", "PP#3", "ROOT"]))
    assert brackets(tree) == [("S", (0, 1, 2, 3)), ("NP", (1, 2, 3))]
