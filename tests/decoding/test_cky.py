from functools import cache

import numpy as np
import pytest

from spacy_multipointer.decoding import best_bracketings
from tests.decoding.odd_scores import spoil

pytestmark = pytest.mark.filterwarnings("error")


@cache
def all_bracketings(start, end):
    """Each as its spans, parents first."""
    if end - start == 1:
        return [[(start, end)]]
    return [
        [(start, end), *left, *right]
        for middle in range(start + 1, end)
        for left in all_bracketings(start, middle)
        for right in all_bracketings(middle, end)
    ]


def random_batch(batch, n):
    rng = np.random.default_rng(0)
    lengths = rng.integers(1, n + 1, batch)
    starts, ends = np.ogrid[: n + 1, : n + 1]
    ignored = (ends <= starts) | (ends > lengths[:, None, None])
    return spoil(rng, rng.normal(size=(batch, n + 1, n + 1)), ignored), lengths


def decode(scores, lengths):
    found = best_bracketings(scores, lengths)
    spans = np.stack([found.starts, found.ends], axis=2).tolist()
    return [list(map(tuple, sentence)) for sentence in spans]


def test_cky_equals_brute_force():
    scores, lengths = random_batch(150, 8)
    for table, spans, n in zip(scores, decode(scores, lengths), lengths, strict=True):
        _, best = max((sum(map(table.item, tree)), tree) for tree in all_bracketings(0, n))
        assert spans == best + [(-1, -1)] * (2 * (8 - n))


@pytest.mark.parametrize("share", [0, 0.2, 1])
def test_any_scores_give_bracketings_that_do_not_depend_on_the_batch(share):
    rng = np.random.default_rng(1)
    scores, lengths = random_batch(40, 8)
    scores = spoil(rng, scores.round(), rng.random(scores.shape) < share)
    for table, spans, n in zip(scores, decode(scores, lengths), lengths, strict=True):
        assert spans[: 2 * n - 1] in all_bracketings(0, n)
        assert decode(table[None, : n + 1, : n + 1], [n]) == [spans[: 2 * n - 1]]
        assert decode(table[None], [n]) == [spans]


def test_a_long_and_deep_tree():
    n = 400
    scores = np.zeros((1, n + 1, n + 1), dtype=np.float32)
    scores[0, 0] = 1
    prefixes = [(0, end) for end in range(n, 0, -1)]
    assert decode(scores, [n]) == [prefixes + [(word, word + 1) for word in range(1, n)]]


@pytest.mark.parametrize("n", [0, 3])
def test_an_empty_batch(n):
    assert decode(np.zeros((0, n + 1, n + 1), dtype=np.float32), []) == []


def test_a_length_beyond_the_scores_is_refused():
    with pytest.raises(ValueError, match="from 1 to 2"):
        best_bracketings(np.zeros((1, 3, 3), dtype=np.float32), [3])
