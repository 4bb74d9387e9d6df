"""Constituent trees from spans that do not cross, and a pointer's arcs.

The spans give trees without gaps. The pointer chooses each phrase's head, and moves each displaced
phrase or word into the phrase that it belongs to, which makes the gaps.
"""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from ..trees import NO_HEAD, ROOT_LABEL, Node, Tree
from ..trees.transforms.augmented import encode, joined_category, split_chain, split_label
from .arrays import Floats, Ints
from .confidence import logit

__all__ = ["SpanTrees"]

# Below these log-odds of being displaced, no host is looked for.
_LEAST_ODDS = -7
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
        bounds = np.cumsum([0, *map(len, arcs)])
        self._n_words = int(bounds[-1])
        self._sentences = bounds.searchsorted(starts, side="right") - 1
        self._trees = [
            _Sentence(first, own) for first, own in zip(bounds.tolist(), arcs, strict=False)
        ]
        spans = zip(self._sentences.tolist(), starts.tolist(), ends.tolist(), chains, strict=True)
        self._tops = [
            self._trees[sentence].add(span, start, end, chain)
            for span, (sentence, start, end, chain) in enumerate(spans)
        ]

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
        stays = np.exp(-np.logaddexp(0, odds)).tolist()
        for tree in self._trees:
            tree.choose_heads(stays)
        right, heads = np.ones(len(odds), np.float32), np.full(self._n_words, NO_HEAD)
        candidates, rows = [], []
        for span in np.flatnonzero(odds > _LEAST_ODDS).tolist():
            tree, node = self._trees[self._sentences[span]], self._tops[span]
            if hosts := tree.likeliest_hosts(node):
                candidates.append((span, tree, node, hosts))
                rows.append(tree.first + tree.head_words[node])
                heads[rows[-1]] = tree.first + tree.head_words[hosts[0]]
        if not candidates:
            return right
        logits = label_logits(heads, np.array(rows))
        shares = np.exp(logits - np.logaddexp.reduce(logits, axis=1, keepdims=True))
        categories = np.array([joined_category(label) for label in labels])
        orders = np.array([split_label(label)[1] or 0 for label in labels])
        for (span, tree, node, hosts), own in zip(candidates, shares, strict=True):
            fits = [
                (own * np.where(orders == tree.order(host), 1, _OTHER_ORDER))
                @ (categories == tree.labels[host])
                for host in hosts
            ]
            host = hosts[int(np.argmax(fits))]
            arc = tree.arcs[tree.head_words[node], tree.head_words[host]]
            total = logit(arc * max(fits)) + _SPAN_SHARE * odds[span] + _BIAS
            if total > cost:
                right[tree.move(node, host)] *= min(1 / (1 + np.exp(-total)), 0.999)
        return right

    def columns(self) -> dict[str, list[Any]]:
        """Those of an `AugmentedTree` over the batch, with spans in place of confidences."""
        names = ("heads", "labels", "unaries", "confidences", "unary_confidences")
        columns: dict[str, list[Any]] = {name: [] for name in names}
        for tree in self._trees:
            arcs = encode(tree.build())
            for name in names[:3]:
                columns[name] += getattr(arcs, name)
            # The encoding gives the float 1 to a word that builds no phrase.
            for name in names[3:]:
                spans = getattr(arcs, name) or [1.0] * tree.root
                columns[name] += [None if isinstance(span, float) else span for span in spans]
        return columns


class _Sentence:
    """Nodes that are numbered as a `Tree`'s, and whose parents can still change."""

    def __init__(self, first: int, arcs: Floats) -> None:
        self.first, self.arcs = first, arcs
        self.root = root = len(arcs)
        self.parents = [root] * root + [-1]
        self.labels = [""] * root + [ROOT_LABEL]
        self.bounds = [(word, word + 1) for word in range(root)] + [(0, root)]
        self.spans: dict[int, int] = {}
        """The span that each phrase comes from."""
        self.head_words = list(range(root + 1))
        self.head_children: dict[int, int] = {}
        self._path = [root]
        self._top_spans: dict[int, int] = {}

    def add(self, span: int, start: int, end: int, chain: str) -> int:
        """Add the next span's phrases, and return its highest node."""
        start, end, path = start - self.first, end - self.first, self._path
        while self.bounds[path[-1]][1] <= start:
            path.pop()
        top = len(self.parents) if chain else start
        for label in split_chain(chain) if chain else ():
            self.parents.append(path[-1])
            path.append(len(self.labels))
            self.labels.append(label)
            self.bounds.append((start, end))
            self.head_words.append(start)
            self.spans[path[-1]] = span
        if end - start == 1:
            self.parents[start] = path[-1]
        self._top_spans[top] = span
        return top

    def choose_heads(self, stays: Sequence[float]) -> None:
        """A phrase's head is the child whose own head word most probably attaches outside it.

        So can a displaced child's, so each counts by its span's probability of staying.
        """
        children: dict[int, list[int]] = {}
        for node, parent in enumerate(self.parents):
            children.setdefault(parent, []).append(node)
        sums, heads = np.zeros((self.root, self.root + 1), np.float32), self.head_words
        self.arcs.cumsum(1, out=sums[:, 1:])
        for phrase in reversed(range(self.root, len(self.parents))):
            (start, end), own = self.bounds[phrase], children[phrase]
            child = own[0]
            if len(own) > 1:
                fits = [
                    (1 - sums.item(heads[c], end) + sums.item(heads[c], start))
                    * stays[self._top_spans[c]]
                    for c in own
                ]
                child = own[fits.index(max(fits))]
            self.head_children[phrase] = child
            heads[phrase] = heads[child]

    def likeliest_hosts(self, node: int) -> list[int]:
        """Of the phrases that the node would give a gap, those of its likeliest head word."""
        (start, end), bounds, heads = self.bounds[node], self.bounds, self.head_words
        hosts = [p for p in self.spans if bounds[p][1] < start or end < bounds[p][0]]
        if not hosts or node == self.head_children[self.parents[node]]:
            return []
        head = max((heads[host] for host in hosts), key=self.arcs[heads[node]].item)
        return [host for host in hosts if heads[host] == head]

    def order(self, phrase: int) -> int:
        """The order that the label of an arc into this phrase would have."""
        order = 1
        while (phrase := self.head_children[phrase]) > self.root:
            order += self.bounds[self.head_children[phrase]] != self.bounds[phrase]
        return order

    def move(self, node: int, host: int) -> list[int]:
        """Return the spans whose words change. A host that has come below the node is refused."""
        new, old = self._ancestors(host), self._ancestors(self.parents[node])
        if node in new:
            return []
        self.parents[node] = host
        return [self.spans[phrase] for phrase in new ^ old]

    def build(self) -> Tree:
        heads = set(self.head_children.values())
        nodes = [
            Node(parent, label, is_head=node in heads, confidence=self.spans.get(node))
            for node, (parent, label) in enumerate(zip(self.parents, self.labels, strict=True))
        ]
        return Tree.build(nodes, self.root)

    def _ancestors(self, phrase: int) -> set[int]:
        """With the phrase itself, and without the root."""
        found = set()
        while phrase != self.root:
            found.add(phrase)
            phrase = self.parents[phrase]
        return found
