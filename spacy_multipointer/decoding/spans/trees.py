# cython: boundscheck=True
"""Constituent trees from spans that do not cross, and a pointer's arcs.

The spans give trees without gaps. The pointer moves each displaced phrase or word into the phrase
that it belongs to, which makes the gaps.
"""

from collections.abc import Callable, Collection, Sequence
from functools import lru_cache
from typing import Any

import cython
import numpy as np
from cython.cimports.libc.math import exp

from ...trees import ROOT_LABEL
from ...trees.transforms.augmented import join_chain, joined_category, split_chain, split_label
from ..arrays import Flags, Floats, Ints
from ..evidence import log_odds
from ..guesses import Guess

__all__ = ["SpanTrees"]

# Below these log-odds of being displaced, no host is looked for.
_LEAST_ODDS = cython.declare(cython.double, -5)
# An arc's order is less certain than its category, so a label with another order counts in part.
_OTHER_ORDER = cython.declare(cython.double, 0.5)
# A move's log-odds are the pointer's, with this share of the span's own, and this bias.
_SPAN_SHARE, _BIAS = 0.5, 0.7


@cython.final
@cython.cclass
class SpanTrees:
    """A batch's trees, built from slices of its words, each with a head word and a chain of labels.

    Parents come before their children, and each word has a span of its own. `firsts` has the first
    word of each word's sentence. The probability that a word has a certain head is
    `arcs[offsets[word] + head]`.
    """

    arcs: cython.float[::1]
    offsets: cython.longlong[::1]
    # The root of each word's sentence.
    roots: cython.longlong[::1]
    # The nodes are the words, an unused one, and then each root followed by its phrases.
    n_words: cython.longlong
    labels: list[str]
    parents: cython.longlong[::1]
    starts: cython.longlong[::1]
    ends: cython.longlong[::1]
    # The span that each node comes from, and each span's highest node.
    spans: cython.longlong[::1]
    tops: cython.longlong[::1]
    head_words: cython.longlong[::1]
    head_children: cython.longlong[::1]

    def __init__(
        self,
        starts: Ints,
        ends: Ints,
        heads: Ints,
        chains: list[str],
        firsts: Ints,
        arcs: Floats,
        offsets: Ints,
    ) -> None:
        self.arcs, self.offsets, self.n_words = arcs, offsets, len(offsets)
        links: list[tuple[str, ...]] = [split_chain(chain) if chain else () for chain in chains]
        own_starts: cython.longlong[::1] = starts
        own_ends: cython.longlong[::1] = ends
        own_heads: cython.longlong[::1] = heads
        n_nodes: cython.longlong = self.n_words + 1
        own_firsts: cython.longlong[::1] = firsts
        for word in range(self.n_words):
            n_nodes += 1 if own_firsts[word] == word else 0
        for own in links:
            n_nodes += len(own)
        nodes: cython.longlong[:, ::1] = np.empty((8, max(n_nodes, len(chains))), np.int64)
        nodes[:, :] = -1
        self.parents, self.starts = nodes[0, :n_nodes], nodes[1]
        self.ends, self.spans, self.head_children = nodes[2], nodes[3], nodes[4]
        self.head_words, self.roots, self.tops = nodes[5], nodes[6], nodes[7]
        self.labels = [""] * n_nodes
        node = root = above = self.n_words
        for span in range(len(chains)):
            start, end, head = own_starts[span], own_ends[span], own_heads[span]
            if start >= self.ends[root]:
                node = root = above = node + 1
                after = end
                while after < self.n_words and own_firsts[after] == start:
                    after += 1
                self.place(root, -1, start, after, -1, head)
            while self.ends[above] <= start:
                above = self.parents[above]
            self.tops[span] = node + 1 if links[span] else start
            # A root's head is the word that least probably has a head in the sentence.
            if above == root and self.attachment(head, root) < self.attachment(
                self.head_words[root], root
            ):
                self.head_words[root] = head
            for label in links[span]:
                node += 1
                self.place(node, above, start, end, span, head)
                self.labels[node], above = label, node
            if end == start + 1:
                self.place(start, above, start, end, span, head)
                self.roots[start] = root

    def move_displaced(
        self,
        odds: Floats,
        label_logits: Callable[[Ints, Ints], Floats],
        labels: Sequence[str],
        is_punctuation: Flags,
        cost: float = 0,
        fixed: Collection[int] = (),
    ) -> Floats:
        """Move the spans that their log-odds and the pointer displace.

        `label_logits(words, heads)` scores the `labels` of those arcs. A move's log-odds must
        exceed `cost`, and it must change no `fixed` span. Return for each span the probability of
        the moves that changed it.
        """
        found = np.empty(len(odds))
        right: cython.double[::1] = found
        right[:] = 1
        own_odds: cython.double[::1] = odds
        is_mark: cython.uchar[::1] = is_punctuation.view(np.uint8)
        n_counted: cython.longlong[::1] = np.zeros(self.n_words + 1, np.int64)
        for word in range(self.n_words):
            n_counted[word + 1] = n_counted[word] + (0 if is_mark[word] else 1)
        moves, words, heads = [], [], []
        span: cython.longlong
        changed: cython.longlong
        for span in range(own_odds.shape[0]):
            top = self.tops[span]
            if own_odds[span] > _LEAST_ODDS and (hosts := self.likeliest_hosts(top, n_counted)):
                host: cython.longlong = hosts[0]
                word, head = self.head_words[top], self.head_words[host]
                arc = float(self.arcs[self.offsets[word] + head])
                prior = _SPAN_SHARE * own_odds[span] + _BIAS
                # The arc's label can only lower the odds, so most spans need no scores for it.
                if log_odds(arc) + prior > cost:
                    moves.append((span, hosts, arc, prior))
                    words.append(word)
                    heads.append(head)
        if not moves:
            return found
        logits = label_logits(np.array(words), np.array(heads))
        chosen, fits = self.choose_hosts([move[1] for move in moves], logits, labels)
        for (span, _, arc, prior), host, fit in zip(moves, chosen, fits, strict=True):
            if (total := log_odds(arc * fit) + prior) > cost:
                for changed in self.move(self.tops[span], host, fixed):
                    right[changed] *= min(1 / (1 + exp(-total)), 0.999)
        return found

    def columns(self, doubled: Collection[str] | None = None) -> dict[str, Any]:
        """Return the batch's `AugmentedTree` columns, with numbers of spans as the confidences.

        They are those of `encode_table`, but heads count over the batch. If `doubled` is given,
        a phrase of another category is merged with an only child that has its label.
        """
        n_words, n_nodes = self.n_words, self.parents.shape[0]
        n_children: cython.longlong[::1] = np.zeros(n_nodes, np.int64)
        for node in range(n_nodes):
            if self.parents[node] >= 0:
                n_children[self.parents[node]] += 1
        # The label of an arc into each phrase, and the highest phrase of each word.
        arc_labels: list[str] = [ROOT_LABEL] * n_nodes
        highest: cython.longlong[::1] = np.empty(n_words, np.int64)
        unaries: list[str] = [""] * n_words
        unary_spans: list[Any] = [None] * n_words
        for word in range(n_words):
            top: cython.longlong = word
            lowest: cython.longlong = word
            order: cython.longlong = 0
            while True:
                chain: tuple[str, ...] = (self.labels[top],) if order else ()
                while self.is_phrase(self.parents[top]) and n_children[self.parents[top]] == 1:
                    below, top = top, self.parents[top]
                    if not self.is_repeated(top, below, doubled):
                        chain = (self.labels[top],) + chain  # noqa: RUF005
                if order:
                    arc_labels[lowest] = _arc_label(chain, order)
                elif chain:
                    unaries[word], unary_spans[word] = _arc_label(chain, 0), int(self.spans[top])
                lowest = self.parents[top]
                if self.head_children[lowest] != top or not self.is_phrase(lowest):
                    break
                top, order = lowest, order + 1
            highest[word] = top

        found = np.empty(n_words, np.int64)
        heads: cython.longlong[::1] = found
        labels, spans = [], []
        for word in range(n_words):
            parent = self.parents[highest[word]]
            is_root = self.head_children[parent] == highest[word]
            heads[word] = -1 if is_root else self.head_words[parent]
            labels.append(arc_labels[parent])
            spans.append(int(self.spans[parent]) if self.is_phrase(parent) else None)
        unary = {"unaries": unaries, "unary_confidences": unary_spans}
        return {"heads": found, "labels": labels, "confidences": spans} | unary

    def fill_bare_words(self, column: Ints, value: cython.longlong) -> None:
        """Put the value in the column for each word that heads no phrase."""
        values: cython.longlong[::1] = column
        for word in range(self.n_words):
            parent = self.parents[word]
            if self.head_children[parent] != word or not self.is_phrase(parent):
                values[word] = value

    @cython.cfunc
    def is_phrase(self, node: cython.longlong) -> cython.bint:
        """Return false for a root."""
        return self.parents[node] >= 0

    @cython.cfunc
    def is_repeated(
        self, phrase: cython.longlong, child: cython.longlong, doubled: Any
    ) -> cython.bint:
        """Return whether the phrase adds nothing to its only child.

        Either its other children have moved out, or it was made for one that did not move in.
        """
        if self.labels[phrase] != self.labels[child]:
            return False
        is_left = self.spans[phrase] != self.spans[child]
        return is_left or (doubled is not None and self.labels[phrase] not in doubled)

    @cython.cfunc
    def place(
        self,
        node: cython.longlong,
        parent: cython.longlong,
        start: cython.longlong,
        end: cython.longlong,
        span: cython.longlong,
        head: cython.longlong,
    ) -> cython.void:
        self.parents[node], self.spans[node], self.head_words[node] = parent, span, head
        self.starts[node], self.ends[node] = start, end
        if parent >= 0 and self.head_words[parent] == head:
            self.head_children[parent] = node

    @cython.cfunc
    def attachment(self, word: cython.longlong, root: cython.longlong) -> cython.double:
        total: cython.double = 0
        for head in range(self.starts[root], self.ends[root]):
            total += float(self.arcs[self.offsets[word] + head])
        return total

    @cython.cfunc
    def likeliest_hosts(self, node: cython.longlong, n_counted: cython.longlong[::1]) -> list[int]:
        """Return the phrases of the node's likeliest head, among those that it would give a gap.

        Punctuation makes no gap, so `n_counted` has the number of other words before each word.
        """
        hosts: list[int] = []
        if node == self.head_children[self.parents[node]]:
            return hosts
        offset = self.offsets[self.head_words[node]]
        start, end = n_counted[self.starts[node]], n_counted[self.ends[node]]
        best: cython.longlong = -1
        for phrase in range(self.roots[self.starts[node]] + 1, self.parents.shape[0]):
            if self.parents[phrase] < 0:
                break
            if n_counted[self.ends[phrase]] < start or end < n_counted[self.starts[phrase]]:
                head = self.head_words[phrase]
                if best < 0 or self.arcs[offset + head] > self.arcs[offset + best]:
                    best, hosts = head, []
                if head == best:
                    hosts.append(phrase)
        return hosts

    @cython.cfunc
    def choose_hosts(self, candidates: list[list[int]], logits: Floats, labels: Any) -> Any:
        """Return for each span the host that the labels of its arc fit best, and that fit."""
        label: cython.Py_ssize_t
        fit: cython.double
        own: cython.float[:, :] = np.asarray(logits, np.float32)
        guess = Guess(logits)
        peaks: cython.longlong[::1] = guess.indices
        peak_shares: cython.float[::1] = guess.probabilities
        by_category, chosen, fits = _by_category(tuple(labels)), [], []
        for row in range(len(candidates)):
            best, best_fit = candidates[row][0], 0.0
            for host in candidates[row]:
                fit, order = 0.0, self.order(host)
                for label, own_order in by_category.get(self.labels[host], ()):
                    below: cython.double = float(own[row, label]) - float(own[row, peaks[row]])
                    share = exp(below) * float(peak_shares[row])
                    fit += share if own_order == order else share * _OTHER_ORDER
                if fit > best_fit:
                    best, best_fit = host, fit
            chosen.append(best)
            fits.append(best_fit)
        return chosen, fits

    @cython.cfunc
    def order(self, phrase: cython.longlong) -> cython.longlong:
        """Return the order that the label of an arc into this phrase would have."""
        order: cython.longlong = 1
        while self.head_children[phrase] > self.n_words:
            phrase = self.head_children[phrase]
            order += self.spans[self.head_children[phrase]] != self.spans[phrase]
        return order

    @cython.cfunc
    def move(self, node: cython.longlong, host: cython.longlong, fixed: Any) -> set[int]:
        """Move the node into the host, unless that is below it, and return the changed spans."""
        new, old = self.ancestors(host), self.ancestors(self.parents[node])
        changed = {int(self.spans[cython.cast(cython.longlong, own)]) for own in new ^ old}
        if node in new or not changed.isdisjoint(fixed):
            return set()
        self.parents[node] = host
        return changed

    @cython.cfunc
    def ancestors(self, phrase: cython.longlong) -> set[int]:
        """Return the phrase and those above it, without the root."""
        found = set()
        while self.parents[phrase] >= 0:
            found.add(phrase)
            phrase = self.parents[phrase]
        return found


@lru_cache(maxsize=8192)
def _arc_label(chain: tuple[str, ...], order: int) -> str:
    return f"{join_chain(chain)}#{order}" if order else join_chain(chain)


@lru_cache(maxsize=16)
def _by_category(labels: Sequence[str]) -> dict[str, list[tuple[int, int | None]]]:
    """Map each category to the number and order of each label that joins such a phrase."""
    found: dict[str, list[tuple[int, int | None]]] = {}
    for number, label in enumerate(labels):
        found.setdefault(joined_category(label), []).append((number, split_label(label)[1]))
    return found
