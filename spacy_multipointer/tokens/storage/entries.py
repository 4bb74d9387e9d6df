"""Finding the entries that hold a layer, and saying why there are none."""

from spacy.tokens import Doc, Span, Token

from ...errors import MultipointerError
from .index import Entry, find_entry, get_index
from .keys import EXTENSION, find_records

_WHAT_AND_WHO = {
    "constituents": ("constituents", "`multipointer`, `multitask_parser` or a continuous parser"),
    "dependencies": ("dependencies", "`multipointer` or `multitask_parser`"),
    "order": ("canonical order", "`reorderer`"),
    None: ("trees", "`multipointer`"),
}
_HOW_TO_KEEP = (
    "If it was parsed before, note that spaCy drops the trees unless it is given "
    "`DocBin(store_user_data=True)`, `Span.as_doc(copy_user_data=True)` or "
    f'`Doc.to_json(underscore=["{EXTENSION}"])`.'
)


def doc_entries(doc: Doc, layer: str | None) -> list[Entry]:
    """An entry for each sentence. Each has the layer, if one is named."""
    index = get_index(doc)
    if (row := index.first_loose_row()) is not None:
        raise _no_record(doc[row], layer)
    return [_require(entry, layer) for entry in index.entries]


def token_entry(token: Token, layer: str | None, *, check_all: bool = False) -> Entry | None:
    """The entry of the token's sentence; `None` for white space."""
    if token.text.isspace():
        return None
    if (entry := find_entry(token, check_all=check_all)) is None:
        raise _no_record(token, layer)
    return _require(entry, layer)


def span_entry(span: Span, layer: str) -> Entry | None:
    """The entry about just the span's words; `None` if it has no words."""
    words = [token for token in span if not token.text.isspace()]
    entry = token_entry(words[0], layer, check_all=True) if words else None
    if entry is None or (entry.rows[0], entry.rows[-1]) == (words[0].i, words[-1].i):
        return entry
    # A look-up by token does not see the heads, which may have joined or divided sentences.
    entry = get_index(span.doc).entry_at(words[0].i) or entry
    if (entry.rows[0], entry.rows[-1]) != (words[0].i, words[-1].i):
        raise MultipointerError(
            f"tokens {span.start} to {span.end} are not a sentence as it was parsed, which has "
            f"tokens {entry.rows[0]} to {entry.rows[-1] + 1}. Use `token._.constituent` for part "
            "of a sentence and `doc._.trees` for several. If the sentence boundaries were changed, "
            "set them before the parser runs."
        )
    return _require(entry, layer)


def overlapping_entries(doclike: Doc | Span, layer: str | None) -> list[Entry]:
    """The entries of the sentences that have a word in the Doc or the Span."""
    if isinstance(doclike, Doc):
        return doc_entries(doclike, layer)
    entries, row = [], doclike.start
    while row < doclike.end:
        if entry := token_entry(doclike.doc[row], layer, check_all=True):
            entries.append(entry)
            row = entry.rows[-1]
        row += 1
    return entries


def _require(entry: Entry, layer: str | None) -> Entry:
    if layer is None or layer in entry.record:
        return entry
    what, who = _WHAT_AND_WHO[layer]
    raise MultipointerError(
        f"the sentence at token {entry.rows[0]} ({' '.join(entry.texts[:5])[:40]!r}) has no "
        f"{what}: run {who} on it, with a model that was trained for that"
    )


def _no_record(token: Token, layer: str | None) -> MultipointerError:
    what, who = _WHAT_AND_WHO[layer]
    if not find_records(token.doc):
        return MultipointerError(
            f"this Doc has no {what}: add {who} to the pipeline with `nlp.add_pipe`. {_HOW_TO_KEEP}"
        )
    return MultipointerError(
        f"no stored tree fits the words from token {token.i} on "
        f"({token.doc[token.i : token.i + 5].text[:40]!r}). A tree is lost when part of a "
        "sentence is copied and when the text changes; "
        f"or these words were never parsed. Run {who} on this Doc again."
    )
