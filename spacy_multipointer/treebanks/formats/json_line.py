# cython: boundscheck=True
"""A sentence as a line of `jsonl`. It is what `json.dumps` writes, but made column by column."""

import json
from collections.abc import Iterable, Sequence
from functools import cache
from itertools import accumulate
from json.encoder import encode_basestring
from typing import Any

import cython

from ...trees import NO_HEAD, DependencyTree, Node, NodeTable, SecondaryEdge, SentenceTable, Word
from ...trees.nodes import find_extents, find_yields

VERSION = 1

# Valid in JSON, but many programs end a line there.
_LINE_BREAKS = {character: f"\\u{ord(character):04x}" for character in "\x85\u2028\u2029"}
_MAX_CACHED = 10_000


@cython.final
@cython.cclass
class _Members:
    """The text of one field, for each value that it has had. A default is left out."""

    name: str
    opening: str
    known: dict[Any, str]
    cached: dict[Any, str]

    def __init__(self, name: str, known: dict[Any, str], opening: str = ", ") -> None:
        self.name, self.opening, self.known, self.cached = name, opening, known, dict(known)

    @cython.cfunc
    def text(self, value: Any) -> str:
        if (text := self.cached.get(value)) is None:
            if len(self.cached) > _MAX_CACHED:
                self.cached = dict(self.known)
            text = self.cached[value] = self.opening + _member(self.name, value)[2:]
        return text


_WORDS = [_Members(name, {default: ""}) for name, default in Word._field_defaults.items()]
_NODES = [_Members(name, {default: ""}) for name, default in Node._field_defaults.items()]
_PARENTS = _Members("parent", {}, "{")
_HEADS = _Members("head", {NO_HEAD: '{"head": null'}, "{")
_ARCS = [_Members("label", {}), _Members("confidence", {})]


def format_line(sentence: SentenceTable) -> str:
    parts = [f'{{"version": {VERSION}']
    if sentence.id is not None:
        parts.append(_member("id", sentence.id))
    if sentence.document is not None:
        parts.append(_member("document", sentence.document.id))
        if sentence.document.metadata:
            parts.append(_member("metadata", dict(sentence.document.metadata)))
    texts = [encode_basestring(text) for text in sentence.words[0]]
    columns = [['{"text": '] * len(texts), texts, *_members(_WORDS, sentence.words[1:])]
    parts += [_member("text", sentence.text), ', "words": [', _objects(columns, 0, len(texts)), "]"]
    if sentence.tree is not None:
        parts += [', "tree": ', tree := _format_tree(sentence.tree, sentence.secondary_edges)]
        if sentence.next_best:
            trees = [tree, *(_format_tree(other, ()) for other in sentence.next_best)]
            parts += [', "alternatives": [', ", ".join(trees), "]"]
    if sentence.dependencies is not None:
        parts.append(_format_dependencies(sentence.dependencies))
    if sentence.comments:
        parts.append(_member("comments", sentence.comments))
    if sentence.extra_rows:
        parts.append(_member("extra_rows", [row._asdict() for row in sentence.extra_rows]))
    line = "".join([*parts, "}\n"])
    for character, escape in _LINE_BREAKS.items():
        line = line.replace(character, escape)
    return line


def _format_tree(tree: NodeTable, edges: Sequence[SecondaryEdge]) -> str:
    root: cython.Py_ssize_t = tree.n_words
    parents = [None if parent < 0 else parent - root for parent in tree.parents]
    ends = [""] * root + _format_yields(tree)
    secondary: dict[int, list[dict[str, Any]]] = {}
    for child, parent, function in edges:
        secondary.setdefault(child, []).append({"parent": parent - root, "function": function})
    for child, own in secondary.items():
        ends[child] += _member("secondary", own)
    columns = [*tree[2:5], tree.coindices, tree.morphs, tree.confidences]
    members = [_texts(_PARENTS, parents), *_members(_NODES, columns), ends]
    leaves, phrases = _objects(members, 0, root), _objects(members, root, len(ends))
    return f'{{"leaves": [{leaves}], "phrases": [{phrases}]}}'


def _format_yields(tree: NodeTable) -> list[str]:
    """Return each phrase's `words`. Without a gap, they are a slice of a cached text."""
    root: cython.Py_ssize_t = tree.n_words
    numbers: str
    offsets: list[int]
    (numbers, offsets), yields = _numbers(tree.n_words.bit_length()), None
    firsts, lasts, sizes = find_extents(tree.parents, root)
    found = []
    for node in range(root, len(sizes)):
        first: cython.Py_ssize_t = firsts[node]
        end: cython.Py_ssize_t = lasts[node] + 1
        if end - first == sizes[node]:
            found.append(f', "words": [{numbers[offsets[first] : offsets[end] - 2]}]')
        else:
            yields = yields or find_yields(tree.parents, root)
            found.append(f', "words": {yields[node]}')
    return found


@cache
def _numbers(n_bits: int) -> tuple[str, list[int]]:
    """Return the numbers of so many bits as one text, and where each starts."""
    parts = [f"{number}, " for number in range(1 << n_bits)]
    return "".join(parts), list(accumulate(map(len, parts), initial=0))


def _format_dependencies(arcs: DependencyTree) -> str:
    columns = [_texts(_HEADS, arcs.heads), *_members(_ARCS, [arcs.labels, arcs.confidences])]
    return f', "dependencies": [{_objects(columns, 0, len(arcs.heads))}]'


def _members(fields: Sequence[_Members], columns: Iterable[Any]) -> list[list[str]]:
    """Return the JSON members of the columns that have any value but their default."""
    field: _Members
    found = []
    for field, column in zip(fields, columns, strict=True):
        if column and (field.text(column[0]) or column.count(column[0]) < len(column)):
            found.append(_texts(field, column))
    return found


@cython.cfunc
def _texts(field: _Members, column: Any) -> list[str]:
    return [field.text(value) for value in column]


@cython.cfunc
def _objects(columns: list[list[str]], start: cython.Py_ssize_t, end: cython.Py_ssize_t) -> str:
    """Return an object for each of these rows, whose first column has the opening brace."""
    parts: list[str] = []
    column: list[str]
    for row in range(start, end):
        for column in columns:
            if member := column[row]:
                parts.append(member)
        parts.append("}, " if row + 1 < end else "}")
    return "".join(parts)


def _member(name: str, value: Any) -> str:
    text = encode_basestring(value) if type(value) is str else json.dumps(value, ensure_ascii=False)
    return f', "{name}": {text}'
