"""Span scores give no shape of tree that the treebank never has."""

import numpy as np
import pytest

from spacy_multipointer.decoding.spans.decoder import SpanDecoder
from spacy_multipointer.training.conventions import learn_conventions
from spacy_multipointer.trees.transforms.augmented import decode
from tests.decoding.made_up_scores import arc_scores, layout, span_scores
from tests.trees.transforms.notation import parse

PLAIN = "(ROOT (S (NP-SBJ (DT the) (NN choir)) (VB sings)))"


def decoded(*treebank):
    """Return the labels and functions of `the choir sings`, whose scores ask for odd shapes."""
    known = learn_conventions([parse(brackets) for brackets in treebank], None)
    labels = {"constituents": ["NP#1"], "functions": ["", "SBJ"], "head_functions": [""]}
    labels |= {"phrases": ["S", "NP+NP"], "word_phrases": [""]}
    logs = np.full((3, 4), -30, np.float32)
    logs[0, 2] = logs[1, 3] = logs[2, 0] = 0
    functions, none = np.zeros((3, 3, 2)), np.zeros((4, 4, 1))
    functions[:2, :, 1] = 9
    columns = {"constituents": none, "functions": functions, "head_functions": none}
    chart, phrases = np.full((4, 4), -30, np.float32), np.zeros((4, 4, 2))
    chart[0, 3] = chart[0, 2] = phrases[0, 3, 0] = phrases[0, 2, 1] = 30
    spans = {"phrases": phrases, "word_phrases": none}
    spans["displaced"] = np.broadcast_to([0, -50], (4, 4, 2))
    scores = {"constituents": arc_scores(logs, columns), "spans": span_scores(chart, spans)}
    decoder = SpanDecoder(labels, 0, None, known["doubled"], known["word_functions"])
    tree = decode(decoder(scores, layout(3)).arcs)
    return [tree.nodes[phrase].label for phrase in tree.phrases], tree.nodes[0].function


def test_adapting_to_trees_without_functions_keeps_those_of_words():
    old = learn_conventions([parse("(ROOT (NP (DT-NK the) (NN choir)))")], None)
    assert learn_conventions([parse(PLAIN)], old)["word_functions"]
    del old["doubled"], old["word_functions"]
    assert learn_conventions([parse(PLAIN)], old)["word_functions"]


def test_a_phrase_is_not_doubled_and_a_word_has_no_function():
    assert decoded(PLAIN) == (["S", "NP"], None)


@pytest.mark.parametrize(
    ("brackets", "expected"),
    [
        ("(ROOT (NP (NP (DT the) (NN choir))))", (["S", "NP", "NP"], None)),
        ("(ROOT (VP (VP (RB often) (VB sings))))", (["S", "NP"], None)),
        ("(ROOT (NP (DT-NK the) (NN choir)))", (["S", "NP"], "SBJ")),
    ],
)
def test_what_the_treebank_has_is_kept(brackets, expected):
    assert decoded(PLAIN, brackets) == expected
