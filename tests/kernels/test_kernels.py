"""The compiled kernels give the portable ones' very numbers, with each instruction set."""

from math import erf

import numpy as np
import pytest
from scipy.special import log_softmax, softmax

from spacy_multipointer.kernels import portable

native = pytest.importorskip("spacy_multipointer.kernels.native")

SETS = [number for number in (1, 0) if native.use_instructions(number)]


@pytest.fixture(params=SETS, autouse=True)
def instructions(request):
    native.use_instructions(request.param)
    yield
    native.use_instructions(0)


def floats(rng, *shape):
    return rng.normal(size=shape).astype(np.float32)


def matrices(rng, n_outputs, n_inputs):
    integers = rng.integers(-64, 65, (n_outputs, n_inputs), np.int8)
    integers[0], integers[-1] = 64, -64
    integers[1:2], integers[2:3] = np.resize([127, 1], n_inputs), np.resize([-127, 127], n_inputs)
    scales, biases = np.abs(floats(rng, n_outputs)) / 100, floats(rng, n_outputs)
    arguments = *portable.pack(integers), scales, biases, n_inputs
    return [module.Matrix(*arguments) for module in (native, portable)]


def sentences(rng):
    lengths = rng.integers(1, rng.choice([2, 9, 140]), rng.integers(1, 70))
    order = np.argsort(-lengths)
    return (lengths.cumsum() - lengths)[order], lengths[order]


@pytest.mark.parametrize("seed", range(20))
def test_a_linear_layer(seed):
    rng = np.random.default_rng(seed)
    n_inputs = rng.integers(1, 300)
    both = matrices(rng, rng.integers(1, 200), n_inputs)
    rows = floats(rng, rng.integers(100), n_inputs + 3)[:, 3:]
    # The largest sums that there can be, and none.
    rows[:1], rows[1:2], rows[2:3] = 7, -1e-3, 0
    for elu in (False, True):
        np.testing.assert_array_equal(*(m.multiply(rows, elu) for m in both), strict=True)


def test_mixed_rows_are_the_same_bytes_and_keep_their_products():
    rows = floats(np.random.default_rng(0), 7, 3 * portable.MIXED)
    rows[0], rows[1, 5] = 0, 1000
    for found, expected in zip(*(m.quantize_mixed(rows) for m in (native, portable)), strict=True):
        np.testing.assert_array_equal(found, expected, strict=True)
    mixed = portable.mix(rows.astype(np.float64))
    np.testing.assert_allclose(mixed @ mixed.T / portable.MIXED, rows @ rows.T, rtol=1e-3)


@pytest.mark.parametrize("width", [1, 15, 32, 70, 768])
def test_what_a_transformer_does_to_each_row(width):
    rng = np.random.default_rng(width)
    rows, added, (gains, biases) = (
        4 * floats(rng, 9, width),
        floats(rng, 9, width),
        floats(rng, 2, width),
    )
    np.testing.assert_array_equal(native.mix(rows), portable.mix(rows), strict=True)

    found = native.gelu(rows.copy())
    np.testing.assert_array_equal(found, portable.gelu(rows), strict=True)
    np.testing.assert_allclose(found, rows * (1 + np.vectorize(erf)(rows / 2**0.5)) / 2, atol=1e-3)

    found = native.normalize(rows.copy(), added, gains, biases, 1e-5)
    expected = portable.normalize(rows, added, gains, biases, 1e-5)
    np.testing.assert_array_equal(found, expected, strict=True)
    centred = rows + added - (rows + added).mean(1, keepdims=True)
    plain = centred / np.sqrt(centred.var(1, keepdims=True) + 1e-5) * gains + biases
    np.testing.assert_allclose(found, plain, atol=1e-4)


@pytest.mark.parametrize(("n_heads", "size"), [(1, 5), (3, 64), (2, 70)])
def test_attention(n_heads, size):
    bounds = np.array([0, 1, 4, 36, 107])
    rows = floats(np.random.default_rng(size), bounds[-1], 3 * n_heads * size)
    found = native.attend(rows, bounds, n_heads)
    np.testing.assert_array_equal(found, portable.attend(rows, bounds, n_heads), strict=True)
    queries, keys, values = rows[36:].reshape(-1, 3, n_heads, size).transpose(1, 2, 0, 3)
    weights = np.exp(queries.astype(float) @ keys.swapaxes(1, 2))
    plain = weights / weights.sum(2, keepdims=True) @ values
    np.testing.assert_allclose(found[36:], plain.swapaxes(0, 1).reshape(71, -1), atol=1e-3)


@pytest.mark.parametrize("seed", range(10))
def test_an_lstm(seed):
    rng = np.random.default_rng(seed)
    (firsts, lengths), (n_inputs, size) = sentences(rng), rng.integers(1, 70, 2)
    layers = [
        zip(matrices(rng, 4 * size, n_inputs), matrices(rng, 4 * size, size), strict=True)
        for _ in range(1 + seed % 2)
    ]
    inputs = floats(rng, lengths.sum(), n_inputs)
    pairs = zip((native, portable), *layers, strict=True)
    outputs = [module.run_lstm(own, inputs, firsts, lengths) for module, *own in pairs]
    np.testing.assert_array_equal(*outputs, strict=True)


def test_a_linear_layer_over_pairs():
    rng = np.random.default_rng(0)
    ours, theirs = matrices(rng, 9, 21)
    pairs = floats(rng, 5, 7), rng.integers(5, size=50), floats(rng, 3, 7), np.arange(50) % 4 - 1
    found, expected = (
        native.multiply_pairs([ours], *pairs),
        portable.multiply_pairs([theirs], *pairs),
    )
    np.testing.assert_array_equal(found, expected)
    with pytest.raises(ValueError, match="do not fit"):
        native.multiply_pairs([ours], *pairs[:3], pairs[3] + 1)


def test_a_linear_layer_over_fenceposts():
    rng = np.random.default_rng(0)
    ours, theirs = matrices(rng, 9, 14)
    arguments = floats(rng, 50, 7), np.append(0, rng.integers(1, 3, 49)).cumsum(), True
    found = native.multiply_fenceposts([ours], *arguments)
    np.testing.assert_array_equal(found, portable.multiply_fenceposts([theirs], *arguments))
    with pytest.raises(ValueError, match="do not fit"):
        native.multiply_fenceposts([ours], arguments[0], 3 * np.arange(50), True)


@pytest.mark.parametrize("window", [1, 3, 4])
def test_pooling(window):
    rng = np.random.default_rng(window)
    is_padding = np.arange(12) >= rng.integers(1, 13, (30, 1))
    arguments = floats(rng, window, 9, 37), np.where(is_padding, 0, rng.integers(1, 9, (30, 12))), 0
    np.testing.assert_array_equal(*(m.pool_windows(*arguments) for m in (native, portable)))


@pytest.mark.parametrize("window", [0, 1, 2, 5])
def test_layers_over_windows_of_words(window):
    rng = np.random.default_rng(window)
    layers = zip(*(matrices(rng, 12, 12 * (2 * window + 1)) for _ in range(3)), strict=True)
    docs = 3 + rng.choice([0, 1, 2], 100, p=[0.8, 0.15, 0.05]).cumsum()
    arguments = floats(rng, 40, 12), rng.integers(40, size=(100, 5)), docs, window
    pairs = zip((native, portable), layers, strict=True)
    np.testing.assert_array_equal(
        *(m.run_windows(own, *arguments) for m, own in pairs), strict=True
    )


@pytest.mark.parametrize("seed", range(10))
def test_scores_for_pairs(seed):
    rng = np.random.default_rng(seed)
    (firsts, lengths), size = sentences(rng), rng.integers(1, 40)
    queries = floats(rng, lengths.sum(), size + rng.choice([0, 3, 25]))
    arguments = queries, floats(rng, lengths.sum(), size), firsts, lengths
    np.testing.assert_array_equal(*(m.score_pairs(*arguments) for m in (native, portable)))


@pytest.mark.parametrize("seed", range(10))
def test_scores_for_heads(seed):
    rng, permutes = np.random.default_rng(seed), bool(seed % 2)
    (firsts, lengths), size = sentences(rng), rng.integers(1, 40)
    queries = floats(rng, lengths.sum(), size + rng.choice([0, 3, 25]) + 1)
    arguments = queries, floats(rng, lengths.sum(), size), firsts, lengths, permutes
    found = native.score_heads(*arguments)
    np.testing.assert_array_equal(found, portable.score_heads(*arguments), strict=True)
    n, pairs = lengths[0], portable.score_pairs(queries[:, :-1], *arguments[1:4])[0]
    plain = np.column_stack([queries[firsts[0] : firsts[0] + n, -1], pairs])
    plain[np.arange(n), 0 if permutes else np.arange(n) + 1] = -np.inf
    np.testing.assert_allclose(found[0], log_softmax(plain, axis=1), atol=1e-4)


@pytest.mark.parametrize("width", [1, 2, 16, 17, 225])
def test_the_best_in_each_row(width):
    logits = np.rint(6 * floats(np.random.default_rng(width), 40, width + 3))[:, 3:]
    places, probabilities = native.best_in_rows(logits)
    np.testing.assert_array_equal(places, logits.argmax(axis=1))
    np.testing.assert_allclose(probabilities, softmax(logits, axis=1).max(axis=1), rtol=1e-5)
    logits[0], logits[1], logits[2, -1], logits[3, -1] = -np.inf, np.nan, np.nan, np.inf
    for own in (logits, logits[:0]):
        for pair in zip(native.best_in_rows(own), portable.best_in_rows(own), strict=True):
            np.testing.assert_array_equal(*pair, strict=True)


def test_arrays_that_do_not_fit_are_refused():
    rng = np.random.default_rng(0)
    matrix, rows = matrices(rng, 5, 4)[0], floats(rng, 4, 4)
    for wrong in (rows[:, :3], rows.T):
        with pytest.raises(ValueError, match="do not fit"):
            matrix.multiply(wrong)
    for firsts, lengths in (([2], [3]), ([-1], [2]), ([0, 1], [1, 2]), ([0], [0])):
        with pytest.raises(ValueError, match="do not fit"):
            native.score_pairs(rows, rows, np.array(firsts), np.array(lengths))
