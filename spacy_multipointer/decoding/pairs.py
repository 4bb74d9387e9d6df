# cython: boundscheck=True
"""Keeping paired brackets and quotation marks together, since a network attaches each alone."""

from typing import Any

import cython

from ..trees import Word
from ..trees.transforms.augmented import AugmentedTree, decode_table, encode_table
from ..trees.transforms.paired_marks import PAIRED_MARKS, find_pairs
from ..trees.transforms.punctuation import place_marks, spells_mark
from .arrays import Flags
from .layout import Layout

__all__ = ["join_pairs"]

# Of the words that are no marks, only the spacing counts.
_OTHER_WORDS = Word("", space_after=False), Word("", space_after=True)


def join_pairs(arcs: AugmentedTree, layout: Layout, spaces: Flags) -> AugmentedTree:
    """Return a batch's arcs with both marks of each pair in one phrase, where that makes no gap.

    `spaces` says for each word whether a space follows it. Only punctuation moves.
    """
    columns: Any = arcs
    texts = layout.texts
    for own in _sentences_with_marks(layout):
        has_space: list[bool] = spaces[own].tolist()
        words = [_OTHER_WORDS[space] for space in has_space]
        for place, text in enumerate(texts[own]):
            if text in PAIRED_MARKS:
                words[place] = Word(text, space_after=has_space[place])
        pairs = find_pairs(words)
        # This test reads only the arcs, which spares most sentences the building of their tree.
        heads, labels = arcs.heads[own], arcs.labels[own]
        if False not in [_are_sisters(heads, labels, first, second) for first, second in pairs]:
            continue
        if columns is arcs:
            columns = [column and list(column) for column in columns]
        tree = decode_table(AugmentedTree(*[column and column[own] for column in columns]))
        is_mark = [spells_mark(text, None) for text in texts[own]]
        for mark, parent in place_marks(tree.parents, is_mark, pairs).items():
            if parent != tree.parents[mark]:
                tree.parents[mark], tree.is_head[mark] = parent, False
        for column, values in zip(columns, encode_table(tree, None), strict=True):
            if column is not None:
                column[own] = values
    return AugmentedTree(*columns)


def _sentences_with_marks(layout: Layout) -> list[slice]:
    """Return the words of each sentence that has at least two marks that could be paired."""
    firsts: cython.longlong[::1] = layout.sentence_firsts
    is_punctuation: cython.uchar[::1] = layout.is_punctuation.view("u1")
    texts, found, n_marks = layout.texts, [], 0
    for word in range(firsts.shape[0]):
        if is_punctuation[word] and texts[word] in PAIRED_MARKS:
            n_marks += 1
        if word + 1 == firsts.shape[0] or firsts[word + 1] != firsts[word]:
            if n_marks > 1:
                found.append(slice(int(firsts[word]), word + 1))
            n_marks = 0
    return found


def _are_sisters(heads: Any, labels: Any, first: int, second: int) -> bool:
    is_bare = first not in heads and second not in heads
    return is_bare and heads[first] == heads[second] and labels[first] == labels[second]
