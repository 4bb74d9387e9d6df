# cython: boundscheck=True
"""Constituent trees from spans that do not cross, and a pointer's arcs.

The spans give trees without gaps. The pointer chooses each phrase's head, and moves each displaced
phrase or word into the phrase that it belongs to, which makes the gaps.
"""

from collections.abc import Callable, Sequence
from functools import lru_cache
from itertools import accumulate
from typing import Any

import cython
import numpy as np

from ..trees import NO_HEAD, ROOT_LABEL, NodeTable
from ..trees.transforms.augmented import encode_table, joined_category, split_chain, split_label
from .arrays import Floats, Ints
from .confidence import logit

__all__ = ["SpanTrees"]

# Below these log-odds of being displaced, no host is looked for.
_LEAST_ODDS = -5
# An arc's order is less certain than its category, so a label with another order counts in part.
_OTHER_ORDER = 0.5
# A move's log-odds are the pointer's, with this share of the span's own, and this bias.
_SPAN_SHARE, _BIAS = 0.5, 0.7


class SpanTrees:
    """A batch's trees. Spans are slices of its words, parents first, and each word has one.

    `arcs` has each sentence's `(words, words)` probabilities of each head for each word.
    """

    def __init__(
        self, starts: Ints, ends: Ints, chains: Sequence[str], arcs: Sequence[Floats]
    ) -> None:
        bounds = list(accumulate(map(len, arcs), initial=0))
        self._n_words = bounds[-1]
        self._trees = list(map(_Sentence, bounds, arcs))
        # Each span's sentence, and its highest node there.
        owners, tops, trees = [], [], iter(self._trees)
        tree: _Sentence = next(trees)
        firsts: cython.longlong[::1] = np.ascontiguousarray(starts, np.longlong)
        lasts: cython.longlong[::1] = np.ascontiguousarray(ends, np.longlong)
        for span in range(len(chains)):
            start, end, chain = firsts[span], lasts[span], chains[span]
            if start == tree.first + tree.root:
                tree = next(trees)
            owners.append(tree)
            tops.append(tree.add(span, start - tree.first, end - tree.first, chain))
        self._owners, self._tops = owners, tops

    def move_displaced(
        self,
        odds: Floats,
        label_logits: Callable[[Ints, Ints], Floats],
        labels: Sequence[str],
        cost: float = 0,
    ) -> Floats:
        """Choose the heads, and move the spans that their log-odds and the pointer displace.

        `label_logits(heads, rows)` scores the `labels` of those words' arcs. A move's log-odds must
        exceed `cost`. The result says for each span how probable the moves are that changed it.
        """
        tree: _Sentence
        stays: cython.double[::1] = (1 - np.tanh(odds.astype(np.float64) / 2)) / 2
        for tree in self._trees:
            tree.choose_heads(stays)
        right, heads = np.ones(len(odds), np.float32), np.full(self._n_words, NO_HEAD)
        candidates, rows, arcs = [], [], []
        word: cython.Py_ssize_t
        head: cython.Py_ssize_t
        for span in np.flatnonzero(odds > _LEAST_ODDS).tolist():
            tree, node = self._owners[span], self._tops[span]
            if hosts := tree.likeliest_hosts(node):
                word, head = tree.head_words[node], tree.head_words[hosts[0]]
                candidates.append((span, tree, hosts))
                rows.append(tree.first + word)
                arcs.append(tree.arcs[word, head])
                heads[tree.first + word] = tree.first + head
        if not candidates:
            return right
        chosen, fits = _choose_hosts(candidates, label_logits(heads, np.array(rows)), labels)
        spans = [candidate[0] for candidate in candidates]
        totals = logit(np.multiply(arcs, fits)) + _SPAN_SHARE * odds[spans] + _BIAS
        for number in np.flatnonzero(totals > cost).tolist():
            span, tree, _ = candidates[number]
            changed = tree.move(self._tops[span], chosen[number])
            right[changed] *= min(1 / (1 + np.exp(-totals[number])), 0.999)
        return right

    def columns(self) -> dict[str, list[Any]]:
        """Those of an `AugmentedTree` over the batch, with spans in place of confidences."""
        tree: _Sentence
        names = ["heads", "labels", "unaries", "confidences", "unary_confidences"]
        columns: dict[str, list[Any]] = {name: [] for name in names}
        for tree in self._trees:
            arcs = encode_table(tree.table(), None)
            for name in names:
                columns[name] += getattr(arcs, name)
        return columns


def _choose_hosts(
    candidates: Sequence[Any], logits: Floats, labels: Sequence[str]
) -> tuple[list[int], list[float]]:
    """For each span, the host that the labels of its arc fit best, and how well."""
    tree: _Sentence
    label: cython.Py_ssize_t
    fit: cython.double
    weights = np.exp(logits - logits.max(axis=1, keepdims=True), dtype=np.float64)
    shares: cython.double[:, ::1] = weights / weights.sum(axis=1, keepdims=True)
    by_category, chosen, fits = _by_category(tuple(labels)), [], []
    for row in range(len(candidates)):
        _, tree, hosts = candidates[row]
        best, best_fit = hosts[0], 0.0
        for host in hosts:
            fit, order = 0.0, tree.order(host)
            for label, own_order in by_category.get(tree.labels[host], ()):
                fit += shares[row, label] * (1 if own_order == order else _OTHER_ORDER)
            if fit > best_fit:
                best, best_fit = host, fit
        chosen.append(best)
        fits.append(best_fit)
    return chosen, fits


@lru_cache(maxsize=16)
def _by_category(labels: Sequence[str]) -> dict[str, list[tuple[int, int | None]]]:
    """The number and order of each label that joins a phrase of this category."""
    found: dict[str, list[tuple[int, int | None]]] = {}
    for number, label in enumerate(labels):
        found.setdefault(joined_category(label), []).append((number, split_label(label)[1]))
    return found


@cython.final
@cython.cclass
class _Sentence:
    """The words, the root and then the phrases, parents first. Their parents can still change."""

    first: cython.Py_ssize_t
    root: cython.Py_ssize_t
    arcs: cython.double[:, :]
    parents: list[int]
    labels: list[str]
    starts: list[int]
    ends: list[int]
    # The span that each node comes from.
    spans: list[Any]
    head_words: list[int]
    head_children: list[int]
    path: list[int]

    def __init__(self, first: cython.Py_ssize_t, arcs: Floats) -> None:
        root = len(arcs)
        self.first, self.root, self.arcs, self.path = (
            first,
            root,
            np.asarray(arcs, np.float64),
            [root],
        )
        self.parents = [root] * root + [-1]
        self.labels = [""] * root + [ROOT_LABEL]
        self.starts, self.ends = [*range(root), 0], [*range(1, root + 1), root]
        self.spans = [None] * (root + 1)

    @cython.cfunc
    def add(self, span: Any, start: cython.longlong, end: cython.longlong, chain: Any) -> int:
        """Add the next span's phrases, and return its highest node."""
        path = self.path
        while self.ends[path[-1]] <= start:
            path.pop()
        top = len(self.parents) if chain else start
        for label in split_chain(chain) if chain else ():
            self.parents.append(path[-1])
            path.append(len(self.labels))
            self.labels.append(label)
            self.starts.append(start)
            self.ends.append(end)
            self.spans.append(span)
        if end == start + 1:
            self.parents[start], self.spans[start] = path[-1], span
        return top

    @cython.cfunc
    def choose_heads(self, stays: cython.double[::1]) -> cython.void:
        """A phrase's head is the child whose own head word most probably attaches outside it.

        So can a displaced child's, so each counts by its span's probability of staying.
        """
        n_nodes = len(self.parents)
        self.head_words, self.head_children = list(range(n_nodes)), [-1] * n_nodes
        best_fits = [0.0] * n_nodes
        for step in range(n_nodes - 1):
            # The words, and then the phrases from the bottom up.
            node = step if step < self.root else n_nodes - 1 - step + self.root
            parent: cython.Py_ssize_t = self.parents[node]
            word: cython.Py_ssize_t = self.head_words[node]
            start: cython.Py_ssize_t = self.starts[parent]
            end: cython.Py_ssize_t = self.ends[parent]
            span: cython.Py_ssize_t = self.spans[node]
            outside: cython.double = 1
            for head in range(start, end):
                outside -= self.arcs[word, head]
            fit = outside * stays[span]
            if self.head_children[parent] < 0 or fit > best_fits[parent]:
                best_fits[parent], self.head_children[parent] = fit, node
                self.head_words[parent] = word

    @cython.cfunc
    def likeliest_hosts(self, node: cython.Py_ssize_t) -> list[int]:
        """Of the phrases that the node would give a gap, those of its likeliest head word."""
        hosts: list[int] = []
        if node == self.head_children[self.parents[node]]:
            return hosts
        word: cython.Py_ssize_t = self.head_words[node]
        best: cython.Py_ssize_t = -1
        for phrase in range(self.root + 1, len(self.parents)):
            if self.ends[phrase] < self.starts[node] or self.ends[node] < self.starts[phrase]:
                head: cython.Py_ssize_t = self.head_words[phrase]
                if best < 0 or self.arcs[word, head] > self.arcs[word, best]:
                    best, hosts = head, []
                if head == best:
                    hosts.append(phrase)
        return hosts

    @cython.cfunc
    def order(self, phrase: int) -> int:
        """The order that the label of an arc into this phrase would have."""
        order = 1
        while (phrase := self.head_children[phrase]) > self.root:
            order += self.spans[self.head_children[phrase]] != self.spans[phrase]
        return order

    @cython.cfunc
    def move(self, node: int, host: int) -> list[int]:
        """Return the spans whose words change. A host that has come below the node is refused."""
        new, old = self.ancestors(host), self.ancestors(self.parents[node])
        if node in new:
            return []
        self.parents[node] = host
        return [self.spans[phrase] for phrase in new ^ old]

    @cython.cfunc
    def ancestors(self, phrase: int) -> set[int]:
        """With the phrase itself, and without the root."""
        found = set()
        while phrase != self.root:
            found.add(phrase)
            phrase = self.parents[phrase]
        return found

    @cython.cfunc
    def table(self) -> NodeTable:
        is_head = [False] * len(self.parents)
        for child in self.head_children[self.root :]:
            is_head[child] = True
        functions = [None] * len(self.parents)
        return NodeTable(self.root, self.parents, self.labels, functions, is_head, self.spans)
