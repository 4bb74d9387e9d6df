"""Changing a tree as little as is needed for it to hold the given phrases and functions."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from itertools import combinations, takewhile, zip_longest

from .. import Tree, count_gaps
from ..constraints import Bracket, Constraints
from ..nodes import find_yields

# This is the Penn Treebank's label for a phrase of no known category.
UNKNOWN = "X"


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


def impose(tree: Tree, constraints: Constraints, marks: Collection[int] = ()) -> Tree:
    """Return the tree with all that the constraints say of constituents.

    A phrase that differs from a given one only in the punctuation `marks` becomes that one. A new
    phrase whose label is open is named after the one that it is in, or else `X`. Given phrases
    have no confidence.
    """
    editor = _Editor(tree, marks)
    for words, labels in sorted(
        labels_by_words(constraints.phrases).items(), key=lambda p: len(p[0])
    ):
        editor.move_marks(words, labels)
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

    def __init__(self, tree: Tree, marks: Collection[int]) -> None:
        self.nodes, self.root, self.marks = list(tree.nodes), tree.root, set(marks)
        self.given: dict[int, Bracket] = {}
        """The given phrases so far, each as it was given."""
        self.yields = self._find_yields()

    def change(self, node: int, **fields: object) -> None:
        self.nodes[node] = self.nodes[node]._replace(**fields)  # type: ignore[arg-type]

    def chain(self, words: tuple[int, ...]) -> list[int]:
        """Return the phrases over just these words, outermost first."""
        return [p for p in reversed(self._path(words[0])[1:]) if self.yields[p] == words]

    def move_marks(self, words: tuple[int, ...], labels: Sequence[str]) -> None:
        """Give just these words to the phrases that differ from them only in punctuation."""
        if not (content := set(words) - self.marks):
            return
        above = takewhile(
            lambda node: node not in self.given, reversed(self._path(min(content))[1:])
        )
        twins = [phrase for phrase in above if set(self.yields[phrase]) - self.marks == content]
        # The parser may have made the phrase twice, with its marks and without.
        for upper, lower in combinations(twins, 2):
            sizes = len(self.yields[upper]), len(self.yields[lower])
            if sizes[0] > sizes[1] > 0 and self.nodes[upper].label == self.nodes[lower].label:
                self._remove(lower)
        if not (twins := [phrase for phrase in twins if self.yields[phrase]]):
            return
        if (chain := self.chain(words)) and (
            self._holds(chain, labels) or not self._holds(twins, labels)
        ):
            return
        outer, inner = set(self.yields[twins[0]]), set(self.yields[twins[-1]])
        moves = [
            (outer.difference(words), self.nodes[twins[0]].parent),
            (set(words) - inner, twins[-1]),
        ]
        self._move({part: parent for own, parent in moves for part in self._parts(own)})

    def gather(self, words: tuple[int, ...]) -> None:
        """Make the words a phrase, at the place of the highest one among them."""
        if self.chain(words):
            return
        parts = self._parts(set(words))
        head = min(parts, key=self._rank)
        if count_gaps(words) and head in self.given:
            self._hand_down(head)
        # A phrase with a gap has mostly lost just its displaced part.
        if count_gaps(words) and head > self.root and head not in self.given:
            phrase = head
        else:
            around = (self.nodes[n].label for n in (self.nodes[head].parent, head) if n > self.root)
            phrase = self._wrap(head, next(around, UNKNOWN))
        self._move({part: phrase for part in parts if part != head})

    def name(self, words: tuple[int, ...], phrases: Sequence[Bracket]) -> None:
        """Give the chain over these words the labels and functions of the given phrases."""
        chain, wanted = self.chain(words), [phrase.label for phrase in phrases]
        if not self._holds(chain, wanted):
            for node, label in zip_longest(reversed(chain), reversed(wanted)):
                if label is None:
                    self._remove(node)
                elif node is None:
                    top = self.chain(words)[0]
                    self._wrap(top, label or self.nodes[top].label)
                elif label:
                    self.change(node, label=label)
        links = iter(self.chain(words))
        for phrase in phrases:
            node = next(link for link in links if phrase.label in ("", self.nodes[link].label))
            self.given[node] = phrase
            self.change(node, confidence=None)
            if phrase.function is not None:
                self.change(node, function=phrase.function or None)

    def remove_or_rename(self, phrase: int) -> None:
        """Remove a phrase, unless it is given. Then only an open label can be at fault."""
        if phrase not in self.given:
            self._remove(phrase)
        elif not self.given[phrase].label:
            self.change(phrase, label=UNKNOWN)

    def finish(self) -> Tree:
        return Tree.build(self.nodes, self.root)

    def _path(self, node: int) -> list[int]:
        """Return the node and the phrases above it, without the root."""
        path = [node]
        while (node := self.nodes[node].parent) != self.root:
            path.append(node)
        return path

    def _hand_down(self, phrase: int) -> None:
        """Let the double below a given phrase be that phrase, which frees the upper one to grow."""
        for node in self.chain(self.yields[phrase])[1:2]:
            if node not in self.given and self.nodes[node].label == self.nodes[phrase].label:
                self.given[node] = self.given.pop(phrase)
                self.change(node, confidence=None, function=self.given[node].function or None)

    def _holds(self, chain: Iterable[int], labels: Iterable[str]) -> bool:
        return holds_in_order((self.nodes[node].label for node in chain), labels)

    def _parts(self, words: set[int]) -> list[int]:
        """Return the highest nodes that have only these words, from left to right."""
        tops = (
            next(n for n in reversed(self._path(word)) if words.issuperset(self.yields[n]))
            for word in sorted(words)
        )
        return list(dict.fromkeys(tops))

    def _move(self, parents: Mapping[int, int]) -> None:
        sources = dict.fromkeys(self.nodes[node].parent for node in parents)
        for node, parent in parents.items():
            self.change(node, parent=parent, is_head=False)
        self.yields = self._find_yields()
        for source in sources:
            self._drop_if_repeated(source)

    def _rank(self, node: int) -> tuple[bool, int, int]:
        """Order nodes by how few arcs lead from their head word to the root, with marks last."""
        path, is_mark = self._path(node), self.marks.issuperset(self.yields[node])
        return is_mark, sum(not self.nodes[n].is_head for n in path), len(path)

    def _wrap(self, node: int, label: str) -> int:
        self.nodes.append(self.nodes[node]._replace(label=label, confidence=None))
        function = (self.given[node].function or None) if node in self.given else None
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
