"""The values of the extensions."""

from spacy.tokens import Doc, Span, Token

from ...trees import NO_HEAD, ROOT_LABEL
from ..corrections import current_arcs
from ..storage.entries import doc_entries, span_entry, token_entry
from .constituent import Constituent, phrases_of
from .dependency import Dependency


def constituents(doc: Doc) -> list[Constituent]:
    found = []
    for entry in doc_entries(doc, "constituents"):
        found += phrases_of(doc, entry)
    return found


def trees(doc: Doc) -> list[Constituent]:
    return [Constituent(doc, entry, len(entry.rows)) for entry in doc_entries(doc, "constituents")]


def dependencies(doc: Doc) -> list[Dependency]:
    found = []
    for entry in doc_entries(doc, "dependencies"):
        arcs, corrected = current_arcs(doc, entry)
        assert arcs is not None
        tokens = [doc[row] for row in entry.rows]
        for word, head in enumerate(arcs.heads):
            confidence = (
                arcs.confidences[word] if arcs.confidences and word not in corrected else None
            )
            if head == NO_HEAD:
                found.append(Dependency(tokens[word], None, ROOT_LABEL, confidence))
            else:
                found.append(Dependency(tokens[word], tokens[head], arcs.labels[word], confidence))
    return found


def tree(span: Span) -> Constituent | None:
    entry = span_entry(span, "constituents")
    return None if entry is None else Constituent(span.doc, entry, len(entry.rows))


def alternatives(span: Span) -> list[Constituent]:
    entry = span_entry(span, "constituents")
    entries = [] if entry is None else [entry, *entry.next_best]
    return [Constituent(span.doc, each, len(each.rows)) for each in entries]


def constituent(token: Token) -> Constituent | None:
    entry = token_entry(token, "constituents")
    if entry is None:
        return None
    return Constituent(token.doc, entry, entry.tree.nodes.parents[entry.word(token)])


def function(token: Token) -> str | None:
    entry = token_entry(token, "constituents")
    return None if entry is None else entry.tree.nodes.functions[entry.word(token)]


def canonical_position(token: Token) -> int | None:
    entry = token_entry(token, "order")
    return None if entry is None else entry.positions[entry.word(token)]
