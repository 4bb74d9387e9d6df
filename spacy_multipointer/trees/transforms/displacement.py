# cython: boundscheck=True
"""A quick test for the trees that `make_continuous` leaves as they are, which most trees are."""

from operator import sub

from .. import Sentence
from ..nodes import find_extents
from .punctuation import is_punctuation

_WH_PHRASES = frozenset(("WHNP", "WHADVP", "WHADJP", "WHPP"))
_WH_PARENTS = _WH_PHRASES | {"SBAR", "SBARQ"}


def may_be_displaced(sentence: Sentence) -> bool:
    """Return whether the tree has a gap, or a sign of a phrase that `penn_style` would move."""
    tree, words = sentence.tree, sentence.words
    if tree is None or not words:
        return False
    nodes, n_words = tree.nodes, tree.n_words
    firsts, lasts, sizes = find_extents([node.parent for node in nodes], n_words)
    # A node without a gap spans one position less than its size, and one with a gap spans more.
    if sum(map(sub, lasts, firsts)) + len(nodes) > sum(sizes):
        return True
    for node in nodes[n_words + 1 :]:
        label, above = node.label, nodes[node.parent].label
        if label == "SINV" or (label in _WH_PHRASES and above not in _WH_PARENTS):
            return True
        if above == "NP" and label in ("S", "SBAR") and any(w.text.lower() == "it" for w in words):
            return True
    if any("TPC" in node.function for node in nodes if node.function):
        return True
    return any(_ends_short(sentence, n) for n, word in enumerate(words) if word.tag == "CC")


def _ends_short(sentence: Sentence, conjunction: int) -> bool:
    """Return whether the conjunct before a word may lack its end, as in `may or may not go`."""
    assert sentence.tree is not None
    words, nodes, last = sentence.words, sentence.tree.nodes, conjunction - 1
    while last > 0 and is_punctuation(words[last]):
        last -= 1
    return words[last].tag in ("MD", "RB") or nodes[nodes[last].parent].label == "PP"
