"""Matches as text, as JSON Lines and as CSV."""

import csv
import json
import re
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple, TextIO

from ..trees import ROOT_LABEL, Sentence, stretches
from .pattern import Match

_COLUMNS = ("source", "sentence", "id", "label", "function", "text", "context")
# What a spreadsheet would run, or turn into something else: a formula, a date, `007`, `1e5`.
_UNSAFE_CELL = re.compile(
    r"\s*[-=+@＝＋－＠]|[\t\r\n]|(?:true|false)\Z|(?![1-9][0-9]{0,10}\Z|0\Z)\W*\d[\W\de]*\Z",
    re.IGNORECASE,
)


class Hit(NamedTuple):
    """A sentence, where it stands, and the matches in it."""

    source: str
    number: int
    """Counted from 1 in its source."""
    sentence: Sentence
    matches: Sequence[Match]


def node_text(sentence: Sentence, node: int) -> str:
    """The node's words, with ` ... ` for each gap."""
    runs = [sentence.words[start:end] for start, end in stretches(_positions(sentence, node))]
    spaced = ("".join(word.text + " " * word.space_after for word in run) for run in runs)
    return " ... ".join(text.removesuffix(" ") for text in spaced)


def mark_words(sentence: Sentence, node: int) -> list[str]:
    """The sentence's text in pieces, of which those at odd places are the node's."""
    words, pieces, done = sentence.words, [], 0
    parts = [part for word in words for part in (word.text, " " * word.space_after)][:-1]
    for start, end in stretches(_positions(sentence, node)):
        pieces += ["".join(parts[done : 2 * start]), "".join(parts[2 * start : 2 * end - 1])]
        done = 2 * end - 1
    return [*pieces, "".join(parts[done:])]


def write_json_lines(hits: Iterable[Hit], out: TextIO) -> None:
    for hit in hits:
        for match in hit.matches:
            out.write(json.dumps(_record(hit, match), ensure_ascii=False) + "\n")


def write_csv(hits: Iterable[Hit], names: Sequence[str], out: TextIO) -> None:
    """A row for each match, with a column for each of the captures' `names`."""
    writer = csv.writer(out)
    writer.writerow([*_COLUMNS, *(f"capture_{name}" for name in names)])
    for hit in hits:
        for match in hit.matches:
            record = _record(hit, match)
            cells = [record[column] for column in _COLUMNS]
            cells += [record["captures"].get(name, {}).get("text") for name in names]
            writer.writerow(map(_as_text, cells))


def _as_text(value: object) -> str:
    cell = "" if value is None else str(value)
    return f"'{cell}" if _UNSAFE_CELL.match(cell) else cell


def _record(hit: Hit, match: Match) -> dict[str, Any]:
    sentence = hit.sentence
    pieces = mark_words(sentence, match.node)
    return {
        "source": hit.source,
        "sentence": hit.number,
        "id": sentence.id,
        **_describe(sentence, match.node),
        "context": "".join(f"[{piece}]" if n % 2 else piece for n, piece in enumerate(pieces)),
        "captures": {name: _describe(sentence, node) for name, node in match.captures.items()},
    }


def _describe(sentence: Sentence, node: int) -> dict[str, Any]:
    words, tree = sentence.words, sentence.tree
    if node < len(words):
        label = words[node].tag or words[node].pos
    else:
        label = tree.nodes[node].label if tree and node != tree.root else ROOT_LABEL
    return {
        "label": label,
        "function": tree.nodes[node].function if tree else None,
        "text": node_text(sentence, node),
        "positions": list(_positions(sentence, node)),
    }


def _positions(sentence: Sentence, node: int) -> Sequence[int]:
    if node < len(sentence.words):
        return (node,)
    return sentence.tree.yields[node] if sentence.tree else range(len(sentence.words))
