"""Matches as JSON Lines and as CSV, and the texts that every report shows of them."""

import csv
import json
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate
from typing import Any, NamedTuple, TextIO

from ..trees import ROOT_LABEL, Sentence, stretches
from .pattern import Match, Matches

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
    matches: Matches | tuple[()] = ()


class Texts:
    """The texts of a sentence's nodes. A sentence can have very many matches, which share them."""

    def __init__(self, sentence: Sentence) -> None:
        self._sentence = sentence
        spaced = [word.text + " " * word.space_after for word in sentence.words]
        self._starts = [0, *accumulate(map(len, spaced))]
        self._text = "".join(spaced)[: self._end(len(spaced))]
        self._spans: dict[int, list[tuple[int, int]]] = {}

    def of(self, node: int) -> str:
        """The node's words, with ` ... ` for each gap."""
        return " ... ".join([self._text[start:end] for start, end in self._spans_of(node)])

    def around(self, node: int) -> list[str]:
        """The sentence's text in pieces, of which those at odd places are the node's."""
        pieces, done = [], 0
        for start, end in self._spans_of(node):
            pieces += [self._text[done:start], self._text[start:end]]
            done = end
        return [*pieces, self._text[done:]]

    def _spans_of(self, node: int) -> list[tuple[int, int]]:
        if node not in self._spans:
            runs = stretches(node_positions(self._sentence, node))
            self._spans[node] = [(self._starts[start], self._end(end)) for start, end in runs]
        return self._spans[node]

    def _end(self, n_words: int) -> int:
        return self._starts[n_words] - self._sentence.words[n_words - 1].space_after


def in_brackets(pieces: Sequence[str]) -> str:
    return "".join(f"[{piece}]" if n % 2 else piece for n, piece in enumerate(pieces))


def node_label(sentence: Sentence, node: int) -> str | None:
    """A word's label is its tag."""
    words, tree = sentence.words, sentence.tree
    if node < len(words):
        return words[node].tag or words[node].pos
    return tree.nodes[node].label if tree and node != tree.root else ROOT_LABEL


def node_function(sentence: Sentence, node: int) -> str | None:
    return sentence.tree.nodes[node].function if sentence.tree else None


def node_positions(sentence: Sentence, node: int) -> Sequence[int]:
    if node < len(sentence.words):
        return (node,)
    return sentence.tree.yields[node] if sentence.tree else range(len(sentence.words))


def match_records(hits: Iterable[Hit]) -> Iterator[dict[str, Any]]:
    for hit in hits:
        texts = Texts(hit.sentence)
        yield from (_record(hit, texts, match) for match in hit.matches)


def write_json_lines(records: Iterable[dict[str, Any]], out: TextIO) -> None:
    out.writelines(json.dumps(record, ensure_ascii=False) + "\n" for record in records)


def write_csv(hits: Iterable[Hit], names: Sequence[str], out: TextIO) -> None:
    """A row for each match, with a column for each of the captures' `names`."""
    writer = csv.writer(out)
    writer.writerow([*_COLUMNS, *(f"capture_{name}" for name in names)])
    for record in match_records(hits):
        cells = [record[column] for column in _COLUMNS]
        cells += [record["captures"].get(name, {}).get("text") for name in names]
        writer.writerow(map(text_cell, cells))


def text_cell(value: object) -> str:
    """A cell that a spreadsheet keeps as it is."""
    cell = "" if value is None else str(value)
    return f"'{cell}" if _UNSAFE_CELL.match(cell) else cell


def _record(hit: Hit, texts: Texts, match: Match) -> dict[str, Any]:
    def describe(node: int) -> dict[str, Any]:
        return {
            "label": node_label(hit.sentence, node),
            "function": node_function(hit.sentence, node),
            "text": texts.of(node),
            "positions": tuple(node_positions(hit.sentence, node)),
        }

    return {
        "source": hit.source,
        "sentence": hit.number,
        "id": hit.sentence.id,
        **describe(match.node),
        "context": in_brackets(texts.around(match.node)),
        "captures": {name: describe(node) for name, node in match.captures.items()},
    }
