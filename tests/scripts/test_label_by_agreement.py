"""Keeping the parses on which two models agree."""

from dataclasses import replace

import pytest
import spacy

from scripts.label_by_agreement import agreed, label
from spacy_multipointer.pipeline.loading import BUILT_IN
from spacy_multipointer.trees import DependencyTree
from tests.trees.transforms.notation import parse

ARCS = DependencyTree((1, -1, 1, 1), ("nsubj", "root", "obj", "punct"))
FIRST = replace(parse("(TOP (S (N a) (VP (V b) (N c))) (. .))"), dependencies=ARCS)


def test_each_layer_is_kept_only_if_both_models_give_it():
    other_tree = parse("(TOP (S (N a) (V b) (N c)) (. .))").tree
    other_arcs = replace(ARCS, labels=("obj", "root", "nsubj", "punct"))
    found = agreed(FIRST, replace(FIRST, tree=other_tree))
    assert (found.tree, found.dependencies) == (None, ARCS)
    found = agreed(FIRST, replace(FIRST, dependencies=other_arcs))
    assert (found.tree, found.dependencies) == (FIRST.tree, None)
    assert agreed(FIRST, replace(FIRST, tree=other_tree, dependencies=other_arcs)) is None


def test_punctuation_does_not_count_and_a_disputed_tag_is_unknown():
    second = replace(parse("(TOP (S (N a) (VP (V b) (ADV c)) (. .)))"), dependencies=ARCS)
    found = agreed(FIRST, second)
    assert found.tree == FIRST.tree
    assert [word.tag for word in found.words] == ["N", "V", None, "."]


@pytest.mark.parametrize(
    "with_gap", ["Den Brief hat sie nicht gelesen.", "Das Buch hat sie nicht gelesen."]
)
def test_a_sentence_with_a_gap_comes_twice_and_a_short_one_not_at_all(with_gap):
    nlp = spacy.load(BUILT_IN / "de")
    texts = ["Ja.", "Der Hund schläft im Garten.", with_gap]
    found = [sentence.text for sentence in label(texts, nlp, nlp)]
    assert found == [texts[1], texts[2], texts[2]]
