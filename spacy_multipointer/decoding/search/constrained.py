"""Searches for trees of arcs that must hold certain arcs and phrases.

An arc is ruled out by a score of minus infinity. A set of words can be a phrase if only one of
them, its head, has arcs to or from other words.
"""

import heapq
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import count

import numpy as np

from ..arrays import Floats, Ints, Lengths
from .trees import ExactDecoder, TreeDecoder

# After this many steps the search keeps only the best way on, since it can take exponential time.
_EXACT_STEPS = 100
# A phrase is tried with at most this many heads.
_MOST_HEADS = 16


@dataclass(frozen=True)
class KeepingArcs:
    """Uses `search`, except where that takes a ruled-out arc, as a beam or projectivity can."""

    search: TreeDecoder

    @property
    def projective(self) -> bool:
        return self.search.projective

    def __call__(self, scores: Floats, lengths: Lengths) -> Ints:
        heads, sizes = self.search(scores, lengths), np.asarray(lengths)
        is_word = np.arange(heads.shape[1]) < sizes[:, None]
        if (failed := (np.isneginf(scores_of(scores, heads)) & is_word).any(axis=1)).any():
            heads[failed] = ExactDecoder()(scores[failed], sizes[failed])
        return heads


def scores_of(scores: Floats, heads: Ints) -> Floats:
    """Return the `(batch, n)` scores of these heads."""
    return np.take_along_axis(scores, heads[:, :, None] + 1, axis=2)[:, :, 0]


def require_phrases(scores: Floats, phrases: Sequence[Sequence[int]]) -> list[int]:
    """Rule out, in place, the `(n, n + 1)` arcs that do not fit the best tree with these phrases.

    Return each phrase's head. The phrases must not cross. The search takes the best tree of all,
    and tries each head for a phrase that it breaks, best first (branch and bound).
    """
    n, numbers, search = len(scores), count(), ExactDecoder()
    queue = [(0.0, 0, scores, search(scores[None], [n])[0])]
    for step in count():
        *_, own, heads = heapq.heappop(queue)
        exits = [_exits(heads, words) for words in phrases]
        broken = (words for words, found in zip(phrases, exits, strict=True) if len(found) > 1)
        if not (words := min(broken, key=len, default=())):
            break
        if step > _EXACT_STEPS:
            queue = []
        outside = np.delete(own[list(words)], np.add(words, 1), axis=1).max(axis=1)
        candidates = np.take(words, np.argsort(-outside, kind="stable")[:_MOST_HEADS])
        branches = np.repeat(own[None], len(candidates), axis=0)
        for branch, head in zip(branches, candidates.tolist(), strict=True):
            _close_phrase(branch, words, head)
        trees = search(branches, [n] * len(branches))
        totals = scores_of(branches, trees).sum(axis=1, dtype=np.float64).tolist()
        for total, branch, tree in zip(totals, branches, trees, strict=True):
            if total > -np.inf:
                heapq.heappush(queue, (-total, next(numbers), branch, tree))
        if not queue:
            return [found[0] for found in exits]
    for words, found in zip(phrases, exits, strict=True):
        _close_phrase(scores, words, found[0])
    return [found[0] for found in exits]


def _exits(heads: Ints, words: Sequence[int]) -> list[int]:
    """Return the words that have an arc to or from the outside, the highest one first."""
    inside, listed = set(words), heads.tolist()
    leaving = [word for word in words if listed[word] not in inside]
    entered = (head for word, head in enumerate(listed) if word not in inside and head in inside)
    return list(dict.fromkeys([*leaving, *entered]))


def _close_phrase(scores: Floats, words: Sequence[int], head: int) -> None:
    is_inner = np.zeros(len(scores) + 1, bool)
    is_inner[np.add(words, 1)] = True
    is_outside = ~is_inner
    is_inner[head + 1] = False
    scores[np.ix_(is_inner[1:], is_outside)] = -np.inf
    scores[np.ix_(~is_inner[1:], is_inner)] = -np.inf
