# cython: boundscheck=False, wraparound=False
"""Maximum spanning arborescences (Chu and Liu, 1965; Edmonds, 1967), in quadratic time.

As in Tarjan (1977), a path grows along best heads, and each cycle that it closes becomes one node.
The root is left out until all the words are one node, so only one word attaches to it.
"""

import cython
import numpy as np

from ...trees import NO_HEAD
from ..arrays import Floats, Ints


def best_arborescences(arcs: Floats, sizes: Ints) -> Ints:
    """Return `(batch, n)` heads from finite `(batch, n, n + 1)` scores, with the root first."""
    scores: cython.float[:, :, ::1] = np.ascontiguousarray(arcs, np.float32)
    lengths: cython.Py_ssize_t[::1] = np.ascontiguousarray(sizes, np.intp)
    found = np.full(arcs.shape[:2], NO_HEAD, np.intp)
    heads: cython.Py_ssize_t[:, ::1] = found
    graph: _Graph = _Graph(arcs.shape[1])
    with cython.nogil:
        for sentence in range(lengths.shape[0]):
            if not graph.take_best_heads(scores[sentence], lengths[sentence]):
                graph.start(scores[sentence], lengths[sentence])
                graph.contract_all()
                graph.expand()
            for word in range(lengths[sentence]):
                heads[sentence, word] = graph.columns[word] - 1
    return found


@cython.final
@cython.cclass
class _Graph:
    """The nodes are a sentence's words, and then the cycles that have been contracted."""

    n_words: cython.Py_ssize_t
    n_nodes: cython.Py_ssize_t
    # For each node, the score of entering it from each column, less that from its best head.
    rows: cython.double[:, ::1]
    # Each node's best head.
    columns: cython.Py_ssize_t[::1]
    # Each node's cycle, and for each word the outermost node that holds it.
    cycles: cython.Py_ssize_t[::1]
    owners: cython.Py_ssize_t[::1]
    path: cython.Py_ssize_t[::1]

    def __init__(self, n: int) -> None:
        self.rows = np.empty((2 * n, n + 1))
        nodes: cython.Py_ssize_t[:, ::1] = np.empty((4, 2 * n), np.intp)
        self.columns, self.cycles, self.owners, self.path = nodes[0], nodes[1], nodes[2], nodes[3]

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def take_best_heads(self, scores: cython.float[:, ::1], n: cython.Py_ssize_t) -> cython.bint:
        """Give each word its best head, and return whether that makes a tree, as it mostly does."""
        n_roots: cython.Py_ssize_t = 0
        for word in range(n):
            best: cython.Py_ssize_t = 0
            for column in range(1, n + 1):
                if scores[word, column] > scores[word, best] and column != word + 1:
                    best = column
            self.columns[word], self.owners[word] = best, -1
            n_roots += best == 0
        # Each word climbs until it meets the path of an earlier word, or else its own.
        for word in range(n):
            above: cython.Py_ssize_t = word
            while above >= 0 and self.owners[above] < 0:
                self.owners[above] = word
                above = self.columns[above] - 1
            if above >= 0 and self.owners[above] == word:
                return False
        return n_roots == 1

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def start(self, scores: cython.float[:, ::1], n: cython.Py_ssize_t) -> cython.void:
        self.n_words = self.n_nodes = n
        for word in range(n):
            self.owners[word], self.columns[word] = word, 0
            for column in range(n + 1):
                self.rows[word, column] = scores[word, column]

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def contract_all(self) -> cython.void:
        top: cython.Py_ssize_t = 0
        self.path[0] = 0
        while self.choose_head(self.path[top]):
            above = self.owners[self.columns[self.path[top]] - 1]
            # Every node that has a head is on the path.
            if not self.columns[above]:
                top += 1
                self.path[top] = above
                continue
            bottom = top
            while self.path[bottom] != above:
                bottom -= 1
            self.path[bottom] = self.contract(bottom, top)
            top = bottom

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def choose_head(self, node: cython.Py_ssize_t) -> cython.bint:
        """Give the node its best head outside itself, and return whether it has one."""
        best: cython.Py_ssize_t = 0
        peak: cython.double = 0
        for column in range(1, self.n_words + 1):
            score = self.rows[node, column]
            if (not best or score > peak) and self.owners[column - 1] != node:
                best, peak = column, score
        for column in range(self.n_words + 1):
            self.rows[node, column] -= peak
        self.columns[node] = best
        return best != 0

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def contract(self, bottom: cython.Py_ssize_t, top: cython.Py_ssize_t) -> cython.Py_ssize_t:
        """Make one node of this stretch of the path."""
        node = self.n_nodes
        self.n_nodes += 1
        for step in range(bottom, top + 1):
            member = self.path[step]
            self.cycles[member] = node
            for column in range(self.n_words + 1):
                score = self.rows[member, column]
                self.rows[node, column] = (
                    score if step == bottom else max(score, self.rows[node, column])
                )
            for word in range(self.n_words):
                if self.owners[word] == member:
                    self.owners[word] = node
        return node

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def expand(self) -> cython.void:
        """Break each cycle, outermost first, at the member that loses least by it."""
        for node in range(self.n_nodes - 1, self.n_words - 1, -1):
            column = self.columns[node]
            best: cython.Py_ssize_t = -1
            for member in range(node):
                if self.cycles[member] == node and (
                    best < 0 or self.rows[member, column] > self.rows[best, column]
                ):
                    best = member
            self.columns[best] = column
