"""The operators. For `A op B`, a relation leads from the As to the Bs, and back.

Each step takes a whole set of nodes, so that it takes linear time in a deep or a flat tree too.
Order is always that of the words in the sentence: a node precedes another if all its words do.
"""

import re
from collections.abc import Callable, Collection, Iterable, Sequence
from itertools import chain
from typing import NamedTuple

from .tree_index import TreeIndex

Step = Callable[[TreeIndex, Collection[int]], Iterable[int]]
"""The nodes that any of the given nodes leads to, perhaps more than once."""
_Pick = Callable[[TreeIndex, int], Sequence[int]]


class Relation(NamedTuple):
    forward: Step
    backward: Step

    @property
    def converse(self) -> "Relation":
        return Relation(self.backward, self.forward)

    def repeated(self, links: Callable[[TreeIndex], set[int]] | None = None) -> "Relation":
        """Once or more, over any nodes or only over `links`."""
        return Relation(_repeated(self.forward, links), _repeated(self.backward, links))


def _repeated(step: Step, links: Callable[[TreeIndex], set[int]] | None) -> Step:
    def repeated(index: TreeIndex, nodes: Collection[int]) -> Iterable[int]:
        reached: set[int] = set()
        while new := set(step(index, nodes)) - reached:
            reached |= new
            nodes = new if links is None else new & links(index)
        return reached

    return repeated


def _children(index: TreeIndex, nodes: Collection[int]) -> Iterable[int]:
    return chain.from_iterable(map(index.children.__getitem__, nodes))


def _parents(index: TreeIndex, nodes: Collection[int]) -> set[int]:
    return set(map(index.parents.__getitem__, nodes)) - {-1}


def _to_child(pick: _Pick) -> Relation:
    """From a choice among a node's children."""

    def chosen(index: TreeIndex, parent: int) -> Sequence[int]:
        if (pick, parent) not in index.cache:
            index.cache[pick, parent] = pick(index, parent)
        return index.cache[pick, parent]

    def down(index: TreeIndex, nodes: Collection[int]) -> Iterable[int]:
        return [child for node in nodes for child in chosen(index, node)]

    def up(index: TreeIndex, nodes: Collection[int]) -> Iterable[int]:
        parents = index.parents
        return [parents[n] for n in nodes if parents[n] >= 0 and n in chosen(index, parents[n])]

    return Relation(down, up)


def _nth_child(n: int) -> _Pick:
    """From 1 by their first words, or from -1 by their last words."""

    def pick(index: TreeIndex, node: int) -> Sequence[int]:
        if n > 0:
            return index.children[node][n - 1 : n]
        return sorted(index.children[node], key=index.lasts.__getitem__)[n : n + 1 or None]

    return pick


def _only_child(index: TreeIndex, node: int) -> Sequence[int]:
    children = index.children[node]
    return children if len(children) == 1 else ()


def _head_child(index: TreeIndex, node: int) -> Sequence[int]:
    if index.n_words <= node < index.first_leaf:
        return (index.head_children[node],)
    return index.children[node]


def _to_leaf(n: int | None) -> Relation:
    """To all leaves below a node, or to the nth, counted from 1 or from -1."""

    def chosen(index: TreeIndex, node: int) -> Sequence[int]:
        words = index.tree.yields[node] if node < index.first_leaf else ()
        return words if n is None else words[n - 1 : n] if n > 0 else words[n : n + 1 or None]

    def down(index: TreeIndex, nodes: Collection[int]) -> Iterable[int]:
        return {index.first_leaf + word for node in nodes for word in chosen(index, node)}

    def up(index: TreeIndex, nodes: Collection[int]) -> Iterable[int]:
        words = {node - index.first_leaf for node in nodes if node >= index.first_leaf}
        return [n for n in _BELOW.backward(index, nodes) if not words.isdisjoint(chosen(index, n))]

    return Relation(down, up)


def _next(index: TreeIndex, nodes: Collection[int]) -> Iterable[int]:
    return [
        n for last in {index.lasts[node] for node in nodes} for n in index.starting_at[last + 1]
    ]


def _previous(index: TreeIndex, nodes: Collection[int]) -> Iterable[int]:
    return [n for first in {index.firsts[n] for n in nodes} for n in index.ending_at[first - 1]]


def _later(index: TreeIndex, nodes: Collection[int]) -> Iterable[int]:
    last = min(map(index.lasts.__getitem__, nodes), default=index.n_words)
    return chain.from_iterable(index.starting_at[last + 1 :])


def _earlier(index: TreeIndex, nodes: Collection[int]) -> Iterable[int]:
    first = max(map(index.firsts.__getitem__, nodes), default=0)
    return chain.from_iterable(index.ending_at[:first])


def _among_sisters(choose: Callable[[TreeIndex, list[int], Sequence[int]], Iterable[int]]) -> Step:
    """`choose` gets the given nodes that share a parent, and all that parent's children."""

    def step(index: TreeIndex, nodes: Collection[int]) -> Iterable[int]:
        families: dict[int, list[int]] = {}
        for node in nodes:
            families.setdefault(index.parents[node], []).append(node)
        families.pop(-1, None)
        for parent, given in families.items():
            index.spend(len(index.children[parent]))
            yield from choose(index, given, index.children[parent])

    return step


@_among_sisters
def _sisters(index: TreeIndex, given: list[int], children: Sequence[int]) -> Iterable[int]:
    return children if len(set(given)) > 1 else [n for n in children if n != given[0]]


@_among_sisters
def _later_sisters(index: TreeIndex, given: list[int], children: Sequence[int]) -> Iterable[int]:
    last = min(map(index.lasts.__getitem__, given))
    return [child for child in children if index.firsts[child] > last]


@_among_sisters
def _earlier_sisters(index: TreeIndex, given: list[int], children: Sequence[int]) -> Iterable[int]:
    first = max(map(index.firsts.__getitem__, given))
    return [child for child in children if index.lasts[child] < first]


def _next_sisters(index: TreeIndex, nodes: Collection[int]) -> Iterable[int]:
    places = {(index.parents[node], index.lasts[node] + 1) for node in nodes}
    return [n for n in _next(index, nodes) if (index.parents[n], index.firsts[n]) in places]


def _previous_sisters(index: TreeIndex, nodes: Collection[int]) -> Iterable[int]:
    places = {(index.parents[node], index.firsts[node] - 1) for node in nodes}
    return [n for n in _previous(index, nodes) if (index.parents[n], index.lasts[n]) in places]


def _nodes_in_gaps(index: TreeIndex, phrase: int) -> set[int]:
    """Those between the phrase's first and last word that are not below it."""
    if (_nodes_in_gaps, phrase) not in index.cache:
        lasts, last = index.lasts, index.lasts[phrase]
        between = index.starting_at[index.firsts[phrase] + 1 : last]
        inside = {node for node in chain.from_iterable(between) if lasts[node] < last}
        below = set(_BELOW.forward(index, (phrase,)))
        index.spend(3 * (len(inside) + len(below)))
        index.cache[_nodes_in_gaps, phrase] = inside - below
    return index.cache[_nodes_in_gaps, phrase]


def _in_gap(index: TreeIndex, nodes: Collection[int]) -> Iterable[int]:
    return chain.from_iterable(_nodes_in_gaps(index, n) for n in filter(index.has_gap, nodes))


def _around(index: TreeIndex, nodes: Collection[int]) -> Iterable[int]:
    index.spend(len(index.tree.phrases))
    gapped, inner = filter(index.has_gap, index.tree.phrases), set(nodes)
    return [phrase for phrase in gapped if not inner.isdisjoint(_nodes_in_gaps(index, phrase))]


def _dependents(index: TreeIndex, nodes: Collection[int]) -> Iterable[int]:
    return _both_nodes(index, [n for word in _words(index, nodes) for n in index.dependents[word]])


def _governors(index: TreeIndex, nodes: Collection[int]) -> Iterable[int]:
    governors = (index.governors[word] for word in _words(index, nodes))
    return _both_nodes(index, [governor for governor in governors if governor >= 0])


def _words(index: TreeIndex, nodes: Collection[int]) -> list[int]:
    return [word for word in map(index.tree_node, nodes) if word < index.n_words]


def _both_nodes(index: TreeIndex, words: Iterable[int]) -> list[int]:
    return [node for word in words for node in (word, index.first_leaf + word)]


ANYWHERE = Relation(*[lambda index, nodes: index.nodes if nodes else ()] * 2)
_CHILD = Relation(_children, _parents)
_BELOW = _CHILD.repeated()
_PAIRS = {
    ("<", ">"): _CHILD,
    ("<<", ">>"): _BELOW,
    ("<<<", ">>>"): _to_leaf(None),
    (".", ","): Relation(_next, _previous),
    ("..", ",,"): Relation(_later, _earlier),
    ("$", "$"): Relation(_sisters, _sisters),
    ("$.", "$,"): Relation(_next_sisters, _previous_sisters),
    ("$..", "$,,"): Relation(_later_sisters, _earlier_sisters),
    ("<^", ">^"): Relation(_in_gap, _around),
    ("~>", "<~"): Relation(_dependents, _governors),
    ("==", "=="): Relation(*[lambda index, nodes: nodes] * 2),
}
for _marks, _pick in {
    ",": _nth_child(1),
    "-'`": _nth_child(-1),
    ":": _only_child,
    "#": _head_child,
}.items():
    for _mark in _marks:
        _PAIRS[f"<{_mark}", f">{_mark}"] = _to_child(_pick)
        _PAIRS[f"<<{_mark}", f">>{_mark}"] = _to_child(_pick).repeated()
_RELATIONS = {operator: relation for (operator, _), relation in _PAIRS.items()}
_RELATIONS |= {operator: relation.converse for (_, operator), relation in _PAIRS.items()}
_RELATIONS["<="] = Relation(
    lambda index, nodes: chain(nodes, _children(index, nodes)),
    lambda index, nodes: chain(nodes, _parents(index, nodes)),
)

_SYNONYMS = {"$+": "$.", "$-": "$,", "$++": "$..", "$--": "$,,", "<<1": "<<,"}
_NUMBERED = re.compile(r"(<|>|<<<|>>>)(-?[1-9][0-9]{0,5})")
HEAD_OPERATORS = ("<#", ">#", "<<#", ">>#")
GAP_OPERATORS = ("<^", ">^")
DEPENDENCY_OPERATORS = ("~>", "<~")


def nth_child(n: int) -> Relation:
    return _to_child(_nth_child(n))


def find_relation(operator: str) -> Relation | None:
    if numbered := _NUMBERED.fullmatch(operator):
        arrow, n = numbered[1], int(numbered[2])
        relation = nth_child(n) if len(arrow) == 1 else _to_leaf(n)
        return relation if arrow[0] == "<" else relation.converse
    operator = operator.replace("%", "$")
    return _RELATIONS.get(_SYNONYMS.get(operator, operator))
