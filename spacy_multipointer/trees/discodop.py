"""Sentences as disco-dop's trees, and back. disco-dop is imported only when it is needed."""

from collections.abc import Sequence
from importlib import import_module
from typing import Any

from ..errors import MultipointerError
from . import ROOT_LABEL, Node, Sentence, Tree, Word

_ROOT_LABELS = ("", "ROOT", "TOP", "VROOT")
_EMPTY_TAG = "-NONE-"
# disco-dop keeps a node's line of the export format in `source`, with this for a missing value.
_MISSING = "--"
_LEMMA, _MORPH, _FUNCTION = 1, 3, 4
# Its value for `type` on a head child. Its last release on PyPI has a flag `head` instead.
_HEAD = 1


def to_discodop(sentence: Sentence) -> tuple[Any, list[str]]:
    """Return a sentence's `discodop.tree.ParentedTree`, with positions as leaves, and its words."""
    try:
        tree_class = import_module("discodop.tree").ParentedTree
    except ImportError as error:
        raise MultipointerError(
            "this needs disco-dop, which pip cannot install: see docs/scoring.md"
        ) from error
    tree = sentence.tree
    if tree is None:
        raise MultipointerError("the sentence has no constituent tree to give to disco-dop")
    built = {}
    for number in (*range(tree.n_words), *reversed(tree.phrases), tree.root):
        node = tree.nodes[number]
        if number < tree.n_words:
            word = sentence.words[number]
            columns = [word.text, word.lemma, word.tag, word.morph]
            built[number] = new = tree_class(word.tag or _MISSING, [number])
        else:
            label = node.label or ROOT_LABEL
            columns = [None, None, label, node.morph]
            built[number] = new = tree_class(label, [built[n] for n in tree.children[number]])
        new.source = [value or _MISSING for value in (*columns, node.function, None)]
        if node.is_head:
            setattr(new, *(("type", _HEAD) if hasattr(new, "type") else ("head", True)))
    return built[tree.root], [word.text for word in sentence.words]


def from_discodop(tree: Any, words: Sequence[str | None]) -> Sentence:
    """Return the `Sentence` for one of disco-dop's trees and its list of words."""
    n_words = len(words)
    tokens: dict[int, Word] = {}
    has_root = tree.label in _ROOT_LABELS
    nodes = [Node(n_words)] * n_words + [Node(-1, tree.label if has_root else ROOT_LABEL)]
    pending = [(top, n_words) for top in (tree if has_root else [tree])]
    while pending:
        old, parent = pending.pop()
        if isinstance(old, int) or (len(old) > 1 and any(isinstance(c, int) for c in old)):
            raise MultipointerError("each leaf must be the only child of a node with its tag")
        is_head = bool(getattr(old, "head", False)) or getattr(old, "type", None) == _HEAD
        node = Node(parent, function=_column(old, _FUNCTION), is_head=is_head)
        if len(old) == 1 and isinstance(position := old[0], int):
            if position in tokens or not 0 <= position < n_words:
                raise MultipointerError(f"the leaf {position} occurs twice, or has no word")
            nodes[position] = node
            tokens[position] = Word(
                words[position] or "*",
                tag=None if old.label == _MISSING else old.label,
                lemma=_column(old, _LEMMA),
                morph=_column(old, _MORPH),
                is_empty=not words[position] or old.label == _EMPTY_TAG,
            )
        else:
            pending += [(child, len(nodes)) for child in old]
            nodes.append(node._replace(label=old.label, morph=_column(old, _MORPH)))
    if len(tokens) < n_words:
        raise MultipointerError(f"there are {n_words} words but {len(tokens)} leaves")
    return Sentence(tuple(tokens[n] for n in range(n_words)), Tree.build(nodes, n_words))


def _column(node: Any, index: int) -> str | None:
    source = getattr(node, "source", None)
    return source[index] if source and source[index] not in ("", _MISSING) else None
