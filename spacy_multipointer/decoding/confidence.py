# cython: boundscheck=True
"""Calibrated confidence: a logistic regression over evidence from the network's probabilities."""

from collections.abc import Sequence
from typing import Any

import cython
import numpy as np
from cython.cimports.libc.math import exp, expm1, log, sqrt
from numpy.typing import NDArray

from .arrays import Flags, Floats, Ints

Weights = Sequence[float] | None

# No probability counts as nearer than this to 0 or 1.
TINY = 1e-5
# The prior pulls the weights toward the earlier ones, which matters only for a tiny dev set.
_PRIOR_STRENGTH = 2.0
# The small built-in models have about this one.
_USUAL_TEMPERATURE = 1.5
# All Docs share these, which saves three objects for each word.
_ROUNDED = [number / 1000 for number in range(1001)]


def logit(probabilities: Floats) -> Floats:
    """Return the log-odds of the probabilities, which are finite even for 0 and 1."""
    bounded = np.minimum(np.maximum(probabilities, TINY), 1 - TINY)
    return np.log(bounded / (1 - bounded))


def confidence(evidence: Floats, weights: Weights) -> list[float]:
    """Return a probability for each row of `(items, features)` evidence, rounded for storage.

    The last weight is the bias. Without weights, the first feature is taken as the logit.
    """
    chances: cython.double[::1] = _calibrated(evidence, weights)
    rounded: list[Any] = _ROUNDED
    return [
        rounded[cython.cast(cython.int, 1000 * chances[row] + 0.5)]
        for row in range(chances.shape[0])
    ]


def temperature(weights: Weights) -> float:
    """Return by what factor a network's log-odds are too large, given its weights for arcs."""
    return _USUAL_TEMPERATURE if weights is None else 1 / min(max(sum(weights[:-1]), 0.3), 1)


def tree_evidence(losses: Floats, lengths: Ints | int) -> Floats:
    """Return `(trees, 3)` features of whether whole trees, with so many words, are right.

    A tree's loss is minus the logarithm of its probability.
    """
    found = np.empty((len(losses), 3))
    found[:, 1], found[:, 2] = losses, lengths
    features: cython.double[:, ::1] = found
    tiny: cython.double = TINY
    for tree in range(features.shape[0]):
        loss = features[tree, 1]
        features[tree, 0] = -loss - log(tiny - expm1(-loss))
        features[tree, 1], features[tree, 2] = sqrt(loss), log(features[tree, 2])
    return found


def tree_confidence(losses: Floats, lengths: Ints | int, weights: Weights) -> list[float]:
    """Return the chance that each whole tree is right, which keeps three digits however small."""
    chances = _calibrated(tree_evidence(losses, lengths), weights)
    return [float(f"{chance:.3g}") for chance in chances.tolist()]


def fit_weights(evidence: Floats, correct: Flags, old: Weights = None) -> list[float]:
    """Return weights for `confidence` that predict which items are correct, near the `old` ones."""
    from scipy.optimize import minimize
    from scipy.special import expit

    inputs = np.column_stack([evidence, np.ones(len(evidence))])
    prior = _uncalibrated(evidence) if old is None else np.asarray(old)

    def loss(weights: NDArray[np.float64]) -> tuple[float, NDArray[np.float64]]:
        logits, change = inputs @ weights, weights - prior
        value = np.logaddexp(0, logits).sum() - logits[correct].sum()
        gradient = inputs.T @ (expit(logits) - correct)
        return value + _PRIOR_STRENGTH * change @ change / 2, gradient + _PRIOR_STRENGTH * change

    return minimize(loss, prior, jac=True, method="L-BFGS-B").x.round(4).tolist()


@cython.cfunc
def _calibrated(evidence: Floats, weights: Weights) -> NDArray[np.float64]:
    features: cython.double[:, :] = np.asarray(evidence, np.float64)
    vector: cython.double[::1] = np.array(weights or _uncalibrated(evidence), np.float64)
    found = np.empty(len(evidence))
    chances: cython.double[::1] = found
    row: cython.Py_ssize_t
    feature: cython.Py_ssize_t
    for row in range(features.shape[0]):
        total: cython.double = vector[features.shape[1]]
        for feature in range(features.shape[1]):
            total += features[row, feature] * vector[feature]
        chances[row] = 1 / (1 + exp(-total)) if total > -700 else 0
    return found


def _uncalibrated(evidence: Floats) -> NDArray[np.float64]:
    return np.eye(evidence.shape[1] + 1)[0]
