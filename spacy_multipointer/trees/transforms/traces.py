"""Traces as crossing branches, after Evang and Kallmeyer (2011)."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import accumulate
from typing import NamedTuple

from .. import Node, Sentence, Tree, Word
from ..alternatives import for_each_alternative
from .empties import drop_empty

_MOVEMENT = re.compile(r"\*(?:T|ICH|EXP|RNR)\*")
# `=1` marks a parallel in gapping, not an antecedent.
_INDEX = re.compile(r"-([0-9]+)")
_PARENTHETICAL = "PRN"


class _Trace(NamedTuple):
    word: int
    coindex: str
    indexed_node: int
    """The node that carries the index: the word in the Penn Treebank, its parent in CRAFT."""


@for_each_alternative
def resolve_traces(sentence: Sentence) -> Sentence:
    """Return the sentence with its traces turned into crossing branches, and no empty elements.

    The antecedent of an indexed `*T*`, `*ICH*`, `*EXP*` or `*RNR*` replaces the phrase of its
    nearest trace, and takes that phrase's function if it has none. The index may be on the trace
    or, as in CRAFT, on its parent. `*`, `*PRO*` and gapping indices move nothing, and punctuation
    does not move.

    A parenthetical that holds its own quotation's trace (`Rain, she said, fell`) is first lifted
    into the quotation's place. Any other trace inside its antecedent moves nothing.
    """
    tree = sentence.tree
    if tree is None:
        return sentence
    nodes = list(tree.nodes)
    replaced = []
    for antecedent, trace in _movements(sentence.words, tree):
        holder = tree.nodes[trace].parent
        if _make_way(nodes, antecedent, holder):
            nodes[antecedent] = nodes[antecedent]._replace(parent=holder, is_head=False)
            if holder != tree.root and len(tree.children[holder]) == 1:
                replaced.append(holder)
    # A holder can be an antecedent in its turn, so holders go only when everything has moved.
    for holder in replaced:
        _splice_out(nodes, holder)
    if tuple(nodes) != tree.nodes:
        sentence = replace(sentence, tree=Tree.build(nodes, tree.n_words, tree.secondary_edges))
    return drop_empty(sentence)


def _movements(words: Sequence[Word], tree: Tree) -> Iterator[tuple[int, int]]:
    """For each index, the antecedent and the trace that lie nearest to each other."""
    traces: dict[str, list[_Trace]] = {}
    for trace in _traces(words, tree):
        traces.setdefault(trace.coindex, []).append(trace)
    if not traces:
        return
    bearers = {trace.indexed_node for group in traces.values() for trace in group}
    antecedents: dict[str, list[int]] = {}
    for number, node in enumerate(tree.nodes):
        if node.coindex and number not in bearers and number != tree.root:
            for index in _INDEX.findall(node.coindex):
                antecedents.setdefault(index, []).append(number)
    offsets = list(accumulate((not word.is_empty for word in words), initial=0))

    def remoteness(pair: tuple[int, int]) -> tuple[bool, bool, int]:
        antecedent, trace = pair
        first, last = tree.yields[antecedent][0], tree.yields[antecedent][-1]
        distance = max(offsets[first] - offsets[trace], offsets[trace] - offsets[last + 1])
        return offsets[first] == offsets[last + 1], first <= trace <= last, distance

    for index, group in traces.items():
        if pairs := [(node, trace.word) for node in antecedents.get(index, ()) for trace in group]:
            yield min(pairs, key=remoteness)


def _traces(words: Sequence[Word], tree: Tree) -> Iterator[_Trace]:
    for number, word in enumerate(words):
        if word.is_empty and _MOVEMENT.match(word.text):
            parent = tree.nodes[number].parent
            if own := _INDEX.search(word.text + (tree.nodes[number].coindex or "")):
                yield _Trace(number, own[1], number)
            elif len(tree.children[parent]) == 1 and (
                shared := _INDEX.search(tree.nodes[parent].coindex or "")
            ):
                yield _Trace(number, shared[1], parent)


def _make_way(nodes: list[Node], antecedent: int, holder: int) -> bool:
    """Return whether the antecedent can move under the holder, which it must not dominate.

    In `Prices, he said, will rise`, the clause holds a parenthetical with its own trace. The
    parenthetical is then lifted into the clause's place, and becomes the main clause.
    """
    parenthetical = None
    node = holder
    while node not in (antecedent, -1):
        if nodes[node].label == _PARENTHETICAL:
            parenthetical = node
        node = nodes[node].parent
    if node == -1:
        return True
    if parenthetical is None or parenthetical == holder:
        return False
    clause = nodes[antecedent]
    nodes[parenthetical] = nodes[parenthetical]._replace(
        parent=clause.parent, is_head=clause.is_head
    )
    return True


def _splice_out(nodes: list[Node], phrase: int) -> None:
    """The children take the phrase's place, and its function unless they have their own."""
    old = nodes[phrase]
    for number, node in enumerate(nodes):
        if node.parent == phrase:
            function = node.function or old.function
            nodes[number] = node._replace(parent=old.parent, function=function, is_head=old.is_head)
