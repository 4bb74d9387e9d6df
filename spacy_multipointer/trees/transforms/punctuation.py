# cython: boundscheck=True
"""Punctuation into the phrases around it, and back to the root."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import lru_cache

from .. import Sentence, Tree, Word
from ..alternatives import for_each_alternative
from .paired_marks import find_pairs

# The tags of Alpino, UD, the Chinese Treebank, STTS and the Penn Treebank.
_TAG = re.compile(r"let(\(\))?|punct|pu|\$[.,(\[]|[.,:]|``|''|-[LR]RB-", re.IGNORECASE)
# Unicode files these under punctuation, but they are read out as words.
_SYMBOLS = frozenset("#%&*@§¶‰†‡′″＃％＆＊＠")
_POSSESSIVE_TAG = "POS"


def is_punctuation(word: Word) -> bool:
    """Return whether the word is tagged as punctuation, or consists of punctuation marks."""
    return not word.is_empty and (word.pos == "PUNCT" or spells_mark(word.text, word.tag))


@for_each_alternative
def attach_punctuation(sentence: Sentence, *, paired_marks: bool = True) -> Sentence:
    """Return the sentence with its punctuation attached where it makes no gap.

    A mark that makes a gap goes into the lowest phrase over the words on either side. Other marks
    stay, and so does a phrase of punctuation alone.

    With `paired_marks`, the two brackets or quotation marks of a pair then go into the highest
    phrase that can hold both without a gap, with any full stop or comma inside them. A pair stays
    cut only if a phrase crosses the words between its marks, as the noun phrase does in `a "big
    step for us"`. Without it, each mark is placed on its own, as disco-dop does.
    """
    tree = sentence.tree
    if tree is None:
        return sentence
    is_mark = [is_punctuation(word) for word in sentence.words]
    pairs = find_pairs(sentence.words) if paired_marks else []
    parents = place_marks([node.parent for node in tree.nodes], is_mark, pairs)
    return replace(sentence, tree=_reattach(tree, parents))


def place_marks(
    parents: list[int], is_mark: list[bool], pairs: list[tuple[int, int]]
) -> dict[int, int]:
    """Return the parent that `attach_punctuation` gives each mark that can move.

    `parents` has the parent of each node of a tree, and `is_mark` a flag for each of its words.
    """
    runs: dict[int, _MarkRun] = {}
    marks: list[int] = []
    for word, is_movable in enumerate([*_movable(parents, is_mark), False]):
        if is_movable:
            marks.append(word)
        elif marks:
            runs |= dict.fromkeys(marks, _MarkRun(parents, len(is_mark), marks))
            marks = []
    for opening, closing in pairs:
        if opening in runs and closing in runs:
            _join_pair(opening, closing, runs)
    return {mark: run.parent(mark) for mark, run in runs.items()}


@for_each_alternative
def move_punctuation_to_root(sentence: Sentence) -> Sentence:
    """Return the sentence with its punctuation under the root, as in NEGRA.

    A phrase of punctuation alone stays whole.
    """
    tree = sentence.tree
    if tree is None:
        return sentence
    is_mark = [is_punctuation(word) for word in sentence.words]
    movable = _movable([node.parent for node in tree.nodes], is_mark)
    marks = [word for word, is_movable in enumerate(movable) if is_movable]
    return replace(sentence, tree=_reattach(tree, dict.fromkeys(marks, tree.root)))


@lru_cache(maxsize=1 << 14)
def spells_mark(text: str, tag: str | None) -> bool:
    """Return whether the text, or its tag if there is one, is that of punctuation."""
    if tag and _TAG.fullmatch(tag):
        return True
    if not text or tag == _POSSESSIVE_TAG or not _SYMBOLS.isdisjoint(text):
        return False
    return all(char == "`" or unicodedata.category(char)[0] == "P" for char in text)


def _movable(parents: list[int], is_mark: list[bool]) -> list[bool]:
    """Return for each word whether it is punctuation that its phrase can do without."""
    with_content = {len(is_mark)}
    for node, mark in enumerate(is_mark):
        while not mark and (node := parents[node]) not in with_content:
            with_content.add(node)
    return [mark and parents[word] in with_content for word, mark in enumerate(is_mark)]


class _MarkRun:
    """The marks between two words, each in a phrase on the path from one word to the other.

    They make no gap as long as their steps along that path are in order.
    """

    def __init__(self, parents: list[int], root: int, marks: Sequence[int]) -> None:
        self.path, self.top = _path_between(parents, root, marks[0] - 1, marks[-1] + 1)
        places = {phrase: step for step, phrase in enumerate(self.path)}
        steps = [places.get(parents[mark], -1) for mark in marks]
        if -1 in steps or steps != sorted(steps):
            steps = [self.top] * len(marks)
        self.steps = dict(zip(marks, steps, strict=True))
        self._fixed: list[int] = []

    def parent(self, mark: int) -> int:
        return self.path[self.steps[mark]]

    def free_steps(self, mark: int) -> range:
        """Return the steps that a mark can take without moving a fixed one."""
        before = [self.steps[other] for other in self._fixed if other < mark]
        after = [self.steps[other] for other in self._fixed if other > mark]
        return range(max(before, default=0), min(after, default=len(self.path) - 1) + 1)

    def fix(self, mark: int, phrase: int) -> None:
        """Put a mark in a phrase for good. Other marks move as far as their order requires."""
        step = self.path.index(phrase)
        for other, own in self.steps.items():
            self.steps[other] = min(own, step) if other < mark else max(own, step)
        self.steps[mark] = step
        self._fixed.append(mark)


def _join_pair(opening: int, closing: int, runs: Mapping[int, _MarkRun]) -> None:
    """Give both marks the highest parent that they can share, unless they share one already."""
    left, right = runs[opening], runs[closing]
    parent: int | None = left.parent(opening)
    if left is not right and parent != right.parent(closing):
        ending = {right.path[step] for step in right.free_steps(closing) if step <= right.top}
        starting = (left.path[step] for step in left.free_steps(opening) if step >= left.top)
        parent = next((phrase for phrase in starting if phrase in ending), None)
    if parent is not None:
        left.fix(opening, parent)
        right.fix(closing, parent)


def _path_between(parents: list[int], root: int, left: int, right: int) -> tuple[list[int], int]:
    """Return the phrases on the way from one word to the next, and the index of the highest.

    A position outside the sentence stands for the root.
    """
    up = [parents[left] if left >= 0 else root]
    down = [parents[right] if right < root else root]
    while up[-1] != down[-1]:
        # In pre-order, the node with the higher number is not above the other.
        lower = up if up[-1] > down[-1] else down
        lower.append(parents[lower[-1]])
    return up + down[-2::-1], len(up) - 1


def _reattach(tree: Tree, parents: Mapping[int, int]) -> Tree:
    moved = {word: parent for word, parent in parents.items() if parent != tree.nodes[word].parent}
    if not moved:
        return tree
    nodes = list(tree.nodes)
    for word, parent in moved.items():
        nodes[word] = nodes[word]._replace(parent=parent, is_head=False)
    return Tree.build(nodes, tree.n_words, tree.secondary_edges)
