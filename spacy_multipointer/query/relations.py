"""The operators. For `A op B`, each gives the nodes that can be B, for one A.

Order is always that of the words in the sentence: a node precedes another if all its words do.
"""

import re
from collections.abc import Callable, Iterable, Sequence
from itertools import chain

from .index import Index

Relation = Callable[[Index, int], Iterable[int]]
_Pick = Callable[[Index, int], Sequence[int]]


def _children(index: Index, node: int) -> Sequence[int]:
    return index.children[node]


def _parent(index: Index, node: int) -> Sequence[int]:
    parent = index.parents[node]
    return (parent,) if parent >= 0 else ()


def _nth_child(n: int) -> _Pick:
    """From 1 by their first words, or from -1 by their last words."""

    def pick(index: Index, node: int) -> Sequence[int]:
        if n > 0:
            return index.children[node][n - 1 : n]
        return sorted(index.children[node], key=index.lasts.__getitem__)[n : n + 1 or None]

    return pick


def _only_child(index: Index, node: int) -> Sequence[int]:
    children = index.children[node]
    return children if len(children) == 1 else ()


def _head_child(index: Index, node: int) -> Sequence[int]:
    if index.n_words <= node < index.first_leaf:
        return (index.tree.head_child(node),)
    return index.children[node]


def _upward(pick: _Pick) -> _Pick:
    """The converse of a choice among children."""
    return lambda index, node: [up for up in _parent(index, node) if node in pick(index, up)]


def _repeated(step: _Pick) -> Relation:
    def relation(index: Index, node: int) -> Iterable[int]:
        reached = list(step(index, node))
        for other in reached:
            reached += step(index, other)
        return reached

    return relation


def _next(index: Index, node: int) -> Iterable[int]:
    return index.starting_at[index.lasts[node] + 1]


def _previous(index: Index, node: int) -> Iterable[int]:
    return index.ending_at[index.firsts[node] - 1]


def _later(index: Index, node: int) -> Iterable[int]:
    return chain.from_iterable(index.starting_at[index.lasts[node] + 1 :])


def _earlier(index: Index, node: int) -> Iterable[int]:
    return chain.from_iterable(index.ending_at[: index.firsts[node]])


def _sisters(index: Index, node: int) -> Iterable[int]:
    parent = index.parents[node]
    return [other for other in index.children[parent] if other != node] if parent >= 0 else ()


def _sisters_at(holds: Callable[[int], bool], *, to_the_right: bool) -> Relation:
    """The sisters on one side, by the distance between the nearest words of the two."""

    def sisters(index: Index, node: int) -> Iterable[int]:
        firsts, lasts = index.firsts, index.lasts
        if to_the_right:
            return [n for n in _sisters(index, node) if holds(firsts[n] - lasts[node])]
        return [n for n in _sisters(index, node) if holds(firsts[node] - lasts[n])]

    return sisters


def _is_in_gap(index: Index, inner: int, outer: int) -> bool:
    own, around = (index.tree.yields[index.tree_node(node)] for node in (inner, outer))
    return around[0] < own[0] and own[-1] < around[-1] and set(own).isdisjoint(around)


def _in_gap(index: Index, node: int) -> Iterable[int]:
    if not index.tree.has_gap(index.tree_node(node)):
        return ()
    return [other for other in index.nodes if _is_in_gap(index, other, node)]


def _around(index: Index, node: int) -> Iterable[int]:
    gapped = filter(index.tree.has_gap, index.tree.phrases)
    return [phrase for phrase in gapped if _is_in_gap(index, node, phrase)]


def _dependents(index: Index, node: int) -> Iterable[int]:
    word = index.tree_node(node)
    return _both_nodes(index, index.dependents[word] if word < index.n_words else ())


def _governor(index: Index, node: int) -> Iterable[int]:
    word = index.tree_node(node)
    has_governor = word < index.n_words and index.governors[word] >= 0
    return _both_nodes(index, [index.governors[word]] if has_governor else ())


def _both_nodes(index: Index, words: Iterable[int]) -> list[int]:
    return [node for word in words for node in (word, index.first_leaf + word)]


_RELATIONS: dict[str, Relation] = {
    "<": _children,
    ">": _parent,
    "<<": _repeated(_children),
    ">>": _repeated(_parent),
    ".": _next,
    ",": _previous,
    "..": _later,
    ",,": _earlier,
    "$": _sisters,
    "$.": _sisters_at(lambda distance: distance == 1, to_the_right=True),
    "$,": _sisters_at(lambda distance: distance == 1, to_the_right=False),
    "$..": _sisters_at(lambda distance: distance > 0, to_the_right=True),
    "$,,": _sisters_at(lambda distance: distance > 0, to_the_right=False),
    "<^": _in_gap,
    ">^": _around,
    "~>": _dependents,
    "<~": _governor,
    "==": lambda index, node: (node,),
}
for _marks, _pick in {
    ",": _nth_child(1),
    "-'`": _nth_child(-1),
    ":": _only_child,
    "#": _head_child,
}.items():
    for _mark in _marks:
        _RELATIONS[f"<{_mark}"] = _pick
        _RELATIONS[f">{_mark}"] = _upward(_pick)
        _RELATIONS[f"<<{_mark}"] = _repeated(_pick)
        _RELATIONS[f">>{_mark}"] = _repeated(_upward(_pick))

_SYNONYMS = {"$+": "$.", "$-": "$,", "$++": "$..", "$--": "$,,", "<<1": "<<,"}
_NUMBERED = re.compile(r"([<>])(-?[1-9][0-9]{0,5})")
HEAD_OPERATORS = ("<#", ">#", "<<#", ">>#")


def find_relation(operator: str) -> Relation | None:
    if numbered := _NUMBERED.fullmatch(operator):
        pick = _nth_child(int(numbered[2]))
        return pick if numbered[1] == "<" else _upward(pick)
    operator = operator.replace("%", "$")
    return _RELATIONS.get(_SYNONYMS.get(operator, operator))
