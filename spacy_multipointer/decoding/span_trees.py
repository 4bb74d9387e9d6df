"""Constituent trees from span scores and a pointer, for a whole batch.

The spans give a tree without gaps. The pointer then chooses each phrase's head, and moves each
displaced phrase or word into the phrase that it belongs to, which makes the gaps.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..transforms.augmented import split_chain
from ..trees import ROOT_LABEL, Node, Tree
from .cky import best_bracketings
from .inside_outside import span_marginals

__all__ = ["Chart", "SpanTree", "choose_spans"]

Ints = NDArray[np.int64]
Floats = NDArray[np.float32]

# The probability above which a span is worth having.
_THRESHOLD = np.float32(0.4)
# What a span loses for each word but its head that the pointer attaches outside it.
_EXIT_COST = np.float32(0.5)


class Chart(NamedTuple):
    """Spans of a group's sentences, single words included, parents first."""

    sentences: Ints
    starts: Ints
    ends: Ints
    probabilities: Floats


def choose_spans(scores: Floats, arcs: Floats, counted: NDArray[np.bool_], lengths: Ints) -> Chart:
    """The spans that do not cross and have the most probability above a threshold.

    scores: `(batch, n + 1, n + 1)` as `[sentence, start, end]`.
    arcs: `(batch, n, n)`, the probability of each head for each word.
    counted: `(batch, n)`, false for punctuation, whose heads say little.
    """
    scores = scores - _EXIT_COST * np.maximum(_count_exits(arcs, counted) - 1, 0)
    probabilities = span_marginals(scores, lengths).probabilities
    best = best_bracketings(np.maximum(probabilities - _THRESHOLD, 0), lengths)
    sentences, slots = (best.starts >= 0).nonzero()
    starts, ends = best.starts[sentences, slots], best.ends[sentences, slots]
    found = np.where(ends - starts == 1, np.float32(1), probabilities[sentences, starts, ends])
    kept = found > _THRESHOLD
    return Chart(sentences[kept], starts[kept], ends[kept], found[kept])


def _count_exits(arcs: Floats, counted: NDArray[np.bool_]) -> Floats:
    """`[sentence, start, end]`: how many of a span's words are expected to attach outside it."""
    sums = np.pad(arcs * counted[:, :, None], ((0, 0), (1, 0), (1, 0))).cumsum(1).cumsum(2)
    corners = sums.diagonal(0, 1, 2)
    inside = corners[:, :, None] + corners[:, None, :] - sums - sums.swapaxes(1, 2)
    words = np.pad(counted, ((0, 0), (1, 0))).cumsum(1, dtype=np.float32)
    return words[:, None, :] - words[:, :, None] - inside


class SpanTree:
    """One sentence's nodes, numbered as a `Tree`'s, whose parents can still change.

    `spans` are `(start, end, chain)`, parents first. `arcs` is `(words, words)`, the probability
    of each head for each word.
    """

    def __init__(self, spans: Sequence[tuple[int, int, str]], arcs: Floats) -> None:
        self.arcs = arcs
        self.root = root = len(arcs)
        self.parents = [root] * root + [-1]
        self.labels = [""] * root + [ROOT_LABEL]
        self.bounds = [(word, word + 1) for word in range(root)] + [(0, root)]
        self.sources = [0] * (root + 1)
        """The span that each phrase comes from."""
        self.tops = []
        """Each span's highest node."""
        path = [root]
        for number, (start, end, chain) in enumerate(spans):
            while self.bounds[path[-1]][1] <= start:
                path.pop()
            self.tops.append(len(self.parents) if chain else start)
            for label in split_chain(chain) if chain else ():
                self.parents.append(path[-1])
                self.labels.append(label)
                self.bounds.append((start, end))
                self.sources.append(number)
                path.append(len(self.parents) - 1)
            if end - start == 1:
                self.parents[start] = path[-1]
        self._choose_heads()

    def hosts(self, node: int) -> list[int]:
        """The phrases that would have a gap if the node joined them."""
        start, end = self.bounds[node]
        phrases = range(self.root + 1, len(self.parents))
        if node == self.head_children[self.parents[node]]:
            return []
        return [p for p in phrases if self.bounds[p][1] < start or end < self.bounds[p][0]]

    def order(self, phrase: int) -> int:
        """The order that the label of an arc into this phrase would have."""
        order = 1
        while (phrase := self.head_children[phrase]) > self.root:
            order += self.bounds[self.head_children[phrase]] != self.bounds[phrase]
        return order

    def move(self, node: int, host: int) -> None:
        """Unless the host has come to be below the node."""
        above = host
        while above not in (node, self.root):
            above = self.parents[above]
        if above != node:
            self.parents[node] = host

    def build(self, confidence: Callable[[int], float]) -> Tree:
        """`confidence` gives that of a span's phrases."""
        nodes = [
            Node(
                parent,
                label,
                is_head=self.head_children.get(parent) == node,
                confidence=confidence(source) if node > self.root else None,
            )
            for node, (parent, label, source) in enumerate(
                zip(self.parents, self.labels, self.sources, strict=True)
            )
        ]
        return Tree.build(nodes, self.root)

    def _choose_heads(self) -> None:
        """A phrase's head is the child whose own head word most probably attaches outside it."""
        children: dict[int, list[int]] = {}
        for node, parent in enumerate(self.parents):
            children.setdefault(parent, []).append(node)
        sums = np.pad(self.arcs, ((0, 0), (1, 0))).cumsum(1)
        self.head_words = heads = list(range(len(self.parents)))
        self.head_children: dict[int, int] = {}
        for phrase in reversed(range(self.root, len(self.parents))):
            (start, end), own = self.bounds[phrase], children[phrase]
            inside = [sums.item(heads[c], end) - sums.item(heads[c], start) for c in own]
            self.head_children[phrase] = child = own[inside.index(min(inside))]
            heads[phrase] = heads[child]
