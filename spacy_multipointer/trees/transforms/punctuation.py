"""Punctuation into the phrases around it, and back to the root."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import groupby

from .. import Sentence, Tree, Word

# The tags of Alpino, UD, the Chinese Treebank, STTS and the Penn Treebank.
_TAG = re.compile(r"let(\(\))?|punct|pu|\$[.,(\[]|[.,:]|``|''|-[LR]RB-", re.IGNORECASE)
# Unicode files these under punctuation, but they are read out as words.
_SYMBOLS = frozenset("#%&*@§¶‰†‡′″＃％＆＊＠")
_POSSESSIVE_TAG = "POS"


def is_punctuation(word: Word) -> bool:
    """Whether the word is tagged as punctuation, or consists of punctuation marks."""
    return not word.is_empty and (word.pos == "PUNCT" or _is_mark(word.text, word.tag))


def attach_punctuation(sentence: Sentence) -> Sentence:
    """Put punctuation in the lowest phrase over both neighbouring words, where it makes no gap.

    Punctuation that makes no gap where it is stays there, so what opens or closes a sentence
    under the root remains under the root.
    """
    tree = sentence.tree
    if tree is None:
        return sentence
    movable = _movable(sentence.words, tree)
    parents: dict[int, int] = {}
    for is_movable, group in groupby(range(tree.n_words), movable.__getitem__):
        if is_movable:
            marks = list(group)
            path, top = _path_between(tree, marks[0] - 1, marks[-1] + 1)
            steps = [path.get(tree.nodes[mark].parent, -1) for mark in marks]
            if -1 in steps or steps != sorted(steps):
                parents |= dict.fromkeys(marks, top)
    return replace(sentence, tree=_reattach(tree, parents))


def move_punctuation_to_root(sentence: Sentence) -> Sentence:
    """Hang punctuation from the root, as NEGRA does. A phrase of punctuation alone stays whole."""
    tree = sentence.tree
    if tree is None:
        return sentence
    marks = [word for word, movable in enumerate(_movable(sentence.words, tree)) if movable]
    return replace(sentence, tree=_reattach(tree, dict.fromkeys(marks, tree.root)))


@lru_cache(maxsize=1 << 14)
def _is_mark(text: str, tag: str | None) -> bool:
    if tag and _TAG.fullmatch(tag):
        return True
    if not text or tag == _POSSESSIVE_TAG or not _SYMBOLS.isdisjoint(text):
        return False
    return all(char == "`" or unicodedata.category(char)[0] == "P" for char in text)


def _movable(words: Sequence[Word], tree: Tree) -> list[bool]:
    """For each word, whether it is punctuation that its phrase can do without."""
    is_mark = [is_punctuation(word) for word in words]
    with_content = {tree.root}
    for node, mark in enumerate(is_mark):
        while not mark and (node := tree.nodes[node].parent) not in with_content:
            with_content.add(node)
    return [mark and tree.nodes[word].parent in with_content for word, mark in enumerate(is_mark)]


def _path_between(tree: Tree, left: int, right: int) -> tuple[dict[int, int], int]:
    """The phrases on the way from one word to the next, each with its step, and the highest.

    A position outside the sentence stands for the root.
    """
    up = [tree.nodes[left].parent if left >= 0 else tree.root]
    down = [tree.nodes[right].parent if right < tree.n_words else tree.root]
    while up[-1] != down[-1]:
        # In pre-order, the node with the higher number is not above the other.
        lower = up if up[-1] > down[-1] else down
        lower.append(tree.nodes[lower[-1]].parent)
    return {phrase: step for step, phrase in enumerate(up + down[-2::-1])}, up[-1]


def _reattach(tree: Tree, parents: Mapping[int, int]) -> Tree:
    moved = {word: parent for word, parent in parents.items() if parent != tree.nodes[word].parent}
    if not moved:
        return tree
    nodes = list(tree.nodes)
    for word, parent in moved.items():
        nodes[word] = nodes[word]._replace(parent=parent, is_head=False)
    return Tree.build(nodes, tree.n_words, tree.secondary_edges)
