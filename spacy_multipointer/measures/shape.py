# cython: boundscheck=True
"""The shape of a sentence's trees, in any language. Punctuation is left out of all counts."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import accumulate, pairwise

import cython

from ..trees import DependencyTree, Tree, Word
from ..trees.transforms.punctuation import is_punctuation

# Later Penn treebanks have these tags for hyphens and for marks such as `***`.
_PUNCTUATION_TAGS = ("HYPH", "NFP")
# These are from the Chinese Treebank, TüBa-D/Z, AnCora and Alpino.
_OTHER_CLAUSES = ("IP", "R-SIMPX", "sentence", "smain", "ssub", "sv1")


def find_content(words: Sequence[Word]) -> list[bool]:
    """Return for each word whether it is more than punctuation, alike in all formats."""
    return [_is_content(word.text, word.tag or word.pos) for word in words]


@lru_cache(maxsize=1 << 14)
def _is_content(text: str, tag: str | None) -> bool:
    return tag not in _PUNCTUATION_TAGS and not is_punctuation(Word(text, tag))


def count_embedding(tree: Tree, is_content: Sequence[bool]) -> tuple[int, int, float, int]:
    """Return a continuous tree's depth, the sums of its Yngve and Frazier scores, and its phrases.

    A word's Yngve score is the number of right sisters of it and of the phrases above it. Its
    Frazier score is 1 for each phrase that it starts, or 1.5 for a clause, so each phrase adds to
    the score of exactly one word.
    """
    nodes, children, root = tree.nodes, tree.children, tree.root
    heights: list[int] = [0] * len(nodes)
    sizes: list[int] = [*is_content, *heights[root:]]
    yngve = n_phrases = n_clauses = 0
    size: cython.Py_ssize_t
    height: cython.Py_ssize_t
    n_later: cython.Py_ssize_t
    child: cython.Py_ssize_t
    for phrase in range(len(nodes) - 1, root - 1, -1):
        size = height = n_later = 0
        for child in reversed(children[phrase]):
            if own := sizes[child]:
                size += own
                yngve += own * n_later
                n_later += 1
                if heights[child] > height:
                    height = heights[child]
        sizes[phrase], heights[phrase] = size, height + 1
        if size and phrase > root:
            n_phrases += 1
            n_clauses += _is_clause(nodes[phrase].label)
    return heights[root] - 1, yngve, n_phrases + n_clauses / 2, n_phrases


@lru_cache(maxsize=1024)
def _is_clause(label: str) -> bool:
    """Return whether it is a label such as S, SBAR or SMAIN, but not AnCora's `sn` or `sp`."""
    return label.startswith("S") or label in _OTHER_CLAUSES


def count_gapped(tree: Tree, is_content: Sequence[bool]) -> tuple[int, int, int]:
    """Return the numbers of phrases with a gap, of their gaps, and of the words in those."""
    ranks = list(accumulate(is_content))
    n_phrases = n_gaps = n_words = 0
    for phrase in filter(tree.has_gap, tree.phrases):
        own = [ranks[word] for word in tree.yields[phrase] if is_content[word]]
        if gaps := [right - left - 1 for left, right in pairwise(own) if right > left + 1]:
            n_phrases, n_gaps, n_words = n_phrases + 1, n_gaps + len(gaps), n_words + sum(gaps)
    return n_phrases, n_gaps, n_words


def count_arcs(tree: DependencyTree, is_content: Sequence[bool]) -> tuple[int, int, int]:
    """Return the number of arcs between words, their summed length, and how many cross another."""
    heads, ranks = tree.heads, list(accumulate(is_content))
    # For each word by its rank, the farthest word to either side that an arc links it with.
    lefts = list(range(len(heads) + 1))
    rights = lefts.copy()
    n_arcs = total = 0
    long_arcs = []
    left: cython.Py_ssize_t
    right: cython.Py_ssize_t
    for word, head in enumerate(heads):
        while head >= 0 and not is_content[head]:
            head = heads[head]
        if head < 0 or not is_content[word]:
            continue
        left, right = (ranks[word], ranks[head]) if word < head else (ranks[head], ranks[word])
        n_arcs += 1
        total += right - left
        if right > left + 1:
            long_arcs.append((left, right))
            if left < lefts[right]:
                lefts[right] = left
            if right > rights[left]:
                rights[left] = right
    n_crossing = 0
    between: cython.Py_ssize_t
    for left, right in long_arcs:
        for between in range(left + 1, right):
            if lefts[between] < left or rights[between] > right:
                n_crossing += 1
                break
    return n_arcs, total, n_crossing
