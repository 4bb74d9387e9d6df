# cython: boundscheck=True
"""A sentence as layers of plain data, and back. `docs/extensions.md` describes each layer."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import accumulate, pairwise
from typing import Any, cast

from ...trees import (
    NO_HEAD,
    ROOT_LABEL,
    DependencyTree,
    ExtraRow,
    NodeTable,
    SecondaryEdge,
    Sentence,
    SentenceTable,
    Tree,
    TreeError,
    Word,
    find_cycle,
)
from ...trees.transforms.augmented import AugmentedTree, decode_table, encode
from ...trees.transforms.retokenize import retokenize, retokenize_order, without_space

Record = Mapping[str, Any]

ROOT_RELATION = "root"
# It refers to phrases by number, so it holds only while the layers of the tree do.
TREE_NOTES = "tree_notes"
TREE_CONFIDENCE = "tree_confidence"
# A list with the `constituents`, the confidence and perhaps the `unaries` of each further tree.
NEXT_BEST = "next_best"
# What a record says about its constituents, and what therefore goes when they are replaced.
ABOUT_TREE = (TREE_NOTES, TREE_CONFIDENCE, NEXT_BEST)

_CONSTITUENT_COLUMNS = ("heads", "labels", "functions", "head_functions", "confidences")
_UNARY_COLUMNS = {
    "labels": "unaries",
    "functions": "unary_functions",
    "confidences": "unary_confidences",
}
_WORD_COLUMNS = ("pos", "morph", "enhanced", "misc")
# Each layer's columns that it must have, and those that it may have.
_CHECKED_COLUMNS = {
    "dependencies": (("heads", "labels"), ("confidences", "root_labels")),
    "constituents": (_CONSTITUENT_COLUMNS[:2], _CONSTITUENT_COLUMNS[2:]),
    "unaries": (("labels",), ("functions", "confidences")),
    "order": (("positions",), ("moved",)),
}


def check_layers(record: Record, names: Iterable[str] = _CHECKED_COLUMNS) -> None:
    """Raise an error for damage, of which decoding would make some other tree."""
    n_words = len(record["lengths"])
    for name in names:
        if name not in record or name not in _CHECKED_COLUMNS:
            continue
        layer, (required, optional) = record[name], _CHECKED_COLUMNS[name]
        for column in required + optional:
            values = layer.get(column, ())
            if len(values) != n_words and (column in required or column in layer):
                raise TreeError(f"the {name} have {len(values)} {column} for {n_words} words")
        for label in layer["labels"] if "labels" in required else ():
            if type(label) is not str:
                raise TreeError(f"a label of the {name} is no string")
        if "heads" in required:
            for head in layer["heads"]:
                if not NO_HEAD <= head < n_words:
                    raise TreeError(f"a head of the {name} is outside the sentence")
            if cycle := find_cycle(layer["heads"]):
                raise TreeError(f"word {min(cycle) + 1} is its own ancestor in the {name}")
        if name == "order" and sorted(layer["positions"]) != list(range(n_words)):
            raise TreeError("the positions are no order of the words")


def to_layers(sentence: Sentence) -> dict[str, Any]:
    """Everything but the words' texts, spacing, tags and lemmas, which tokens hold."""
    layers: dict[str, Any] = {"source": _source_layer(sentence)}
    if sentence.dependencies is not None:
        layers["dependencies"] = _dependency_layer(sentence.dependencies)
    if (tree := sentence.tree) is not None:
        layers |= _encode_tree(tree)
        layers[TREE_NOTES] = _tree_notes(tree)
        layers[NEXT_BEST] = [_encode_tree(other) for other in tree.next_best]
    return {name: layer for name, layer in layers.items() if layer or name == TREE_CONFIDENCE}


def _encode_tree(tree: Tree) -> dict[str, Any]:
    root = tree.nodes[tree.root]
    if root.confidence is None:
        return tree_layers(encode(tree))
    # Phrases without confidences would be given some, if the root had one.
    nodes = list(tree.nodes)
    nodes[tree.root] = root._replace(confidence=None)
    arcs = encode(Tree(tuple(nodes), tree.n_words))
    return tree_layers(arcs) | {TREE_CONFIDENCE: root.confidence}


def next_best_records(record: Record) -> list[Record]:
    """Return a record for each tree after the parse, in which that tree takes the parse's place."""
    shared = {name: layer for name, layer in record.items() if name not in ABOUT_TREE}
    return [
        shared | dict(other, constituents=other["constituents"])
        for other in record.get(NEXT_BEST, ())
    ]


def tree_layers(arcs: AugmentedTree) -> dict[str, Any]:
    """The layers `constituents` and `unaries`, if they have known columns."""
    layers = {
        "constituents": _lists({name: getattr(arcs, name) for name in _CONSTITUENT_COLUMNS}),
        "unaries": _lists({name: getattr(arcs, field) for name, field in _UNARY_COLUMNS.items()}),
    }
    return {name: layer for name, layer in layers.items() if layer}


def tree_arcs(record: Record) -> AugmentedTree:
    """Undo `tree_layers`."""
    layer, unaries = record["constituents"], record.get("unaries", {})
    columns = {name: layer[name] for name in _CONSTITUENT_COLUMNS if name in layer}
    columns |= {field: unaries[name] for name, field in _UNARY_COLUMNS.items() if name in unaries}
    return AugmentedTree(**columns)


def from_record(record: Record, texts: Sequence[str]) -> SentenceTable:
    """The sentence over these words, which may be merged or split since it was stored."""
    if is_retokenized(record, texts):
        return retokenize(stored_sentence(record, texts), texts).table()
    return _decode(record, texts)


def tree_from_record(record: Record, texts: Sequence[str]) -> NodeTable:
    """The same for the constituents alone."""
    if is_retokenized(record, texts):
        return cast(NodeTable, from_record(record, texts).tree)
    return _decode_tree(record, len(texts))


def repair_layers(record: Record, texts: Sequence[str]) -> dict[str, Any]:
    """The record's layers, carried over to words that were merged or split."""
    stored = stored_sentence(record, texts)
    if stored.tree is not None and NEXT_BEST in record:
        others = [stored_sentence(other, texts).tree for other in next_best_records(record)]
        stored = replace(stored, tree=replace(stored.tree, next_best=tuple(filter(None, others))))
    layers = to_layers(retokenize(stored, texts))
    if "order" in record:
        positions = retokenize_order(stored, texts, record["order"]["positions"])
        layers["order"] = {"positions": positions}
    return layers


def is_retokenized(record: Record, texts: Sequence[str]) -> bool:
    return list(record["lengths"]) != word_lengths(texts)


def word_lengths(texts: Sequence[str]) -> list[int]:
    """Without the white space that a merged token can hold."""
    joined = "".join(texts)
    plain = texts if len(without_space(joined)) == len(joined) else map(without_space, texts)
    return [len(text) for text in plain]


def stored_sentence(record: Record, texts: Sequence[str]) -> Sentence:
    """Return the sentence over the words that it was stored with, which `texts` spell."""
    characters = without_space("".join(texts))
    edges = pairwise(accumulate(record["lengths"], initial=0))
    return _decode(record, [characters[a:b] for a, b in edges]).sentence()


def _decode(record: Record, texts: Sequence[str]) -> SentenceTable:
    source, n_words = record.get("source", {}), len(texts)
    defaults = Word._field_defaults.items()
    words = [texts, *[source.get(field, (default,) * n_words) for field, default in defaults]]
    arcs = _decode_dependencies(record["dependencies"]) if "dependencies" in record else None
    if set(map(len, words)) != {n_words}:
        raise TreeError(f"there are {n_words} words, and a column of another length")
    edges = record.get(TREE_NOTES, {}).get("secondary_edges", ())
    return SentenceTable(
        words,
        _decode_tree(record, n_words) if "constituents" in record else None,
        tuple(map(SecondaryEdge._make, edges)),
        arcs,
        source.get("id"),
        tuple(source.get("comments", ())),
        tuple(ExtraRow(place, tuple(columns)) for place, columns in source.get("extra_rows", ())),
    )


def _source_layer(sentence: Sentence) -> dict[str, Any]:
    layer: dict[str, Any] = {} if sentence.id is None else {"id": sentence.id}
    if sentence.comments:
        layer["comments"] = list(sentence.comments)
    if sentence.extra_rows:
        layer["extra_rows"] = [[place, list(columns)] for place, columns in sentence.extra_rows]
    for field in _WORD_COLUMNS:
        values = [getattr(word, field) for word in sentence.words]
        if any(values):
            layer[field] = values
    return layer


def _dependency_layer(arcs: DependencyTree) -> dict[str, Any]:
    layer = _lists({"heads": arcs.heads, "labels": arcs.labels, "confidences": arcs.confidences})
    pairs = zip(arcs.heads, arcs.labels, strict=True)
    root_labels = [label if head == NO_HEAD else "" for head, label in pairs]
    if not {"", ROOT_RELATION}.issuperset(root_labels):
        layer["root_labels"] = root_labels
    return layer


def _decode_dependencies(layer: Record) -> DependencyTree:
    heads, confidences = tuple(layer["heads"]), layer.get("confidences")
    root_labels = layer.get("root_labels") or [ROOT_RELATION] * len(heads)
    rows = zip(heads, layer["labels"], root_labels, strict=True)
    labels = tuple([at_root if head == NO_HEAD else label for head, label, at_root in rows])
    return DependencyTree(heads, labels, None if confidences is None else tuple(confidences))


def _tree_notes(tree: Tree) -> dict[str, Any]:
    root = tree.nodes[tree.root]
    notes = {
        "secondary_edges": [list(edge) for edge in tree.secondary_edges],
        "morphs": [[number, node.morph] for number, node in enumerate(tree.nodes) if node.morph],
        "root": [root.label, root.function] if root[1:3] != (ROOT_LABEL, None) else [],
    }
    return {name: value for name, value in notes.items() if value}


def _decode_tree(record: Record, n_words: int) -> NodeTable:
    tree = decode_table(tree_arcs(record))
    if TREE_CONFIDENCE in record:
        tree.confidences[n_words] = float(record[TREE_CONFIDENCE])
    if not (notes := record.get(TREE_NOTES)):
        return tree
    morphs: list[str | None] = [None] * len(tree.parents)
    for number, morph in notes.get("morphs", ()):
        morphs[number] = morph
    if "root" in notes:
        tree.labels[n_words], tree.functions[n_words] = notes["root"]
    return tree._replace(morphs=morphs)


def _lists(columns: Mapping[str, Sequence[Any] | None]) -> dict[str, Any]:
    return {name: list(values) for name, values in columns.items() if values is not None}
