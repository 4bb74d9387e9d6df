"""What the reports say about a matched or captured node."""

from collections.abc import Callable, Sequence
from itertools import accumulate
from typing import Any

from ..trees import ROOT_LABEL, Sentence, stretches
from .tree_index import TreeIndex


class Texts:
    """The texts of a sentence's nodes. A sentence can have very many matches, which share them."""

    def __init__(self, sentence: Sentence) -> None:
        self._sentence = sentence
        spaced = [word.text + " " * word.space_after for word in sentence.words]
        self._starts = [0, *accumulate(map(len, spaced))]
        self._text = "".join(spaced)[: self._end(len(spaced))]
        self._spans: dict[int, list[tuple[int, int]]] = {}

    def of(self, node: int) -> str:
        """Return the node's words, with ` ... ` for each gap."""
        return " ... ".join([self._text[start:end] for start, end in self._spans_of(node)])

    def around(self, node: int) -> list[str]:
        """Return the sentence's text in pieces, of which those at odd places are the node's."""
        pieces, done = [], 0
        for start, end in self._spans_of(node):
            pieces += [self._text[done:start], self._text[start:end]]
            done = end
        return [*pieces, self._text[done:]]

    def _spans_of(self, node: int) -> list[tuple[int, int]]:
        if node not in self._spans:
            runs = stretches(_positions(self._sentence, node))
            self._spans[node] = [(self._starts[start], self._end(end)) for start, end in runs]
        return self._spans[node]

    def _end(self, n_words: int) -> int:
        return self._starts[n_words] - self._sentence.words[n_words - 1].space_after


class NodeFields:
    """The fields of one sentence's nodes, each worked out once."""

    def __init__(self, index: TreeIndex) -> None:
        self.index, self.texts = index, Texts(index.sentence)
        self._values: dict[tuple[str, int], Any] = {}

    def get(self, field: str, node: int | None) -> Any:
        """Return one of `FIELDS`, or `None` for a name that captured nothing."""
        if node is None:
            return None
        if (field, node) not in self._values:
            self._values[field, node] = FIELDS[field](self, node)
        return self._values[field, node]


def _positions(sentence: Sentence, node: int) -> Sequence[int]:
    if node < len(sentence.words):
        return (node,)
    return sentence.tree.yields[node] if sentence.tree else range(len(sentence.words))


def _label(fields: NodeFields, node: int) -> str | None:
    """A word's label is its tag."""
    index = fields.index
    if node < index.n_words:
        return _tag(fields, node)
    return ROOT_LABEL if node == index.tree.root else index.tree.nodes[node].label


def _tag(fields: NodeFields, node: int) -> str | None:
    """A phrase's tag is that of its head word."""
    word = fields.index.head_word(node)
    return word.tag or word.pos


def _lemmas(fields: NodeFields, node: int) -> str | None:
    words = (fields.index.words[position] for position in fields.get("positions", node))
    lemmas = [word.lemma for word in words if not word.is_empty]
    return " ".join(lemma or "_" for lemma in lemmas) if any(lemmas) else None


FIELDS: dict[str, Callable[[NodeFields, int], Any]] = {
    "text": lambda fields, node: fields.texts.of(node),
    "lower": lambda fields, node: fields.texts.of(node).lower(),
    "lemma": _lemmas,
    "label": _label,
    "function": lambda fields, node: fields.index.tree.nodes[node].function,
    "length": lambda fields, node: fields.index.lengths[node],
    "tag": _tag,
    "head": lambda fields, node: fields.index.head_word(node).text,
    "head_lemma": lambda fields, node: fields.index.head_word(node).lemma,
    "gap_length": lambda fields, node: fields.index.gap_length(node),
    "confidence": lambda fields, node: fields.index.tree.nodes[node].confidence,
    "positions": lambda fields, node: tuple(_positions(fields.index.sentence, node)),
}
