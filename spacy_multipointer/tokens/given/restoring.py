"""Putting back the given annotation that a parse has no place for."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from spacy.tokens import Doc

from ...trees import NO_HEAD
from ..storage.index import get_index
from ..storage.keys import find_records, user_data
from ..storage.layers import ROOT_RELATION
from .reading import Given


def restore_root_labels(doc: Doc, given: Given) -> None:
    """Give each root the label that it was given, in place of `ROOT`."""
    relations = given.constraints.relations
    for entry in get_index(doc).entries if relations else ():
        layer = entry.record["dependencies"]
        root = layer["heads"].index(NO_HEAD)
        if (label := relations.get(entry.rows[root])) is None:
            continue
        if given.has_token_arcs:
            doc[entry.rows[root]].dep_ = label
        if label != ROOT_RELATION:
            labels = [label if word == root else "" for word in range(len(entry.rows))]
            layer = {**layer, "root_labels": labels}
            user_data(doc)[entry.key] = {**entry.record, "dependencies": layer}


@contextmanager
def keeping_stored_tags(docs: Sequence[Doc]) -> Iterator[None]:
    """Keep a treebank's parts of speech and features that no token can hold, such as `Nom.Sg`.

    They are in the records, where a value that the tagger gave the token would hide them.
    """
    unset = [
        (token, name)
        for doc in docs
        for entry in (get_index(doc).entries if find_records(doc) else ())
        for name, column in (("pos", 2), ("morph", 4))
        if name in entry.record.get("source", ())
        for row, value in zip(entry.rows, entry.table.words[column], strict=True)
        if value and not getattr(token := doc[row], name)
    ]
    yield
    for token, name in unset:
        if name == "pos":
            token.pos = 0
        else:
            token.set_morph(None)  # type: ignore[attr-defined]
