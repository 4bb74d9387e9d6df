"""Scores for one sentence that come from tables, in place of a network."""

from types import SimpleNamespace

import numpy as np
from scipy.special import log_softmax

from spacy_multipointer.decoding.layout import Layout
from spacy_multipointer.decoding.scores import Group


def layout(n, tags=None):
    firsts = np.zeros(n, np.int64)
    return Layout(["word"] * n, np.zeros(n, bool), firsts, firsts, False, tags=tags)


def random_logs(rng, n, scale=2):
    """Return `(n, n + 1)` log-probabilities of heads."""
    scores = scale * rng.normal(size=(n, n + 1))
    scores[np.arange(n), np.arange(n) + 1] = -np.inf
    return log_softmax(scores, axis=1).astype(np.float32)


def arc_scores(logs, columns):
    """Each column has the logits of its labels by `[word, head]`."""
    n = len(logs)
    words = np.arange(n)
    return SimpleNamespace(
        groups=[Group(words[None], np.array([n]), np.ones((1, n), bool), words)],
        columns=list(columns),
        log_probabilities=lambda: [logs[None]],
        label_logits=lookup(columns),
    )


def span_scores(chart, columns):
    """Each column has the logits of its labels by `[start, end]`."""
    return SimpleNamespace(charts=lambda: [chart[None]], label_logits=lookup(columns))


def lookup(columns):
    def label_logits(firsts, seconds, wanted=None):
        names = columns if wanted is None else wanted
        return {name: columns[name][firsts, seconds].astype(np.float32) for name in names}

    return label_logits
