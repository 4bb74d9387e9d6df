"""Keeping paired brackets and quotation marks together, since a network attaches each alone."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from ..trees import Sentence, Word
from ..trees.transforms.augmented import AugmentedTree, decode, encode_table
from ..trees.transforms.paired_marks import PAIRED_MARKS, find_pairs
from ..trees.transforms.punctuation import attach_punctuation
from .arrays import Flags
from .layout import Layout

__all__ = ["join_pairs"]


def join_pairs(arcs: AugmentedTree, layout: Layout, spaces: Flags) -> AugmentedTree:
    """Return a batch's arcs with both marks of each pair in one phrase, where that makes no gap.

    `spaces` says for each word whether a space follows it. Only punctuation moves.
    """
    columns: Any = arcs
    for own, words in _sentences_with_cut_pairs(arcs, layout, spaces):
        if columns is arcs:
            columns = [column and list(column) for column in columns]
        old = AugmentedTree(*(column and column[own] for column in columns))
        tree = attach_punctuation(Sentence(words, decode(old))).tree
        assert tree is not None
        for column, values in zip(columns, encode_table(tree.table(), None), strict=True):
            if column is not None:
                column[own] = values
    return AugmentedTree(*columns)


def _sentences_with_cut_pairs(
    arcs: AugmentedTree, layout: Layout, spaces: Flags
) -> Iterator[tuple[slice, tuple[Word, ...]]]:
    """Yield the place and words of each sentence in which a pair's marks may be in two phrases.

    The test reads only the arcs, which spares most sentences the building of their tree.
    """
    texts, firsts = layout.texts, layout.sentence_firsts
    marks = [n for n in np.flatnonzero(layout.is_punctuation).tolist() if texts[n] in PAIRED_MARKS]
    if len(marks) < 2:
        return
    for start, n_marks in Counter(firsts[marks].tolist()).items():
        if n_marks < 2:
            continue
        own = slice(start, int(firsts.searchsorted(start, side="right")))
        spelled = zip(texts[own], spaces[own].tolist(), strict=True)
        words = tuple(Word(text, space_after=space) for text, space in spelled)
        heads, labels = arcs.heads[own], arcs.labels[own]
        if not all(_are_sisters(heads, labels, *pair) for pair in find_pairs(words)):
            yield own, words


def _are_sisters(heads: Sequence[int], labels: Sequence[str], first: int, second: int) -> bool:
    is_bare = first not in heads and second not in heads
    return is_bare and heads[first] == heads[second] and labels[first] == labels[second]
