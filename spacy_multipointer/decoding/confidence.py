"""Calibrated confidence: a logistic regression over evidence from the network's probabilities."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from .arrays import Flags, Floats

Weights = Sequence[float] | None

# No probability counts as nearer than this to 0 or 1.
TINY = 1e-5
# The prior pulls the weights toward the earlier ones, which matters only for a tiny dev set.
_PRIOR_STRENGTH = 2.0


def logit(probabilities: Floats) -> Floats:
    """Return the log-odds of the probabilities, which are finite even for 0 and 1."""
    bounded = np.minimum(np.maximum(probabilities, TINY), 1 - TINY)
    return np.log(bounded / (1 - bounded))


def confidence(evidence: Floats, weights: Weights) -> list[float]:
    """Return a probability for each row of `(items, features)` evidence, rounded for storage.

    The last weight is the bias. Without weights, the first feature is taken as the logit.
    """
    vector = _uncalibrated(evidence) if weights is None else np.asarray(weights)
    return (np.rint(1000 * _sigmoid(evidence @ vector[:-1] + vector[-1])) / 1000).tolist()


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


def _uncalibrated(evidence: Floats) -> NDArray[np.float64]:
    return np.eye(evidence.shape[1] + 1)[0]


def _sigmoid(logits: NDArray[np.float64]) -> NDArray[np.float64]:
    return (1 + np.tanh(logits / 2)) / 2
