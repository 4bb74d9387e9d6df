from functools import cache, partial
from itertools import product

import numpy as np
import pytest

from spacy_multipointer.decoding.search.trees import BeamDecoder, ExactDecoder
from spacy_multipointer.errors import MultipointerError
from spacy_multipointer.trees import NO_HEAD, DependencyTree, find_cycle
from tests.decoding.odd_scores import ODD_VALUES, spoil

pytestmark = pytest.mark.filterwarnings("error")

GreedyDecoder = partial(BeamDecoder, 1)
every_decoder = pytest.mark.parametrize("kind", [GreedyDecoder, BeamDecoder, ExactDecoder])


@pytest.fixture(params=[False, True])
def rules(request):
    return {"projective": request.param}


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def is_tree(heads, projective):
    heads = tuple(map(int, heads))
    if find_cycle(heads) or heads.count(NO_HEAD) != 1:
        return False
    tree = DependencyTree(heads, ("dep",) * len(heads))
    return tree.is_projective or not projective


@cache
def all_trees(n, projective):
    candidates = product(range(NO_HEAD, n), repeat=n)
    return np.array([heads for heads in candidates if is_tree(heads, projective)])


def total(scores, heads):
    return scores[np.arange(heads.shape[-1]), heads + 1].sum(axis=-1, dtype=np.float64)


def random_batch(rng, batch, n, *, ties=False):
    """Some sentences favour the root and some shun it. What must be ignored holds rubbish."""
    lengths = rng.integers(1, n + 1, batch)
    scores = rng.normal(size=(batch, n, n + 1)).astype(np.float32)
    scores[:, :, 0] += rng.normal(scale=2, size=(batch, 1))
    if ties:
        scores = scores.round()
    words, heads = np.arange(n)[:, None], np.arange(NO_HEAD, n)
    ignored = (words == heads) | (np.maximum(words, heads) >= lengths[:, None, None])
    return spoil(rng, scores, ignored), lengths


def assert_trees(heads, lengths, rules):
    for row, length in zip(heads, lengths, strict=True):
        assert is_tree(row[:length], **rules)
        assert (row[length:] == NO_HEAD).all()


@pytest.mark.parametrize("ties", [False, True])
def test_exact_search_equals_brute_force(rng, rules, ties):
    scores, lengths = random_batch(rng, 600, 6, ties=ties)
    heads = ExactDecoder(**rules)(scores, lengths)
    assert_trees(heads, lengths, rules)
    for arcs, row, n in zip(scores, heads, lengths, strict=True):
        assert total(arcs, row[:n]) == pytest.approx(total(arcs, all_trees(n, **rules)).max())


@pytest.mark.parametrize("projective", [False, True])
def test_the_single_root_is_the_best_of_all_forced_roots(rng, projective):
    scores, lengths = random_batch(rng, 40, 25)
    heads = ExactDecoder(projective)(scores, lengths)
    for arcs, row, n in zip(scores, heads, lengths, strict=True):
        forced = np.repeat(arcs[None], n, axis=0)
        forced[:, :n, 0][~np.eye(n, dtype=bool)] = -np.inf
        trees = ExactDecoder(projective)(forced, [n] * n)
        assert total(arcs, row[:n]) == pytest.approx(total(arcs, trees[:, :n]).max())


def test_a_wide_beam_is_exact(rng, rules):
    scores, lengths = random_batch(rng, 60, 5)
    heads = BeamDecoder(6**4, **rules)(scores, lengths)
    assert np.array_equal(heads, ExactDecoder(**rules)(scores, lengths))


@pytest.mark.parametrize("beam_size", [1, 3])
def test_a_beam_keeps_the_best_beginnings_of_trees(rng, rules, beam_size):
    scores, lengths = random_batch(rng, 100, 5)
    decoder = GreedyDecoder(**rules) if beam_size == 1 else BeamDecoder(beam_size, **rules)
    for arcs, row, n in zip(scores, decoder(scores, lengths), lengths, strict=True):
        trees = all_trees(n, **rules)
        for end in range(1, n + 1):
            beginnings = np.unique(trees[:, :end], axis=0)
            beam = beginnings[np.argsort(-total(arcs, beginnings))[:beam_size]]
            trees = trees[(trees[:, None, :end] == beam).all(axis=2).any(axis=1)]
        assert row[:n].tolist() == beam[0].tolist()


@every_decoder
@pytest.mark.parametrize("share", [0, 0.2, 1])
def test_any_scores_give_trees_that_do_not_depend_on_the_batch(rng, rules, kind, share):
    scores, lengths = random_batch(rng, 30, 14, ties=True)
    scores = spoil(rng, scores, rng.random(scores.shape) < share)
    decoder = kind(**rules)
    heads = decoder(scores, lengths)
    assert_trees(heads, lengths, rules)
    for arcs, row, n in zip(scores, heads, lengths, strict=True):
        assert decoder(arcs[None, :n, : n + 1], [n]).tolist() == [row[:n].tolist()]
        assert decoder(arcs[None], [n]).tolist() == [row.tolist()]


@every_decoder
@pytest.mark.parametrize("value", ODD_VALUES)
def test_equal_scores_give_trees(rules, kind, value):
    lengths = [1, 2, 7]
    assert_trees(kind(**rules)(np.full((3, 7, 8), value), lengths), lengths, rules)


@every_decoder
def test_nan_loses_to_any_number(rules, kind):
    scores = np.array([[[np.nan, 0, -50], [-50, np.nan, 0]]], dtype=np.float32)
    assert kind(**rules)(scores, [2]).tolist() == [[1, NO_HEAD]]


@every_decoder
def test_the_memory_layout_does_not_matter(rng, rules, kind):
    scores, lengths = random_batch(rng, 10, 8)
    decoder = kind(**rules)
    assert np.array_equal(decoder(np.asfortranarray(scores), lengths), decoder(scores, lengths))


@every_decoder
def test_a_long_sentence(rng, rules, kind):
    scores = rng.normal(size=(1, 400, 401)).astype(np.float32)
    assert_trees(kind(**rules)(scores, [400]), [400], rules)


@pytest.mark.parametrize("n", [2, 3, 4, 5, 16, 17, 1500])
def test_one_cycle_through_all_words_is_broken_at_its_weakest_arc(n):
    scores = np.full((1, n, n + 1), -9, dtype=np.float32)
    scores[0, np.arange(n), np.arange(1, n + 1) % n + 1] = 0
    scores[0, -1, 1] = -1
    assert ExactDecoder()(scores, [n]).tolist() == [[*range(1, n), NO_HEAD]]


@every_decoder
@pytest.mark.parametrize("n", [0, 3])
def test_an_empty_batch(rules, kind, n):
    assert kind(**rules)(np.zeros((0, n, n + 1), dtype=np.float32), []).shape == (0, n)


@every_decoder
@pytest.mark.parametrize(
    ("shape", "lengths", "message"),
    [
        ((1, 3, 3), [3], r"shape \(batch, n, n \+ 1\)"),
        ((3, 4), [3], "shape"),
        ((2, 3, 4), [3], "shape"),
        ((1, 3, 4), [4], "from 1 to 3"),
        ((1, 3, 4), [0], "from 1 to 3"),
    ],
)
def test_arrays_that_do_not_fit_are_refused(kind, shape, lengths, message):
    with pytest.raises(ValueError, match=message):
        kind()(np.zeros(shape, dtype=np.float32), lengths)


@pytest.mark.parametrize("beam_size", [0, -1, 2.5])
def test_a_wrong_beam_size_is_refused(beam_size):
    with pytest.raises(MultipointerError, match="beam_size"):
        BeamDecoder(beam_size)
