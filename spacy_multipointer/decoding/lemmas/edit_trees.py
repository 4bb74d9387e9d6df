# cython: boundscheck=True
"""Edit trees (Chrupała, 2008): how a word becomes its lemma, as a label that other words share.

A label is the JSON of `[casing, tree]`. The casing is applied first, so that `Dogs` and `dogs` have
one label; spaCy's own trees, which are private, would need one for each capital letter. A tree is
either `[old, new]`, which replaces exactly that text, or `[n, left, m, right]`, which gives the
first `n` characters to the tree `left` and the last `m` to `right`, and keeps what is between.
"""

import json
from collections.abc import Callable
from difflib import SequenceMatcher
from functools import lru_cache
from typing import Any

import cython

EditTree = list[Any]
Edit = tuple[Callable[[str], str], EditTree]


def _with_capital(word: str) -> str:
    """Capitalize the first letter. A lambda could not be pickled with the tagger."""
    return word[:1].upper() + word[1:]


# Of the casings that leave equally little to edit, the first is taken.
_CASINGS: dict[str, Callable[[str], str]] = {
    "lower": str.lower,
    "capital": _with_capital,
    "title": str.capitalize,
    "upper": str.upper,
    "keep": str,
}
# A longer text is replaced whole, since the search for what it shares takes quadratic time.
_MAX_LENGTH = 100


@lru_cache(maxsize=2**18)
def find_edit(word: str, lemma: str) -> str:
    """Return the label that turns the word into the lemma."""
    best: tuple[int, str, EditTree] | None = None
    for casing, recase in _CASINGS.items():
        tree = _build(recase(word), lemma)
        cost = _n_edited(tree)
        if best is None or cost < best[0]:
            best = cost, casing, tree
        if not cost:
            break
    assert best is not None
    return json.dumps(best[1:], ensure_ascii=False, separators=(",", ":"))


def parse_edit(label: str) -> Edit:
    """Return the casing function and the tree that a label stands for."""
    casing, tree = json.loads(label)
    return _CASINGS[casing], tree


def apply_edit(edit: Edit, word: str) -> str | None:
    """Return the lemma, or `None` if the word lacks what the tree replaces or nothing is left."""
    return _apply(edit[1], edit[0](word)) or None


def _build(old: str, new: str) -> EditTree:
    if old and old == new:
        return [0, ["", ""], 0, ["", ""]]
    if not old or not new or max(len(old), len(new)) > _MAX_LENGTH:
        return [old, new]
    start, new_start, size = SequenceMatcher(None, old, new, autojunk=False).find_longest_match()
    if not size:
        return [old, new]
    left = _build(old[:start], new[:new_start])
    right = _build(old[start + size :], new[new_start + size :])
    return [start, left, len(old) - start - size, right]


def _n_edited(tree: EditTree) -> int:
    return sum(map(len, tree)) if len(tree) == 2 else _n_edited(tree[1]) + _n_edited(tree[3])


@cython.cfunc
def _apply(tree: list[Any], text: str) -> str | None:
    if len(tree) == 2:
        return tree[1] if text == tree[0] else None
    start: cython.Py_ssize_t
    n_last: cython.Py_ssize_t
    start, left, n_last, right = tree
    end = len(text) - n_last
    if end <= start:
        return None
    before, after = _apply(left, text[:start]), _apply(right, text[end:])
    return None if before is None or after is None else before + text[start:end] + after
