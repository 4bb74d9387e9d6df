"""Changing a tree as little as is needed for it to hold the given phrases and functions."""

from collections.abc import Iterable, Sequence
from itertools import zip_longest

from .. import Tree, count_gaps
from ..constraints import Bracket, Constraints
from ..nodes import find_yields

# This is the Penn Treebank's label for a phrase of no known category.
_UNKNOWN = "X"


def labels_by_words(phrases: Iterable[Bracket]) -> dict[tuple[int, ...], list[str]]:
    """Map each set of words to the labels of the phrases over it, outermost first."""
    found: dict[tuple[int, ...], list[str]] = {}
    for words, label, _ in phrases:
        found.setdefault(words, []).append(label)
    return found


def holds_in_order(chain: Iterable[str], wanted: Iterable[str]) -> bool:
    """Return whether a chain of labels has the wanted ones in order. An empty one fits any."""
    links = iter(chain)
    return all(any(label in ("", link) for link in links) for label in wanted)


def impose(tree: Tree, constraints: Constraints) -> Tree:
    """Return the tree with all that the constraints say of constituents.

    A new phrase whose label is open is named after the one that it is in, or else `X`.
    Given phrases have no confidence.
    """
    editor = _Editor(tree)
    for words in sorted(labels_by_words(constraints.phrases), key=len):
        editor.gather(words)
        editor.name(words, [phrase for phrase in constraints.phrases if phrase.words == words])
    for words, label, _ in constraints.absent_phrases:
        for phrase in editor.chain(words):
            if label in ("", editor.nodes[phrase].label):
                editor.remove_or_rename(phrase)
    for word, function in constraints.functions.items():
        editor.change(word, function=function or None)
    return editor.finish()


class _Editor:
    """A tree's nodes, which keep their numbers. A phrase without words is gone."""

    def __init__(self, tree: Tree) -> None:
        self.nodes, self.root = list(tree.nodes), tree.root
        self.given: dict[int, str] = {}
        """The given phrases so far, each with the label that it was given."""
        self.yields = self._find_yields()

    def change(self, node: int, **fields: object) -> None:
        self.nodes[node] = self.nodes[node]._replace(**fields)  # type: ignore[arg-type]

    def chain(self, words: tuple[int, ...]) -> list[int]:
        """Return the phrases over just these words, outermost first."""
        return [p for p in reversed(self._path(words[0])[1:]) if self.yields[p] == words]

    def gather(self, words: tuple[int, ...]) -> None:
        """Make the words a phrase, at the place of the highest one among them."""
        if self.chain(words):
            return
        inside = set(words)
        tops = (
            next(n for n in reversed(self._path(w)) if inside >= {*self.yields[n]}) for w in words
        )
        parts = list(dict.fromkeys(tops))
        head = min(parts, key=self._rank)
        # A phrase with a gap has mostly lost just its displaced part.
        if count_gaps(words) and head > self.root and head not in self.given:
            phrase = head
        else:
            around = (self.nodes[n].label for n in (self.nodes[head].parent, head) if n > self.root)
            phrase = self._wrap(head, next(around, _UNKNOWN))
        sources = [self.nodes[part].parent for part in parts if part != head]
        for part in parts:
            if part != head:
                self.change(part, parent=phrase, is_head=False)
        self.yields = self._find_yields()
        for source in dict.fromkeys(sources):
            self._drop_if_repeated(source)

    def name(self, words: tuple[int, ...], phrases: Sequence[Bracket]) -> None:
        """Give the chain over these words the labels and functions of the given phrases."""
        chain, wanted = self.chain(words), [phrase.label for phrase in phrases]
        if not holds_in_order((self.nodes[node].label for node in chain), wanted):
            for node, label in zip_longest(reversed(chain), reversed(wanted)):
                if label is None:
                    self._remove(node)
                elif node is None:
                    top = self.chain(words)[0]
                    self._wrap(top, label or self.nodes[top].label)
                elif label:
                    self.change(node, label=label)
        links = iter(self.chain(words))
        for _, label, function in phrases:
            node = next(link for link in links if label in ("", self.nodes[link].label))
            self.given[node] = label
            self.change(node, confidence=None)
            if function is not None:
                self.change(node, function=function or None)

    def remove_or_rename(self, phrase: int) -> None:
        """Remove a phrase, unless it is given. Then only an open label can be at fault."""
        if phrase not in self.given:
            self._remove(phrase)
        elif not self.given[phrase]:
            self.change(phrase, label=_UNKNOWN)

    def finish(self) -> Tree:
        return Tree.build(self.nodes, self.root)

    def _path(self, node: int) -> list[int]:
        """Return the node and the phrases above it, without the root."""
        path = [node]
        while (node := self.nodes[node].parent) != self.root:
            path.append(node)
        return path

    def _rank(self, node: int) -> tuple[int, int]:
        """Order nodes by how few arcs lead from their head word to the root."""
        path = self._path(node)
        return sum(not self.nodes[n].is_head for n in path), len(path)

    def _wrap(self, node: int, label: str) -> int:
        self.nodes.append(self.nodes[node]._replace(label=label, confidence=None))
        function = self.nodes[node].function if node in self.given else None
        self.change(node, parent=len(self.nodes) - 1, function=function, is_head=True)
        self.yields.append(self.yields[node])
        return len(self.nodes) - 1

    def _remove(self, phrase: int) -> None:
        own = self.nodes[phrase]
        children = [
            n for n, node in enumerate(self.nodes) if node.parent == phrase and self.yields[n]
        ]
        for child in children:
            self.change(child, parent=own.parent, is_head=own.is_head and self.nodes[child].is_head)
        if len(children) == 1 and children[0] not in self.given:
            self.change(children[0], function=own.function, is_head=own.is_head)
        self.yields[phrase] = ()

    def _drop_if_repeated(self, phrase: int) -> None:
        """Remove a phrase that has lost all its children but one with its own label."""
        if phrase != self.root and (words := self.yields[phrase]):
            below = self.chain(words)
            labels = [self.nodes[node].label for node in below[below.index(phrase) + 1 :]]
            if self.nodes[phrase].label in labels:
                self._remove(phrase)

    def _find_yields(self) -> list[tuple[int, ...]]:
        parents = [node.parent for node in self.nodes]
        return list(map(tuple, find_yields(parents, self.root)))
