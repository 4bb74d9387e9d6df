"""Calibrated confidence: a logistic regression over evidence from the network's probabilities."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from .arrays import Flags, Floats, Ints

Weights = Sequence[float] | None

# No probability counts as nearer than this to 0 or 1.
TINY = 1e-5
# The prior pulls the weights toward the earlier ones, which matters only for a tiny dev set.
_PRIOR_STRENGTH = 2.0
# The small built-in models have about this one.
_USUAL_TEMPERATURE = 1.5


def logit(probabilities: Floats) -> Floats:
    """Return the log-odds of the probabilities, which are finite even for 0 and 1."""
    bounded = np.minimum(np.maximum(probabilities, TINY), 1 - TINY)
    return np.log(bounded / (1 - bounded))


def confidence(evidence: Floats, weights: Weights) -> list[float]:
    """Return a probability for each row of `(items, features)` evidence, rounded for storage.

    The last weight is the bias. Without weights, the first feature is taken as the logit.
    """
    return (np.rint(1000 * _calibrated(evidence, weights)) / 1000).tolist()


def temperature(weights: Weights) -> float:
    """Return by what factor a network's log-odds are too large, given its weights for arcs."""
    return _USUAL_TEMPERATURE if weights is None else 1 / min(max(sum(weights[:-1]), 0.3), 1)


def tree_evidence(losses: Floats, lengths: Ints | int) -> Floats:
    """Return `(trees, 3)` features of whether whole trees, with so many words, are right.

    A tree's loss is minus the logarithm of its probability.
    """
    odds = -losses - np.log(-np.expm1(-losses) + TINY)
    return np.array([odds, np.sqrt(losses), np.log(lengths) + 0 * losses]).T


def tree_confidence(losses: Floats, lengths: Ints | int, weights: Weights) -> list[float]:
    """Return the chance that each whole tree is right, which keeps three digits however small."""
    chances = _calibrated(tree_evidence(losses, lengths), weights)
    return [float(f"{chance:.3g}") for chance in chances.tolist()]


def fit_weights(evidence: Floats, correct: Flags, old: Weights = None) -> list[float]:
    """Return weights for `confidence` that predict which items are correct, near the `old` ones."""
    from scipy.optimize import minimize

    inputs = np.column_stack([evidence, np.ones(len(evidence))])
    prior = _uncalibrated(evidence) if old is None else np.asarray(old)

    def loss(weights: NDArray[np.float64]) -> tuple[float, NDArray[np.float64]]:
        logits, change = inputs @ weights, weights - prior
        value = np.logaddexp(0, logits).sum() - logits[correct].sum()
        gradient = inputs.T @ (_sigmoid(logits) - correct)
        return value + _PRIOR_STRENGTH * change @ change / 2, gradient + _PRIOR_STRENGTH * change

    return minimize(loss, prior, jac=True, method="L-BFGS-B").x.round(4).tolist()


def _calibrated(evidence: Floats, weights: Weights) -> NDArray[np.float64]:
    vector = _uncalibrated(evidence) if weights is None else np.asarray(weights)
    return _sigmoid(evidence @ vector[:-1] + vector[-1])


def _uncalibrated(evidence: Floats) -> NDArray[np.float64]:
    return np.eye(evidence.shape[1] + 1)[0]


def _sigmoid(logits: NDArray[np.float64]) -> NDArray[np.float64]:
    return np.exp(-np.logaddexp(0, -logits))
