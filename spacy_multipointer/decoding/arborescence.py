"""The maximum spanning arborescence of one sentence (Chu and Liu, 1965; Edmonds, 1967).

Every node takes its best head, and a cycle becomes one node until there is none. As in Tarjan
(1977), cycles are found by walking up from each node, and only their rows of scores are merged.

For a single root, nodes take their best head among the words, but for the one that gains most from
the root. No choice with one root scores higher, so if that is a tree it is the best. Its cycles may
be contracted as usual, since they would also form if root arcs had a prohibitive cost.
"""

import numpy as np

from .arrays import Floats


def best_arborescence(scores: Floats) -> list[int]:
    """Each word's best column, from `(n, n + 1)` scores that are finite except for self-arcs.

    There must be two words or more.
    """
    graph = _Graph(scores)
    root = graph.rows[1 : len(graph.heads), 0].argmax().item() + 1
    rooted = {0, root}
    pending = list(range(1, len(graph.heads)))
    owners, heads = graph.owners, graph.heads
    while pending:
        node = owners[pending.pop()]
        path: dict[int, None] = {}
        while node not in rooted:
            if node not in path:
                path[node] = None
                node = owners[heads[node]]
                continue
            cycle = [path.popitem()[0]]
            while cycle[-1] != node:
                cycle.append(path.popitem()[0])
            node = graph.contract(cycle)
            if graph.rows[node, 0] > graph.rows[root, 0]:
                # What hung from the former root may now be on a cycle through it.
                pending.append(graph.words_of(root)[0])
                root, rooted = node, {0, node}
        rooted.update(path)
    heads[root] = 0
    return graph.expand()


class _Graph:
    """Node 0 is the root, nodes 1 to n are the words, and contracted cycles follow."""

    def __init__(self, scores: Floats) -> None:
        self.n_words = n = len(scores)
        best = scores[:, 1:].argmax(axis=1) + 1
        # For each node, the score of entering it from each word, less that from its best head.
        self.rows = np.empty((2 * n, n + 1))
        top = scores[np.arange(n), best][:, None]
        np.subtract(scores, top, out=self.rows[1 : n + 1], dtype=np.float64)
        self.heads: list[int] = [0, *best.tolist()]
        # For each word, the outermost node that holds it.
        self.owners = list(range(n + 1))
        self.cycles: dict[int, list[int]] = {}
        self.words: dict[int, list[int]] = {}

    def words_of(self, node: int) -> list[int]:
        return self.words.get(node) or [node]

    def contract(self, cycle: list[int]) -> int:
        node = len(self.heads)
        row = np.maximum(self.rows[cycle[0]], self.rows[cycle[1]], out=self.rows[node])
        for member in cycle[2:]:
            np.maximum(row, self.rows[member], out=row)
        words = [word for member in cycle for word in self.words_of(member)]
        for word in words:
            self.owners[word] = node
        row.put(words, -np.inf)
        head = row[1:].argmax().item() + 1
        row -= row[head]
        self.heads.append(head)
        self.cycles[node], self.words[node] = cycle, words
        return node

    def expand(self) -> list[int]:
        """Break each cycle, outermost first, at the member that loses least by it."""
        for node, cycle in reversed(self.cycles.items()):
            head = self.heads[node]
            self.heads[max(cycle, key=self.rows[:, head].item)] = head
        return self.heads[1 : self.n_words + 1]
