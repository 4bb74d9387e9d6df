# cython: boundscheck=True
"""A sentence as a line of `jsonl`. It is what `json.dumps` writes, but made from columns."""

import json
from collections.abc import Sequence
from functools import lru_cache
from json.encoder import encode_basestring  # type: ignore[attr-defined]
from typing import Any

import cython

from ...trees import NO_HEAD, DependencyTree, NodeTable, SecondaryEdge, SentenceTable, Word
from ...trees.nodes import find_yields

VERSION = 1

# Valid in JSON, but many programs end a line there.
_LINE_BREAKS = {character: f"\\u{ord(character):04x}" for character in "\x85\u2028\u2029"}
# A field's name, its value for each object, and the value at which it is left out.
_Field = tuple[str, Sequence[Any] | None, Any]


def format_line(sentence: SentenceTable) -> str:
    parts = [f'{{"version": {VERSION}']
    if sentence.id is not None:
        parts.append(_member("id", sentence.id))
    parts += [', "text": ', encode_basestring(sentence.text), ', "words": [']
    starts = ['{"text": ' + encode_basestring(text) for text in sentence.words[0]]
    defaults = Word._field_defaults
    fields = list(zip(defaults, sentence.words[1:], defaults.values(), strict=True))
    _add_objects(parts, starts, fields, 0, len(starts))
    if sentence.tree is not None:
        _add_tree(parts, sentence.tree, sentence.secondary_edges)
    if sentence.dependencies is not None:
        _add_dependencies(parts, sentence.dependencies)
    if sentence.comments:
        parts.append(_member("comments", sentence.comments))
    if sentence.extra_rows:
        parts.append(_member("extra_rows", [row._asdict() for row in sentence.extra_rows]))
    parts.append("}\n")
    line = "".join(parts)
    for character, escape in _LINE_BREAKS.items():
        line = line.replace(character, escape)
    return line


def _add_tree(parts: list[str], tree: NodeTable, edges: Sequence[SecondaryEdge]) -> None:
    root: cython.Py_ssize_t = tree.n_words
    starts = [_start("parent", parent - root) for parent in tree.parents]
    starts[root] = _start("parent", None)
    numbers, ends = list(map(str, range(root))), [""] * len(starts)
    yields = find_yields(tree.parents, root)
    for phrase in range(root, len(starts)):
        ends[phrase] = f', "words": [{", ".join([numbers[word] for word in yields[phrase]])}]'
    secondary: dict[int, list[dict[str, Any]]] = {}
    for child, parent, function in edges:
        secondary.setdefault(child, []).append({"parent": parent - root, "function": function})
    for child, own in secondary.items():
        ends[child] += _member("secondary", own)
    fields: list[_Field] = [
        ("label", tree.labels, ""),
        ("function", tree.functions, None),
        ("is_head", tree.is_head, False),
        ("coindex", tree.coindices, None),
        ("morph", tree.morphs, None),
        ("confidence", tree.confidences, None),
    ]
    parts.append(', "tree": {"leaves": [')
    _add_objects(parts, starts, fields, 0, root, ends)
    parts.append(', "phrases": [')
    _add_objects(parts, starts, fields, root, len(starts), ends)
    parts.append("}")


def _add_dependencies(parts: list[str], arcs: DependencyTree) -> None:
    starts = [_start("head", None if head == NO_HEAD else head) for head in arcs.heads]
    fields: list[_Field] = [("label", arcs.labels, None), ("confidence", arcs.confidences, None)]
    parts.append(', "dependencies": [')
    _add_objects(parts, starts, fields, 0, len(starts))


def _add_objects(
    parts: list[str],
    starts: list[str],
    fields: Sequence[_Field],
    first: cython.Py_ssize_t,
    last: cython.Py_ssize_t,
    ends: list[str] | None = None,
) -> None:
    """The objects from `first` to `last`, and the bracket that closes their list."""
    used = [
        (name, column, default)
        for name, column, default in fields
        if column and column[first:last].count(default) < last - first
    ]
    for row in range(first, last):
        parts.append(starts[row])
        for name, column, default in used:
            if (value := column[row]) is not default and value != default:
                parts.append(_cached_member(name, value))
        if ends is not None:
            parts.append(ends[row])
        parts.append("}, " if row + 1 < last else "}")
    parts.append("]")


def _member(name: str, value: Any) -> str:
    text = encode_basestring(value) if type(value) is str else json.dumps(value, ensure_ascii=False)
    return f', "{name}": {text}'


_cached_member = lru_cache(maxsize=16_384, typed=True)(_member)


@lru_cache(maxsize=1024)
def _start(name: str, number: int | None) -> str:
    return "{" + _member(name, number)[2:]
