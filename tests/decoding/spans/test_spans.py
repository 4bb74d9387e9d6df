"""From span scores and a pointer's arcs to trees."""

import random
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest
from scipy.special import expit, logsumexp

from spacy_multipointer.decoding.search.inside_outside import span_marginals
from spacy_multipointer.decoding.spans.choice import choose_spans
from spacy_multipointer.decoding.spans.heads import choose_heads
from spacy_multipointer.decoding.spans.trees import SpanTrees
from spacy_multipointer.trees import NO_HEAD, ROOT_LABEL, find_cycle
from spacy_multipointer.trees.transforms.augmented import encode
from spacy_multipointer.trees.transforms.raising import raise_gaps
from spacy_multipointer.trees.transforms.spans import to_raised_spans
from tests.decoding.odd_scores import spoil
from tests.decoding.search.test_cky import all_span_sets, cross
from tests.random_trees import random_tree

pytestmark = pytest.mark.filterwarnings("error")


@pytest.mark.parametrize("scale", [3, 25, 1000])
def test_marginals_equal_those_of_brute_force_whatever_the_padding(scale):
    rng, n = np.random.default_rng(0), 5
    lengths = np.arange(20) % n + 1
    starts, ends = np.ogrid[: n + 1, : n + 1]
    ignored = (ends <= starts + 1) | (ends > lengths[:, None, None])
    scores = spoil(rng, scale * rng.normal(size=(20, n + 1, n + 1)), ignored)
    found = span_marginals(scores, lengths)
    for own, length, probabilities, log_total in zip(scores, lengths, *found, strict=True):
        sets = all_span_sets(length)
        weights = np.array([sum(float(own[span]) for span in spans) for spans in sets])
        expected = np.zeros_like(own)
        for spans, weight in zip(sets, weights, strict=True):
            for span in spans:
                expected[span] += np.exp(weight - logsumexp(weights))
        assert log_total == pytest.approx(logsumexp(weights))
        np.testing.assert_allclose(probabilities, expected, atol=1e-5)


def test_the_weights_of_a_long_sentence_do_not_overflow():
    n, scores = 150, np.full((1, 151, 151), -np.inf)
    scores[0, : n - 1, n] = 20
    (probabilities,), (log_total,) = span_marginals(scores, [n])
    assert log_total == pytest.approx((n - 1) * np.logaddexp(0, 20))
    np.testing.assert_allclose(probabilities, expit(scores[0]), atol=1e-9)


def test_leaving_out_unlikely_spans_is_the_same_as_forbidding_them():
    scores = 4 * np.random.default_rng(0).normal(size=(30, 13, 13))
    lengths = np.arange(30) % 12 + 1
    pruned = span_marginals(scores, lengths, -1)
    forbidden = span_marginals(np.where(scores < -1, -np.inf, scores), lengths)
    for found, expected in zip(pruned, forbidden, strict=True):
        np.testing.assert_allclose(found, expected, atol=1e-6)


def numbered_tree(rng):
    """No two phrases have one label, so that a label names a phrase."""
    tree = random_tree(rng, rng.randint(1, 12), heads=True, functions=[None])
    nodes = [n._replace(label=f"P{i}") if i > tree.root else n for i, n in enumerate(tree.nodes)]
    return replace(tree, nodes=tuple(nodes))


def test_raising_leaves_no_gap_and_keeps_each_phrase_with_its_head():
    rng = random.Random(0)
    for tree in (numbered_tree(rng) for _ in range(300)):
        raised = raise_gaps(tree)
        assert not raised.is_discontinuous
        before, after = (
            {t.nodes[phrase].label: t.head_words[phrase] for phrase in t.phrases}
            for t in (tree, raised)
        )
        assert before == after


def one_tree(chart, chains, arcs, odds):
    rows, flat = len(arcs) * np.arange(len(arcs)), arcs.ravel()
    heads = choose_heads(chart.starts, chart.ends, expit(-odds), flat, rows, None)
    return SpanTrees(chart.starts, chart.ends, heads, chains, 0 * rows, flat, rows)


@pytest.mark.parametrize("seed", range(200))
def test_sure_scores_give_the_tree_back_with_its_gaps_and_heads(seed):
    tree = numbered_tree(random.Random(seed))
    gold, spans, n = encode(tree), to_raised_spans(tree), tree.n_words
    arcs = np.equal.outer(gold.heads, np.arange(n)).astype(np.float32)
    scores = np.full((n + 1, n + 1), -20, np.float32)
    for span in spans:
        scores[span[:2]] = 20
    chart = choose_spans(scores[None], arcs[None], np.ones((1, n), bool), np.array([n]))
    assert list(zip(chart.starts, chart.ends, strict=True)) == [span[:2] for span in spans]

    odds = np.array([20 if span.is_displaced else -20 for span in spans], float)
    trees = one_tree(chart, [span.chain for span in spans], arcs, odds)
    no_marks = np.zeros(n, bool)
    trees.move_displaced(odds, lambda words, _: 20 * np.eye(n)[words], gold.labels, no_marks)
    found = trees.columns()
    assert [list(found[name]) for name in ("heads", "labels", "unaries")] == [
        gold.heads,
        gold.labels,
        gold.unaries,
    ]


@pytest.mark.parametrize(("is_mark", "expected"), [(True, ("NP#1", "NP")), (False, ("NP#2", ""))])
def test_a_phrase_moves_past_a_word_and_not_past_punctuation_alone(is_mark, expected):
    # Ann , who left
    spans = [(0, 4, "NP"), (0, 1, "NP"), (1, 2, ""), (2, 4, "SBAR"), (2, 3, ""), (3, 4, "")]
    starts, ends = (np.array([span[side] for span in spans]) for side in (0, 1))
    arcs = np.equal.outer([NO_HEAD, 0, 3, 0], np.arange(4)).astype(np.float32)
    odds = np.array([-20, -20, -20, 20, -20, -20], float)
    chart = SimpleNamespace(starts=starts, ends=ends)
    trees = one_tree(chart, [span[2] for span in spans], arcs, odds)
    marks = np.array([False, is_mark, False, False])
    trees.move_displaced(odds, lambda words, _: np.zeros((len(words), 1)), ["NP#1"], marks)
    found = trees.columns()
    assert (found["labels"][1], found["unaries"][0]) == expected


def test_a_move_counts_once_for_a_span_with_a_chain_of_labels():
    # What you to buy
    spans = [(0, 4, "S"), (0, 1, "NP"), (1, 2, ""), (2, 4, "S+VP"), (2, 3, ""), (3, 4, "")]
    starts, ends = (np.array([span[side] for span in spans]) for side in (0, 1))
    arcs = 0.5 * np.equal.outer([3, NO_HEAD, 3, 1], np.arange(4)).astype(np.float32)
    odds = np.array([-20, 2, -20, -20, -20, -20], float)
    arcs[2, 3] = 1
    trees = one_tree(SimpleNamespace(starts=starts, ends=ends), [s[2] for s in spans], arcs, odds)
    right = trees.move_displaced(odds, lambda *_: np.zeros((1, 1)), ["VP#1"], np.zeros(4, bool))
    assert right.tolist() == pytest.approx([1, 1, 1, expit(0.5 * 2 + 0.7), 1, 1])


def wide_spans(scores, lengths):
    no_arcs = np.zeros((len(scores), scores.shape[1] - 1, scores.shape[1] - 1))
    chart = choose_spans(scores, no_arcs, np.zeros(no_arcs.shape[:2], bool), np.array(lengths))
    spans = zip(chart.sentences, chart.starts, chart.ends, strict=True)
    return [(row, start, end) for row, start, end in spans if end - start > 1]


@pytest.mark.parametrize(("score", "expected"), [(-1, [(0, 1, 4)]), (-2.5, [])])
def test_a_phrase_whose_end_is_in_doubt_is_not_left_out(score, expected):
    scores = np.full((1, 7, 7), -20.0)
    scores[0, 0, 6], scores[0, 2, 4] = 20, 20
    # None of these is more than 0.3 probable, and the first crosses a sure phrase.
    scores[0, 1, 3:] = score + np.array([0.2, 0.1, 0, 0])
    assert wide_spans(scores, [6]) == [(0, 0, 6), *expected, (0, 2, 4)]


@pytest.mark.parametrize("seed", range(50))
def test_each_sentence_of_a_batch_gets_the_spans_that_it_gets_alone(seed):
    rng = np.random.default_rng(seed)
    scores, lengths = rng.normal(-1.5, 1, (6, 10, 10)), rng.integers(1, 10, 6)
    found = wide_spans(scores, lengths)
    assert found == sorted(set(found), key=lambda span: (*span[:2], -span[2]))
    for row, n in enumerate(lengths):
        alone = [span[1:] for span in wide_spans(scores[row : row + 1, : n + 1, : n + 1], [n])]
        assert alone == [span[1:] for span in found if span[0] == row] and not cross(alone)


@pytest.mark.parametrize("seed", range(50))
def test_any_scores_give_a_tree(seed):
    rng = np.random.default_rng(seed)
    n, labels = int(rng.integers(1, 15)), [ROOT_LABEL, "NP#1", "S+VP#2"]
    arcs = rng.dirichlet(np.full(n + 1, 0.3), n).astype(np.float32)[:, 1:]
    scores = 4 * rng.normal(size=(1, n + 1, n + 1)).astype(np.float32)
    chart = choose_spans(scores, arcs[None], rng.random((1, n)) < 0.8, np.array([n]))
    assert not cross(list(zip(chart.starts, chart.ends, strict=True)))
    chains = rng.choice(["NP", "S+VP"], len(chart.starts)).tolist()
    odds = 20 * rng.normal(size=len(chains))
    trees = one_tree(chart, chains, arcs, odds)
    marks = rng.random(n) < 0.2
    trees.move_displaced(odds, lambda _, rows: rng.normal(size=(len(rows), 3)), labels, marks)
    heads = trees.columns()["heads"].tolist()
    assert len(heads) == n and heads.count(NO_HEAD) == 1 and not find_cycle(heads)
