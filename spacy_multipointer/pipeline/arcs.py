"""From a pointer network's scores to labelled arcs, with the evidence for their confidence."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..decoding import TreeDecoder
from ..decoding.arrays import crossing_arcs
from ..decoding.confidence import logit
from ..decoding.gaps import uncross_arcs
from ..decoding.phrases import NO_PHRASE, choose_delegates, phrase_evidence
from ..decoding.spines import agree_on_spines, words_in_doubt
from ..ml.torch.pointer import Pointers
from ..tokens.words import Words
from ..trees import NO_HEAD
from ..trees.transforms.augmented import split_label
from .arc_labels import ArcLabels
from .gap_prior import GapCosts

__all__ = ["Arcs", "find_constituents", "find_dependencies", "in_batch", "join_parts"]

Ints = NDArray[np.int64]
Floats = NDArray[np.float32]

# Punctuation makes no gaps in the training trees, so its scores say little for one.
_PUNCTUATION_WEIGHT = np.float32(0.25)


class Arcs(NamedTuple):
    """One task's result, for each word of a batch. Each sentence has one root."""

    heads: Ints
    """Counted from 0 in the sentence; `NO_HEAD` at its root."""
    labels: dict[str, Ints]
    """Each column's label."""
    evidence: Floats
    """`(words, features)`"""


def find_dependencies(words: Words, scores: Pointers, decoder: TreeDecoder, link: int) -> Arcs:
    """`link` is the label between the parts of an over-long sentence."""
    heads, log_probabilities = _search(words, scores, decoder)
    arc_right = np.empty(len(words), np.float32)
    for group, arcs in zip(scores.groups, log_probabilities, strict=True):
        arc_right[group.rows] = np.exp(arcs[(*group.mask.nonzero(), heads[group.rows] + 1)])
    found = ArcLabels(scores, in_batch(words, heads), only_roots=True)
    labels, label_right = found.columns["dependencies"], found.probabilities
    if words.is_cut:
        heads, is_link = join_parts(words, heads)
        labels[is_link], arc_right[is_link] = link, 0
    evidence = logit(np.array([arc_right * label_right, arc_right, label_right]).T)
    return Arcs(heads, {"dependencies": labels}, evidence)


def find_constituents(
    words: Words,
    scores: Pointers,
    decoder: TreeDecoder,
    inventory: Sequence[str],
    *,
    gaps: GapCosts | None,
    prior: Floats | None,
) -> Arcs:
    """The arcs of one phrase agree in their labels; a projective decoder leaves no gaps.

    `prior`, `(functions, 2, labels)`, is added to the labels' scores before and after a head.
    """
    heads, log_probabilities = _search(words, scores, decoder)
    counted, label_orders = ~words.is_punctuation, _orders(tuple(inventory))
    found = ArcLabels(scores, in_batch(words, heads), only_roots=False, prior=prior)
    labels, label_right = found.columns["constituents"], found.probabilities
    if gaps is not None:
        says = np.where(counted, np.float32(1), _PUNCTUATION_WEIGHT)
        for group, arcs in zip(scores.groups, log_probabilities, strict=True):
            own_heads = np.where(group.mask, heads[group.words], NO_HEAD)
            if (crossing := crossing_arcs(own_heads)).any():
                costs = np.zeros(crossing.shape, np.float32)
                costs[crossing] = gaps.past_strangers(
                    words, found.heads, group.words[crossing], labels
                )
                uncross_arcs(own_heads, crossing, arcs, says[group.words], costs)
                heads[group.rows] = own_heads[group.mask]
        found.move(in_batch(words, heads))
        _agree(words, found, label_orders, says, gaps)
    orders = label_orders[labels]

    delegates = np.empty(len(words), np.int64)
    evidence = np.empty((len(words), 5), np.float32)
    for group, arcs in zip(scores.groups, log_probabilities, strict=True):
        rows, mask = group.words, group.mask
        own_heads = np.where(mask, heads[rows], NO_HEAD)
        weights = label_right[rows]
        chosen = choose_delegates(
            own_heads, orders[rows], labels[rows], weights, continuous=decoder.projective
        )
        delegates[group.rows] = (rows[:, :1] + chosen)[mask]
        evidence[group.rows] = phrase_evidence(
            own_heads,
            orders[delegates[rows]],
            np.exp(arcs[:, :, 1:]),
            weights,
            counted[rows] & mask,
        )[mask]

    columns = {
        "constituents": labels[delegates],
        "functions": found.columns["functions"],
        "head_functions": found.columns["head_functions"][delegates],
    }
    return Arcs(join_parts(words, heads)[0] if words.is_cut else heads, columns, evidence)


def _agree(words: Words, found: ArcLabels, orders: Ints, says: Floats, gaps: GapCosts) -> None:
    rows = words_in_doubt(found.heads, found.columns["constituents"], orders)
    if len(rows):
        logits, costs = (
            found.logits(rows)["constituents"],
            gaps.past_sisters(words, found.heads, rows),
        )
        labels = agree_on_spines(rows, found.heads[rows], logits, orders, says[rows], costs)
        found.columns["constituents"][rows] = labels
        found.probabilities[rows] *= np.exp(logits[np.arange(len(rows)), labels] - logits.max(-1))


@lru_cache(maxsize=16)
def _orders(labels: tuple[str, ...]) -> Ints:
    return np.array([split_label(label)[1] or NO_PHRASE for label in labels])


def _search(words: Words, scores: Pointers, decoder: TreeDecoder) -> tuple[Ints, Sequence[Floats]]:
    """Each word's head in its part of the sentence, and each group's log-probabilities."""
    heads = np.empty(len(words), np.int64)
    log_probabilities = scores.log_probabilities()
    for group, arcs in zip(scores.groups, log_probabilities, strict=True):
        heads[group.rows] = decoder(arcs, group.lengths)[group.mask]
    return heads, log_probabilities


def in_batch(words: Words, heads: Ints) -> Ints:
    return np.where(heads == NO_HEAD, NO_HEAD, words.part_firsts + heads)


def join_parts(words: Words, heads: Ints) -> tuple[Ints, NDArray[np.bool_]]:
    """Attach a sentence's later roots to its first. Also say which words those are."""
    is_root = heads == NO_HEAD
    roots = np.flatnonzero(is_root)
    first_roots = roots[np.searchsorted(roots, words.sentence_firsts)]
    is_link = is_root & (first_roots != np.arange(len(words)))
    joined = np.where(is_link, first_roots, words.part_firsts + heads)
    return np.where(is_root & ~is_link, NO_HEAD, joined - words.sentence_firsts), is_link
