"""Continuous trees as labelled spans, which a chart parser scores, and back."""

from collections.abc import Sequence
from itertools import zip_longest
from typing import NamedTuple

from .. import ROOT_LABEL, Node, Tree
from .augmented import join_chain, split_chain
from .raising import raise_gaps, raised_parents


class LabelledSpan(NamedTuple):
    """All phrases over the same words. Each single word has a span too."""

    start: int
    end: int
    chain: str
    """The phrases, outermost first, such as `S+VP`. Empty for a bare word."""
    functions: str = ""
    """The role of each of them, and then that of a single word."""
    confidence: float | None = None


class RaisedSpan(NamedTuple):
    start: int
    end: int
    chain: str
    is_displaced: bool
    """Whether it was raised out of the phrase that it belongs to."""


def to_raised_spans(tree: Tree) -> list[RaisedSpan]:
    """The spans of the tree without its gaps, in the order of `to_spans`."""
    if not tree.is_discontinuous:
        return [RaisedSpan(*span[:3], False) for span in to_spans(tree)]
    # Raising keeps each node's head word, and only the highest node of a head word can move.
    pairs = enumerate(zip(tree.nodes, raised_parents(tree), strict=True))
    displaced = {tree.head_words[number] for number, (node, new) in pairs if node.parent != new}
    raised = raise_gaps(tree)
    extents = {
        (words[0], words[-1] + 1)
        for node, words in enumerate(raised.yields)
        if raised.head_words[node] in displaced
        and raised.head_words[node] != raised.head_words[raised.nodes[node].parent]
    }
    return [RaisedSpan(*span[:3], span[:2] in extents) for span in to_spans(raised)]


def to_spans(tree: Tree) -> list[LabelledSpan]:
    """The spans in the tree's canonical arrangement: parents first, then from left to right."""
    spans, start, pending = [], 0, list(tree.children[tree.root][::-1])
    while pending:
        path = [pending.pop()]
        while len(children := tree.children[path[-1]]) == 1:
            path.append(children[0])
        chain = join_chain(tree.nodes[node].label for node in path if node > tree.root)
        functions = join_chain(tree.nodes[node].function for node in path)
        spans.append(LabelledSpan(start, start + len(tree.yields[path[0]]), chain, functions))
        pending += children[::-1]
        start += not children
    return spans


def from_spans(spans: Sequence[LabelledSpan], words: Sequence[int]) -> Tree:
    """The tree of spans in the order of `to_spans`. `words` names the word at each place."""
    root = len(words)
    nodes = [Node(root)] * root + [Node(-1, ROOT_LABEL)]
    path = [(root, root)]
    for start, end, chain, functions, confidence in spans:
        while path[-1][0] <= start:
            path.pop()
        parent = path[-1][1]
        labels, roles = split_chain(chain) if chain else (), split_chain(functions)
        for label, role in zip_longest(labels, roles[: len(labels)]):
            nodes.append(Node(parent, label, role or None, confidence=confidence))
            parent = len(nodes) - 1
        if end - start > 1:
            path.append((end, parent))
        else:
            role = roles[len(labels)] if len(roles) > len(labels) else None
            nodes[words[start]] = Node(parent, "", role or None)
    return Tree.build(nodes, root)


def find_parents(ends: Sequence[int]) -> list[int]:
    """For spans in that order, given their ends, the index of each one's parent, or -1."""
    parents, path, start = [], [-1], 0
    for span, end in enumerate(ends):
        while len(path) > 1 and ends[path[-1]] <= start:
            path.pop()
        parents.append(path[-1])
        if end - start > 1:
            path.append(span)
        else:
            start = end
    return parents
