"""What each adjustment does to the tree that made-up scores give."""

from types import SimpleNamespace

import numpy as np
import pytest

from spacy_multipointer.decoding.layout import Layout
from spacy_multipointer.decoding.pointer.adjustments import (
    AgreeOnSpines,
    CloseGaps,
    Uncross,
    VoteOnLabels,
    choose_adjustments,
)
from spacy_multipointer.decoding.pointer.decoder import PointerDecoder
from spacy_multipointer.decoding.pointer.gap_costs import GapCosts
from spacy_multipointer.decoding.pointer.phrases import label_orders
from spacy_multipointer.decoding.scores import Group
from spacy_multipointer.decoding.search.trees import ExactDecoder

LABELS = ("ROOT", "VP#1", "S#1", "S#2")
ORDERS = label_orders(LABELS)


def costs(cost):
    return GapCosts(None, LABELS, cost=cost, weight=0)


def decode(heads, labels, adjustments, marks=()):
    """Take each word's scores for its likely heads and labels, and return those that it gets."""
    n = len(heads)
    logs, logits = np.full((1, n, n + 1), -20, "f"), np.full((n, len(LABELS)), -20, "f")
    for word in range(n):
        logs[0, word, [head + 1 for head in heads[word]]] = list(heads[word].values())
        logits[word, list(map(LABELS.index, labels[word]))] = list(labels[word].values())
    none = np.zeros((n, 1), "f")
    columns = {"constituents": logits, "functions": none, "head_functions": none}
    words = np.arange(n)
    scores = SimpleNamespace(
        groups=[Group(words[None], np.array([n]), np.ones((1, n), bool), words)],
        columns=list(columns),
        log_probabilities=lambda: [logs],
        label_logits=lambda rows, _: {name: own[rows].copy() for name, own in columns.items()},
    )
    names = {"constituents": LABELS, "functions": [""], "head_functions": [""]}
    layout = Layout(["word"] * n, np.isin(words, marks), 0 * words, 0 * words, False)
    arcs = PointerDecoder(ExactDecoder(), names, adjustments)({"constituents": scores}, layout).arcs
    return arcs.heads, arcs.labels


@pytest.mark.parametrize(("cost", "head"), [(0.9, 2), (1.1, 1)])
def test_an_arc_is_uncrossed_if_that_loses_less_than_its_gap_costs(cost, head):
    heads, labels = [{2: 0, 1: -1}, {-1: 0}, {1: 0}], [{"S#1": 0}] * 3
    assert decode(heads, labels, [Uncross(costs(cost))])[0] == [head, -1, 1]


@pytest.mark.parametrize(
    ("adjustments", "expected"),
    [
        ([], ["S#1", "ROOT", "VP#1"]),
        ([VoteOnLabels(ORDERS)], ["VP#1", "ROOT", "VP#1"]),
        ([AgreeOnSpines(costs(0), ORDERS)], ["S#2", "ROOT", "VP#1"]),
        (choose_adjustments(LABELS, None, projective=False), ["VP#1", "ROOT", "VP#1"]),
        (choose_adjustments(LABELS, costs(0), projective=False), ["S#2", "ROOT", "VP#1"]),
    ],
)
def test_a_subject_that_miscounts_its_phrase_is_outvoted_or_lifted(adjustments, expected):
    heads, labels = [{1: 0}, {-1: 0}, {1: 0}], [{"S#1": 0, "S#2": -1}, {"ROOT": 0}, {"VP#1": 0}]
    assert decode(heads, labels, adjustments)[1] == expected


@pytest.mark.parametrize(
    ("adjustments", "expected"),
    [
        (choose_adjustments(LABELS, None, projective=False), "VP#1"),
        (choose_adjustments(LABELS, None, projective=True), "S#2"),
        ([CloseGaps(ORDERS)], "S#2"),
    ],
)
def test_closing_gaps_lifts_a_word_into_the_phrase_of_an_inner_sister(adjustments, expected):
    heads, labels = [{2: 0}, {2: 0}, {-1: 0}], [{"VP#1": 0}, {"S#2": 0}, {"ROOT": 0}]
    assert decode(heads, labels, adjustments)[1] == [expected, "S#2", "ROOT"]


@pytest.mark.parametrize(
    ("lower", "marks", "expected"),
    [("S#1", [2], "S#1"), ("S#1", [], "S#2"), ("VP#1", [2], "S#2"), ("S#1", [0, 2], "S#2")],
)
def test_a_mark_alone_does_not_repeat_the_phrase_below_it(lower, marks, expected):
    heads, labels = [{1: 0}, {-1: 0}, {1: 0}], [{lower: 0}, {"ROOT": 0}, {"S#2": 0}]
    adjustments = choose_adjustments(LABELS, costs(0), projective=False)
    assert decode(heads, labels, adjustments, marks)[1] == [lower, "ROOT", expected]
