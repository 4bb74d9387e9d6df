"""A tree whose phrases are moved about, while its punctuation waits to be put back."""

from collections.abc import Sequence
from itertools import groupby, pairwise

from .. import Node, Tree, Word
from .punctuation import is_punctuation
from .raising import raised_parents

_OPENING = ("``", "-LRB-")
_CLOSING = ("''", "-RRB-")


class Draft:
    """Nodes keep the numbers that they have in `tree`.

    *Marks* are punctuation and the phrases that hold nothing else. They are in nobody's
    `children`, so they make no gap and hide no phrase's edge.
    """

    def __init__(self, words: Sequence[Word], tree: Tree) -> None:
        self.words = words
        self.tree = tree
        self.nodes = list(tree.nodes)
        self.content = [number for number, word in enumerate(words) if not is_punctuation(word)]
        self.children: list[list[int]] = []
        """Each node's children in order, without marks."""
        self.first: list[int] = []
        """Each node's first word other than punctuation, as of the last `index`; -1 for marks."""
        self.index()
        self.yields = [[word for word in span if self.first[word] >= 0] for span in tree.yields]
        """The words that each node had to begin with, without punctuation."""
        self._wanted: dict[int, int] = {}
        self._merged: dict[int, int] = {}

    def label(self, node: int) -> str:
        return self.nodes[node].label

    def head(self, phrase: int) -> int | None:
        return next((child for child in self.children[phrase] if self.nodes[child].is_head), None)

    def set_head(self, phrase: int, head: int) -> None:
        for child in {*self.tree.children[phrase], *self.children[phrase]}:
            node = self.nodes[child]
            if node.parent == phrase and node.is_head != (child == head):
                self.nodes[child] = node._replace(is_head=child == head)

    def set_parent(self, node: int, parent: int, *, is_head: bool = False) -> None:
        """Leaves `children` as they were, until the next `index`."""
        self.nodes[node] = self.nodes[node]._replace(parent=parent, is_head=is_head)

    def move(self, node: int, parent: int, position: int) -> None:
        """The node must have a sister, and the first of those becomes the head if it was."""
        old = self.nodes[node]
        sisters = self.children[old.parent]
        sisters.remove(node)
        self.children[parent].insert(position, node)
        self.set_parent(node, parent)
        if old.is_head:
            self.set_head(old.parent, sisters[0])

    def give_mark(self, word: int, phrase: int) -> None:
        """Have a mark at the phrase's edge end up in it."""
        self._wanted[word] = phrase

    def index(self) -> None:
        self.children = [[] for _ in self.nodes]
        self.first = [-1] * len(self.nodes)
        for word in self.content:
            node = word
            while self.first[node] < 0:
                self.first[node] = word
                if (parent := self.nodes[node].parent) >= 0:
                    self.children[parent].append(node)
                    node = parent

    def raise_gaps(self) -> dict[int, int]:
        """Plain raising. Returns the former parent of each node that went up."""
        root = self.tree.root
        kept = [*self.content, root, *(p for p in self.tree.phrases if self.first[p] >= 0)]
        places = {node: place for place, node in enumerate(kept)} | {-1: -1}
        # A tree numbers its nodes anew, so their numbers travel as their labels.
        skeleton = Tree.build(
            [
                Node(places[self.nodes[node].parent], str(node), is_head=self.nodes[node].is_head)
                for node in kept
            ],
            len(self.content),
        )
        origins = {}
        for node, parent in zip(skeleton.nodes, raised_parents(skeleton), strict=True):
            if parent != node.parent:
                number = int(node.label)
                origins[number] = self.nodes[number].parent
                self.set_parent(number, int(skeleton.nodes[parent].label))
        self.index()
        return origins

    def merge_doubles(self) -> None:
        """Drop the child of a phrase that has lost all others, if both have the same label."""
        for phrase in reversed(self.tree.phrases):
            (child, *others), own = self.children[phrase] or [phrase], self.tree.children[phrase]
            has_lost = child in own and self.yields[child] != self.yields[phrase]
            if has_lost and not others and self.label(child) == self.label(phrase):
                for node in (*self.tree.children[child], *self.children[child]):
                    if self.nodes[node].parent == child:
                        self.nodes[node] = self.nodes[node]._replace(parent=phrase)
                self.children[phrase], self.children[child] = self.children[child], []
                self._merged[child] = phrase

    def path(self, left: int, right: int) -> tuple[list[int], int]:
        """Return the phrases on the way from one word to another, and the highest.

        -1 is no word.
        """
        up, down = self._ancestors(left), self._ancestors(right)
        while len(up) > 1 and len(down) > 1 and up[-2] == down[-2]:
            del up[-1], down[-1]
        return up + down[-2::-1], up[-1]

    def finish(self) -> Tree:
        """Put the marks back. The tree is the original object if nothing has moved."""
        tree = self.tree
        if any(not self.yields[phrase] and tree.has_gap(phrase) for phrase in tree.phrases):
            for node, parent in enumerate(raised_parents(tree)):
                old = tree.nodes[node].parent
                if parent != old and not self.yields[old]:
                    self.set_parent(node, parent)
        for left, right in pairwise([-1, *self.content, tree.n_words]):
            if right > left + 1:
                self._place_marks(left, right)
        if all(new.parent == old.parent for new, old in zip(self.nodes, tree.nodes, strict=True)):
            return tree
        edges = [
            edge._replace(child=self._heir(edge.child), parent=self._heir(edge.parent))
            for edge in tree.secondary_edges
        ]
        return Tree.build(self.nodes, tree.n_words, edges)

    def _heir(self, node: int) -> int:
        while node in self._merged:
            node = self._merged[node]
        return node

    def _ancestors(self, word: int) -> list[int]:
        found = [self.nodes[word].parent if 0 <= word < self.tree.n_words else self.tree.root]
        while found[-1] != self.tree.root:
            found.append(self.nodes[found[-1]].parent)
        return found

    def _place_marks(self, left: int, right: int) -> None:
        """Marks stay where they make no gap, or else go to the phrase over both neighbours."""
        path, top = self.path(left, right)
        steps = {phrase: step for step, phrase in enumerate(path)}
        marks = [mark for mark, _ in groupby(map(self._whole_mark, range(left + 1, right)))]
        parents = []
        for mark in marks:
            parent = self.nodes[mark].parent
            # What stood between two parts of a phrase stays at its edge only to open or close it.
            was_inside = self.yields[parent][0] <= left and right <= self.yields[parent][-1]
            kind = _OPENING if steps.get(parent, -1) > steps[top] else _CLOSING
            if was_inside and not (mark < self.tree.root and self.words[mark].tag in kind):
                parent = top
            parent = self._heir(self._wanted.get(mark, parent))
            parents.append(parent if parent in steps else top)
        if parents != sorted(parents, key=steps.__getitem__):
            parents = [top] * len(marks)
        for mark, parent in zip(marks, parents, strict=True):
            if parent != self.nodes[mark].parent:
                self.set_parent(mark, parent)

    def _whole_mark(self, node: int) -> int:
        while not self.yields[parent := self.nodes[node].parent]:
            node = parent
        return node
