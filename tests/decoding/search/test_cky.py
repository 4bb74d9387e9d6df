from itertools import combinations, product

import numpy as np
import pytest

from spacy_multipointer.decoding.search.cky import best_spans
from tests.decoding.odd_scores import spoil

pytestmark = pytest.mark.filterwarnings("error")


def cross(spans):
    return any(a < c < b < d for (a, b), (c, d) in product(spans, repeat=2))


def all_span_sets(n):
    spans = [(start, end) for start, end in combinations(range(n + 1), 2) if end - start > 1]
    subsets = (s for size in range(n) for s in combinations(spans, size))
    return [subset for subset in subsets if not cross(subset)]


def random_batch(batch, n):
    rng = np.random.default_rng(0)
    lengths = rng.integers(1, n + 1, batch)
    starts, ends = np.ogrid[: n + 1, : n + 1]
    ignored = (ends <= starts + 1) | (ends > lengths[:, None, None])
    return spoil(rng, rng.normal(size=(batch, n + 1, n + 1)), ignored), lengths


def decode(scores, lengths):
    found = [[] for _ in lengths]
    for sentence, start, end in np.transpose(best_spans(scores, lengths)).tolist():
        found[sentence].append((start, end))
    return found


def with_words(spans, n):
    return sorted({*spans, *((word, word + 1) for word in range(n))}, key=lambda s: (s[0], -s[1]))


def test_cky_equals_brute_force():
    scores, lengths = random_batch(150, 6)
    sets = {n: all_span_sets(n) for n in range(1, 7)}
    for table, spans, n in zip(scores, decode(scores, lengths), lengths, strict=True):
        assert spans == with_words(max(sets[n], key=lambda s: sum(map(table.item, s))), n)


@pytest.mark.parametrize("share", [0, 0.2, 1])
def test_any_scores_give_spans_that_do_not_depend_on_the_batch(share):
    rng = np.random.default_rng(1)
    scores, lengths = random_batch(40, 8)
    scores = spoil(rng, scores.round(), rng.random(scores.shape) < share)
    for table, spans, n in zip(scores, decode(scores, lengths), lengths, strict=True):
        assert spans == with_words(spans, n) and not cross(spans)
        assert decode(table[None, : n + 1, : n + 1], [n]) == decode(table[None], [n]) == [spans]


def test_a_long_and_deep_tree():
    n = 400
    scores = np.zeros((1, n + 1, n + 1), dtype=np.float32)
    scores[0, 0] = 1
    assert decode(scores, [n]) == [with_words([(0, end) for end in range(1, n + 1)], n)]


@pytest.mark.parametrize("n", [0, 3])
def test_an_empty_batch(n):
    assert decode(np.zeros((0, n + 1, n + 1), dtype=np.float32), []) == []


def test_a_length_beyond_the_scores_is_refused():
    with pytest.raises(ValueError, match="from 1 to 2"):
        best_spans(np.zeros((1, 3, 3), dtype=np.float32), [3])
