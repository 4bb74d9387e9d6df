"""JSON Lines: an object for each sentence, with all that it holds. See `docs/formats.md`."""

import json
import math
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any

from ...errors import InputError, MultipointerError
from ...trees import (
    NO_HEAD,
    DependencyTree,
    Document,
    ExtraRow,
    Node,
    SecondaryEdge,
    Sentence,
    Tree,
    Word,
)
from ...trees.alternatives import tree_identity
from .common import attempt
from .json_line import VERSION, format_line
from .limits import MAX_PARTS, check_size, too_long

_Object = dict[str, Any]
_REQUIRED = object()
_TYPE_NAMES = {str: "a string", int: "an integer", float: "a number", bool: "true or false"}
_TYPE_NAMES |= {list: "a list", dict: "an object"}
_WORD_TYPES = dict.fromkeys(Word._fields, str) | {"space_after": bool, "is_empty": bool}
_NODE_TYPES = {
    "label": str,
    "function": str,
    "is_head": bool,
    "coindex": str,
    "morph": str,
    "confidence": float,
}


def read(lines: Iterable[str]) -> Iterator[Sentence | InputError]:
    for number, line in enumerate(lines, start=1):
        if line.strip():
            yield attempt(_parse_line, line, number)


def _parse_line(line: str, number: int) -> Sentence:
    try:
        return check_size(_parse(json.loads(line)))
    except InputError as error:
        cause = error.cause
    except MultipointerError as error:
        cause = str(error)
    except (ValueError, OverflowError) as error:
        cause = f"the line is not valid JSON: {getattr(error, 'msg', error)}"
    except RecursionError:
        cause = "the JSON is nested deeper than any sentence is"
    raise InputError(cause, line=number)


def _get(data: object, key: str, kind: type, default: Any = _REQUIRED) -> Any:
    if not isinstance(data, dict):
        raise InputError(f'expected an object with "{key}"')
    value = data.get(key)
    if value is None and default is not _REQUIRED:
        return default
    if type(value) is not kind and not (kind is float and type(value) is int):
        raise InputError(f'"{key}" must be {_TYPE_NAMES[kind]}')
    if type(value) is float and not math.isfinite(value):
        raise InputError(f'"{key}" must be a finite number')
    return float(value) if kind is float else value  # type: ignore[arg-type]


def _get_strings(data: object, key: str) -> tuple[str, ...]:
    values = tuple(_get(data, key, list, ()))
    if not all(isinstance(value, str) for value in values):
        raise InputError(f'"{key}" must be a list of strings')
    return values


def _parse(data: object) -> Sentence:
    version = _get(data, "version", int, VERSION)
    if version > VERSION:
        raise InputError(f"this is version {version} of the format: upgrade spacy-multipointer")
    words = tuple(map(_parse_word, _get(data, "words", list)))
    tree, arcs = _get(data, "tree", dict, None), _get(data, "dependencies", list, None)
    return Sentence(
        words,
        None if tree is None else _with_alternatives(_parse_tree(tree), data),
        None if arcs is None else _parse_dependencies(arcs),
        _get(data, "id", str, None),
        _get_strings(data, "comments"),
        tuple(_parse_row(row, len(words)) for row in _get(data, "extra_rows", list, ())),
        _parse_document(data),
    )


def _parse_document(data: Any) -> Document | None:
    # Files from before these keys had a meaning may use them for something else.
    id, metadata = data.get("document"), data.get("metadata")
    if not id or not isinstance(id, str):
        return None
    pairs = metadata.items() if isinstance(metadata, dict) else ()
    return Document(id, tuple((name, as_string(value)) for name, value in pairs))


def as_string(value: object) -> str:
    """Return a JSON value as the cell of a table would hold it."""
    if value is None or isinstance(value, str):
        return value or ""
    return json.dumps(value, ensure_ascii=False)


def _parse_word(data: object) -> Word:
    defaults = Word._field_defaults
    word = Word(*(_get(data, k, t, defaults.get(k, _REQUIRED)) for k, t in _WORD_TYPES.items()))
    if not word.text:
        raise InputError('a word\'s "text" is empty')
    return word


def _parse_tree(data: _Object) -> Tree:
    leaves, phrases = _get(data, "leaves", list), _get(data, "phrases", list)
    if len(leaves) + len(phrases) > MAX_PARTS:
        raise too_long()

    if phrases and _get(phrases[0], "parent", int, None) not in (None, -1):
        raise InputError('the first phrase is the root, so its "parent" must be null')

    def parent(item: object) -> int:
        number = _get(item, "parent", int)
        if not 0 <= number < len(phrases):
            raise InputError(f"the parent {number} is no phrase of this sentence")
        return len(leaves) + number

    nodes, edges = [], []
    for number, item in enumerate([*leaves, *phrases]):
        fields = (_get(item, k, t, Node._field_defaults[k]) for k, t in _NODE_TYPES.items())
        nodes.append(Node(-1 if number == len(leaves) else parent(item), *fields))
        for edge in _get(item, "secondary", list, ()):
            edges.append(SecondaryEdge(number, parent(edge), _get(edge, "function", str, None)))
    return Tree.build(nodes, len(leaves), edges)


def _with_alternatives(tree: Tree, data: Any) -> Tree:
    """Add the next best trees. A corrected tree gets none, and loses its root's confidence."""
    listed = data.get("alternatives")
    # Files from before this key had a meaning may use it for something else.
    first = listed[0] if isinstance(listed, list) and listed else None
    if not isinstance(first, dict) or "leaves" not in first:
        return tree
    parse, *others = map(_parse_tree, listed)
    if tree_identity(parse.table()) != tree_identity(tree.table()):
        nodes = list(tree.nodes)
        nodes[tree.root] = nodes[tree.root]._replace(confidence=None)
        return replace(tree, nodes=tuple(nodes))
    if any(other.n_words != tree.n_words for other in others):
        raise InputError(f'each of the "alternatives" must have {tree.n_words} leaves')
    return replace(tree, next_best=tuple(others))


def _parse_dependencies(arcs: list[object]) -> DependencyTree:
    heads = tuple(_get(arc, "head", int, NO_HEAD) for arc in arcs)
    labels = tuple(_get(arc, "label", str) for arc in arcs)
    confidences = tuple(_get(arc, "confidence", float, None) for arc in arcs)
    return DependencyTree(heads, labels, None if None in confidences else confidences)


def _parse_row(data: object, n_words: int) -> ExtraRow:
    row = ExtraRow(_get(data, "position", int), _get_strings(data, "columns"))
    if len(row.columns) != 10 or not 0 <= row.position <= n_words:
        raise InputError("an extra row needs 10 columns and a position in the sentence")
    if not all(column and set(column).isdisjoint("\t\n\r") for column in row.columns):
        raise InputError("a column of an extra row is empty, or holds a tab or a line break")
    return row


def write(sentences: Iterable[Sentence]) -> Iterator[str]:
    return (format_line(sentence.table()) for sentence in sentences)
