# cython: boundscheck=False, wraparound=False
"""The labels of the phrases that augmented arcs build, and the evidence that each is right.

Arrays have the shape `(batch, length)` unless stated. Heads count from 0, and are -1 for the root
and for padding. Words with the same head and the same order join the same phrase.
"""

from collections.abc import Sequence
from functools import lru_cache

import cython
import numpy as np

from ...trees.transforms.augmented import split_label
from ..arrays import Flags, Floats, Ints
from ..confidence import logit

# An arc that builds no phrase has an order above that of every arc that does.
NO_PHRASE = np.iinfo(np.int32).max
N_FEATURES = 5


@lru_cache(maxsize=16)
def label_orders(labels: Sequence[str]) -> Ints:
    """Return the order of each arc label, such as 2 for `NP#2`."""
    return np.array([split_label(label)[1] or NO_PHRASE for label in labels])


def vote_on_labels(heads: Ints, orders: Ints, labels: Ints, weights: Floats) -> Ints:
    """Return for each word the sister whose label wins the phrase that they both join.

    Each word of the phrase votes for its own label, with its weight.
    """
    phrases: cython.longlong[:, ::1] = (heads.astype(np.longlong) << 32) + orders
    choices: cython.longlong[:, ::1] = np.ascontiguousarray(labels, np.longlong)
    shares: cython.double[:, ::1] = np.ascontiguousarray(weights, np.float64)
    votes: cython.double[:, ::1] = np.zeros(heads.shape)
    found = np.full(heads.shape, -1, np.intp)
    winners: cython.Py_ssize_t[:, ::1] = found
    n = phrases.shape[1]
    with cython.nogil:
        for row in range(phrases.shape[0]):
            for word in range(n):
                for other in range(n):
                    is_sister: cython.bint = phrases[row, other] == phrases[row, word]
                    if is_sister and choices[row, other] == choices[row, word]:
                        votes[row, word] += shares[row, other]
            for word in range(n):
                for other in range(n):
                    best = winners[row, word]
                    is_sister = phrases[row, other] == phrases[row, word]
                    if is_sister and (best < 0 or votes[row, other] > votes[row, best]):
                        winners[row, word] = other
    return found


def highest_inner_sisters(heads: Ints, orders: Ints) -> Ints:
    """Return for each word the sister in the highest phrase, from itself inward to its head."""
    sisters = heads[:, :, None] == heads[:, None, :]
    reach = np.arange(heads.shape[1]) - heads
    same_side = (reach[:, :, None] > 0) == (reach[:, None, :] > 0)
    nearer = sisters & same_side & (np.abs(reach[:, None, :]) <= np.abs(reach[:, :, None]))
    return np.where(nearer, orders[:, None, :], -1).argmax(-1)


def phrase_evidence(
    heads: Ints, orders: Ints, arcs: Floats, label_probabilities: Floats, counted: Flags
) -> Floats:
    """Return `(batch, length, 5)` features of whether the phrase that a word joins is right.

    `arcs` is `(batch, length, length)`, the probability of each head for each word. Only `counted`
    words, those that are not punctuation, can make a phrase wrong. The first feature is the logit
    of a rough estimate, so that weights of (1, 0, ...) serve until better ones are fitted.
    """
    above: cython.longlong[:, ::1] = np.ascontiguousarray(heads, np.longlong)
    levels: cython.longlong[:, ::1] = np.ascontiguousarray(orders, np.longlong)
    shares: cython.double[:, :, ::1] = np.ascontiguousarray(arcs, np.float64)
    labels: cython.double[:, ::1] = np.ascontiguousarray(label_probabilities, np.float64)
    counts: cython.uchar[:, ::1] = np.ascontiguousarray(counted, np.uint8)
    inside: cython.Py_ssize_t[::1] = np.empty(heads.shape[1], np.intp)
    found = np.empty((*heads.shape, N_FEATURES), np.float32)
    evidence: cython.float[:, :, ::1] = found
    with cython.nogil:
        for row in range(above.shape[0]):
            for word in range(above.shape[1]):
                head, order = above[row, word], levels[row, word]
                size = _find_words(above[row], levels[row], head, order, inside)
                words_right = _agreement(
                    above[row], levels[row], shares[row], counts[row], word, inside[:size]
                )
                label_right: cython.double = 0
                sisters_right: cython.double = 1
                for sister in range(above.shape[1]):
                    if above[row, sister] == head and levels[row, sister] == order:
                        label_right = max(label_right, labels[row, sister])
                    if above[row, sister] == head and counts[row, sister]:
                        sisters_right *= labels[row, sister]
                evidence[row, word, 0] = words_right * label_right
                evidence[row, word, 1] = words_right
                evidence[row, word, 2] = label_right
                evidence[row, word, 3] = sisters_right
                evidence[row, word, 4] = inside[size - 1] - inside[0] >= size
    found[:, :, :4] = logit(found[:, :, :4])
    return found


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _find_words(
    heads: cython.longlong[::1],
    orders: cython.longlong[::1],
    head: cython.longlong,
    order: cython.longlong,
    found: cython.Py_ssize_t[::1],
) -> cython.Py_ssize_t:
    """Write the words of the head's phrase of this order to `found`, and return their number."""
    size: cython.Py_ssize_t = 0
    for word in range(heads.shape[0]):
        top: cython.longlong = word
        while heads[top] != head and heads[top] >= 0:
            top = heads[top]
        if word == head or (heads[top] == head and orders[top] <= order):
            found[size] = word
            size += 1
    return size


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _agreement(
    heads: cython.longlong[::1],
    orders: cython.longlong[::1],
    arcs: cython.double[:, ::1],
    counted: cython.uchar[::1],
    word: cython.Py_ssize_t,
    inside: cython.Py_ssize_t[::1],
) -> cython.double:
    """Return the probability that a phrase's words attach inside it, and all others outside.

    The head's dependents in higher phrases do not count.
    """
    head = heads[word]
    right: cython.double = 1
    for other in range(heads.shape[0]):
        if counted[other] and (heads[other] != head or orders[other] <= orders[word]):
            attaches: cython.double = 0
            is_member: cython.bint = False
            for place in range(inside.shape[0]):
                attaches += arcs[other, inside[place]]
                is_member |= inside[place] == other
            right *= attaches if is_member and other != head else 1 - attaches
    return right
