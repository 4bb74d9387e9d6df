import subprocess
import sys
from itertools import permutations

import numpy as np
import pytest

from spacy_multipointer.decoding.reordering.permutations import (
    BeamPermutationDecoder,
    ExactPermutationDecoder,
)
from spacy_multipointer.errors import MultipointerError
from tests.decoding.odd_scores import spoil

pytestmark = pytest.mark.filterwarnings("error")

every_decoder = pytest.mark.parametrize(
    "decoder",
    [BeamPermutationDecoder(1), BeamPermutationDecoder(), ExactPermutationDecoder()],
    ids=repr,
)


def random_batch(batch, n):
    rng = np.random.default_rng(0)
    lengths = rng.integers(1, n + 1, batch)
    padding = np.maximum.outer(np.arange(n), np.arange(n)) >= lengths[:, None, None]
    return spoil(rng, rng.normal(size=(batch, n, n)), padding), lengths


def total(scores, positions):
    return sum(scores.item(word, position) for word, position in enumerate(positions))


@pytest.mark.parametrize("decoder", [ExactPermutationDecoder(), BeamPermutationDecoder(720)])
def test_exact_search_and_a_wide_beam_equal_brute_force(decoder):
    scores, lengths = random_batch(100, 6)
    for table, row, n in zip(scores, decoder(scores, lengths), lengths, strict=True):
        _, best = max((total(table, order), order) for order in permutations(range(n)))
        assert row.tolist() == [*best, *[-1] * (6 - n)]


@pytest.mark.parametrize(
    ("decoder", "size"), [(BeamPermutationDecoder(1), 1), (BeamPermutationDecoder(3), 3)]
)
def test_a_beam_keeps_the_best_beginnings(decoder, size):
    scores, lengths = random_batch(60, 9)
    for table, row, n in zip(scores, decoder(scores, lengths), lengths, strict=True):
        beam = [()]
        for _ in range(n):
            longer = [(*order, new) for order in beam for new in range(n) if new not in order]
            beam = sorted(longer, key=lambda order, table=table: -total(table, order))[:size]
        assert tuple(row[:n]) == beam[0]


@every_decoder
@pytest.mark.parametrize("share", [0, 0.2, 1])
def test_any_scores_give_permutations_that_do_not_depend_on_the_batch(decoder, share):
    rng = np.random.default_rng(1)
    scores, lengths = random_batch(40, 14)
    scores = spoil(rng, scores.round(), rng.random(scores.shape) < share)
    for table, row, n in zip(scores, decoder(scores, lengths), lengths, strict=True):
        assert sorted(row[:n]) == list(range(n))
        assert (row[n:] == -1).all()
        assert decoder(table[None, :n, :n], [n]).tolist() == [row[:n].tolist()]


@every_decoder
def test_a_long_sentence(decoder):
    scores = np.random.default_rng(0).normal(size=(1, 400, 400)).astype(np.float32)
    assert sorted(decoder(scores, [400])[0]) == list(range(400))


@every_decoder
@pytest.mark.parametrize("n", [0, 3])
def test_an_empty_batch(decoder, n):
    assert decoder(np.zeros((0, n, n), dtype=np.float32), []).shape == (0, n)


@every_decoder
def test_a_column_too_many_is_refused(decoder):
    with pytest.raises(ValueError, match=r"shape \(batch, n, n\)"):
        decoder(np.zeros((1, 3, 4), dtype=np.float32), [3])


def test_an_empty_beam_is_refused():
    with pytest.raises(MultipointerError, match="beam_size"):
        BeamPermutationDecoder(0)


def test_scipy_is_not_imported_until_words_compete():
    program = """
import sys, numpy
from spacy_multipointer.decoding.reordering.permutations import ExactPermutationDecoder
for scores in numpy.eye(3), numpy.ones((3, 3)):
    ExactPermutationDecoder()(scores[None], [2])
    print("scipy" in sys.modules)
"""
    output = subprocess.check_output([sys.executable, "-c", program], text=True)
    assert output.split() == ["False", "True"]
