# cython: boundscheck=False, wraparound=False
"""What the constituents are offered for ending a conflict, as a change of their scores."""

from typing import Any

import cython
import numpy as np
from cython.cimports.libc.math import exp, log

from ..arrays import Floats
from ..selection import Selection
from .conflicts import Conflict
from .conventions import EXITS

__all__ = ["Offer", "apply_offers", "is_tempting", "make_offer"]

# A price changes the spans' scores and the pointer's, which both decide, so each gets a share.
_PRICE_WEIGHT = 0.7
# A phrase that is drawn after a predicted arc is often spurious, so such an offer counts for less.
_ARC_PRICE_WEIGHT = 0.3


@cython.final
@cython.cclass
class Offer:
    """A gain, or a loss, if a child joins the `targets`. Words count within the sentence."""

    # The child's head word, or -1 if it heads the phrase.
    head: cython.longlong
    child: list[int]
    targets: list[int]
    gain: cython.double

    def __init__(self, head: int, child: list[int], targets: list[int], gain: float) -> None:
        self.head, self.child, self.targets, self.gain = head, child, targets, gain

    def set_price(self, price: float) -> None:
        """Scale the gain, which was that for a price of 1."""
        self.gain *= price


def make_offer(pairs: Any, conflict: Conflict, start: cython.longlong, end: int) -> Offer:
    """Return the offer for a conflict that the `TreePairs` have found, at a price of 1."""
    phrase, gain = conflict.phrase, _PRICE_WEIGHT
    if conflict.kind == EXITS:
        # A child is to leave the phrase.
        head, child = pairs.child(phrase, conflict.word, start, end)
        if head == pairs.head_word(phrase):
            head, child = pairs.child(phrase, conflict.other, start, end)
        around, gain = pairs.words(phrase, start, end), -gain
    else:
        # The dependent's phrase is to join that of its head.
        head, child = pairs.dependent(phrase, conflict.word, start, end)
        around = pairs.projection(conflict.other, phrase, start, end)
        if not (pairs.is_given(conflict.word) or pairs.is_given(conflict.other)):
            gain = _ARC_PRICE_WEIGHT
    inner = set(child)
    targets = [word - start for word in around if word not in inner]
    head = -1 if head == pairs.head_word(phrase) else head - start
    return Offer(head, [word - start for word in child], targets, gain)


def is_tempting(offers: list[Offer], logs: Floats) -> bool:
    """Return whether an offer outweighs the odds against it, by the pointer's log-probabilities."""
    table: cython.float[:, :] = logs
    offer: Offer
    for offer in offers:
        if offer.head >= 0:
            share = _share(table[offer.head], offer.targets)
            if log(share / (1 - share)) * (1 if offer.gain < 0 else -1) < abs(offer.gain):
                return True
    return False


def apply_offers(offers: list[Offer], selection: Selection, sentence: int) -> None:
    """Change the scores of the selection's sentence."""
    logs: cython.float[:, :] = selection.arcs("constituents", sentence)
    is_mark: cython.uchar[:] = selection.layout.is_punctuation.view(np.uint8)
    chart = selection.chart(sentence) if "spans" in selection.scores else None
    offset: cython.longlong = selection.bounds[sentence]
    offer: Offer
    for offer in offers:
        head, child, targets, gain = offer.head, offer.child, offer.targets, offer.gain
        if head >= 0:
            _favour(logs[head], targets, gain)
        if chart is None:
            continue
        words = {*child, *targets}
        start, end = min(words), max(words) + 1
        n_others: cython.Py_ssize_t = 0
        word: cython.longlong
        for word in range(start, end):
            n_others += not is_mark[offset + word] and word not in words
        if not n_others:
            chart[start, end] += gain
        elif head >= 0:
            odds = np.array([0, gain])
            selection.bias_span_labels(sentence, min(child), max(child) + 1, "displaced", odds)


@cython.cfunc
def _share(logs: cython.float[:], targets: list[int]) -> cython.double:
    """Return the probability that a word with these scores has one of the targets as its head."""
    share: cython.double = 0
    target: cython.longlong
    for target in targets:
        share += exp(logs[target + 1])
    return min(max(share, 1e-9), 1 - 1e-9)


@cython.cfunc
def _favour(logs: cython.float[:], targets: list[int], gain: cython.double) -> cython.void:
    target: cython.longlong
    for target in targets:
        logs[target + 1] = float(logs[target + 1]) + gain
    total: cython.double = 0
    for target in range(logs.shape[0]):
        total += exp(logs[target])
    shift = log(total)
    for target in range(logs.shape[0]):
        logs[target] = float(logs[target]) - shift
