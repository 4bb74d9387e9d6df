"""How often a pattern matches, by what it captures and by file."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

from ..errors import MultipointerError
from ..trees import Sentence
from .report import Hit, Texts, node_function, node_label, node_positions

FILE = "file"
COUNTS = ("count", "words", "per_million")
"""The columns that follow the keys."""


def _lemmas(sentence: Sentence, node: int) -> str | None:
    words = (sentence.words[position] for position in node_positions(sentence, node))
    lemmas = [word.lemma for word in words if not word.is_empty]
    return " ".join(lemma or "_" for lemma in lemmas) if any(lemmas) else None


_FIELDS: dict[str, Callable[[Sentence, Texts, int], str | None]] = {
    "text": lambda sentence, texts, node: texts.of(node),
    "lower": lambda sentence, texts, node: texts.of(node).lower(),
    "lemma": lambda sentence, texts, node: _lemmas(sentence, node),
    "label": lambda sentence, texts, node: node_label(sentence, node),
    "function": lambda sentence, texts, node: node_function(sentence, node),
}


class Key(NamedTuple):
    capture: str | None
    """`None` for the matched node."""
    field: str

    def __str__(self) -> str:
        return f"{self.capture}.{self.field}" if self.capture else self.field


def read_keys(texts: Iterable[str], names: Sequence[str]) -> list[Key]:
    """`names` are the pattern's captures. A text may hold several keys, with commas."""
    keys = (_read_key(key.strip(), names) for text in texts for key in text.split(","))
    return list(dict.fromkeys(keys))


def _read_key(text: str, names: Sequence[str]) -> Key:
    name, _, field = text.replace(":", ".").partition(".")
    if name in names and (field or "text") in _FIELDS:
        return Key(name, field or "text")
    if text == FILE or text in _FIELDS:
        return Key(None, text)
    captures = f"its captures are {', '.join(names)}" if names else "capture a node as in NP=x"
    raise MultipointerError(
        f"cannot group by {text!r}: use {FILE}, one of {', '.join(_FIELDS)} for the matched node, "
        f"or one of those after a capture's name, as in x.lemma ({captures})"
    )


def count_matches(hits: Iterable[Hit], keys: Sequence[Key]) -> list[dict[str, Any]]:
    """A row for each group, the most frequent first. `hits` includes those without matches."""
    counts: Counter[tuple[str | None, ...]] = Counter()
    n_words: Counter[str | None] = Counter()
    for hit in hits:
        n_words[hit.source] += sum(not word.is_empty for word in hit.sentence.words)
        if hit.matches:
            counts.update(_groups(hit, keys))
    by_file, total = Key(None, FILE), n_words.total()
    if list(keys) == [by_file]:
        counts.update({(source,): 0 for source in n_words})
    rows = []
    for group in sorted(counts, key=lambda group: (-counts[group], [v or "" for v in group])):
        size = n_words[group[keys.index(by_file)]] if by_file in keys else total
        rate = round(1e6 * counts[group] / size, 2) if size else 0.0
        values = (*group, counts[group], size, rate)
        rows.append(dict(zip((*map(str, keys), *COUNTS), values, strict=True)))
    return rows


def _groups(hit: Hit, keys: Sequence[Key]) -> Iterable[tuple[str | None, ...]]:
    texts = Texts(hit.sentence)
    values: dict[tuple[str, int | None], str | None] = {}

    def value(field: str, node: int | None) -> str | None:
        if field == FILE:
            return hit.source
        if node is not None and (field, node) not in values:
            values[field, node] = _FIELDS[field](hit.sentence, texts, node)
        return values.get((field, node))

    for node, captures in hit.matches:
        yield tuple([value(field, captures.get(name) if name else node) for name, field in keys])
