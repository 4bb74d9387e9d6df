"""How often a pattern matches, by what it captures and by where it stands."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from math import floor
from typing import Any, NamedTuple

from ..errors import MultipointerError
from ..trees import Document
from .fields import FIELDS, NodeFields
from .pattern import Matches
from .report import Hit, document_columns

COUNTS = ("count", "words", "per_million")
"""The columns that follow the keys."""
NODE_KEYS = tuple(field for field in FIELDS if field != "positions")

_Group = tuple[Any, ...]


class Key(NamedTuple):
    column: str
    field: str
    capture: str | None = None
    """`None` for the matched node."""
    is_place: bool = False
    """Whether it divides the corpus, as the file, the document and its metadata do."""


def read_keys(texts: Iterable[str], names: Sequence[str], document: Document | None) -> list[Key]:
    """Read the keys, of which a text may hold several with commas between them.

    `names` are the pattern's captures, and `document` is the first of the input. Its metadata can
    be keys, and they come along with the key `document`.
    """
    metadata = list(_document_columns(document))[1:] if document else []
    asked = [
        key.strip() for text in texts for key in ([text] if text in metadata else text.split(","))
    ]
    asked += metadata if "document" in asked else []
    return list(dict.fromkeys(_read_key(key, names, metadata) for key in asked))


def _read_key(text: str, names: Sequence[str], metadata: Collection[str]) -> Key:
    name, _, field = text.replace(":", ".").partition(".")
    if name in names and (field := field or "text") in NODE_KEYS:
        return Key(f"{name}.{field}", field, name)
    if text in NODE_KEYS:
        return Key(text, text)
    if text in ("file", "document", *metadata):
        return Key(text, text, is_place=True)
    captures = f"its captures are {', '.join(names)}" if names else "capture a node as in NP=x"
    kept = ", ".join(metadata) or "a column that `parse --keep-field` has kept"
    raise MultipointerError(
        f"cannot group by {text!r}: use file, document, {kept}, one of {', '.join(NODE_KEYS)} for "
        f"the matched node, or one of those after a capture's name, as in x.lemma ({captures})"
    )


def count_matches(hits: Iterable[Hit], keys: Sequence[Key]) -> list[dict[str, Any]]:
    """Return a row for each group, the most frequent first.

    `hits` includes the sentences without matches. A rate is over the words of the group's own part
    of the corpus, and if all keys are places, a place without matches has a row too.
    """
    counts: Counter[_Group] = Counter()
    n_words: Counter[_Group] = Counter()
    places = [number for number, key in enumerate(keys) if key.is_place]
    for hit in hits:
        where = _places(hit) if places else {}
        place = tuple(where.get(keys[number].field) for number in places)
        n_words[place] += sum(not word.is_empty for word in hit.sentence.words)
        if hit.matches:
            counts.update(_groups(hit.matches, keys, where))
    if len(places) == len(keys):
        counts.update(dict.fromkeys(n_words, 0))
    rows = []
    for group in sorted(counts, key=lambda g: (-counts[g], [(v is not None, v) for v in g])):
        size = n_words[tuple(group[number] for number in places)]
        rate = round(1e6 * counts[group] / size, 2) if size else 0.0
        shown = (value.id if isinstance(value, Document) else value for value in group)
        values = (*shown, counts[group], size, rate)
        rows.append(dict(zip((*(key.column for key in keys), *COUNTS), values, strict=True)))
    return rows


def _places(hit: Hit) -> dict[str, Any]:
    """Return the values of the places' keys. Namesakes with other metadata are other documents."""
    return {**_document_columns(hit.document), "file": hit.source, "document": hit.document}


def _document_columns(document: Document) -> dict[str, str]:
    return document_columns(document, ("file", *NODE_KEYS, *COUNTS))


def _groups(matches: Matches, keys: Sequence[Key], where: dict[str, Any]) -> Iterator[_Group]:
    fields = NodeFields(matches.index)

    def value(key: Key, node: int | None) -> Any:
        if key.is_place:
            return where.get(key.field)
        found = fields.get(key.field, node)
        # Hardly two confidences are equal, so they are grouped in tenths.
        return min(floor(10 * found), 9) / 10 if key.field == "confidence" and found else found

    for node, captures in matches:
        yield tuple([value(k, captures.get(k.capture) if k.capture else node) for k in keys])
