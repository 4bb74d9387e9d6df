"""What to draw: a sentence or one of its phrases, as a row of columns."""

import unicodedata
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from typing import Literal, NamedTuple

from ..trees import Sentence, Word, stretches
from ..trees.tags import short_tag

Layer = Literal["constituents", "dependencies", "both"]
Tags = Literal["short", "full", "none"]

_GAP = "…"
_JOINERS = "\u200c\u200d"


class Column(NamedTuple):
    position: int | None
    """The word's place in the sentence; `None` for a gap in the phrase that is drawn."""
    text: str
    tag: str = ""
    is_highlighted: bool = False


@dataclass(frozen=True)
class Figure:
    sentence: Sentence
    node: int | None = None
    """The phrase to draw, in place of the whole sentence."""
    highlight: Collection[int] = ()
    """Nodes that stand out, with their words."""
    caption: str | None = None
    tags: Tags = "short"

    @property
    def text(self) -> str:
        if self.node is None:
            return printable(self.sentence.text)
        return " ".join(column.text for column in self.columns())

    @property
    def name(self) -> str:
        """For a message."""
        return self.caption or self.text[:40]

    def columns(self) -> Iterator[Column]:
        words, tree = self.sentence.words, self.sentence.tree
        marked = {w for node in self.highlight for w in (tree.yields[node] if tree else [node])}
        runs = [(0, len(words))]
        if tree is not None and self.node is not None:
            runs = stretches(tree.yields[self.node])
        for number, run in enumerate(runs):
            if number:
                yield Column(None, _GAP)
            for position in range(*run):
                word = words[position]
                tag = printable(self._tag(word))
                yield Column(position, printable(word.text), tag, position in marked)

    def _tag(self, word: Word) -> str:
        if self.tags == "short":
            return word.pos or short_tag(word.tag) or ""
        return (word.tag or word.pos or "") if self.tags == "full" else ""


def printable(text: str) -> str:
    """Spell out the characters that would steer a terminal or break XML, such as `\\x1b`."""
    return text if text.isprintable() else "".join(map(_printable_character, text))


def _printable_character(character: str) -> str:
    category = unicodedata.category(character)
    if category == "Zs":
        return " "
    # Unassigned code points may be emoji that are newer than Python's tables.
    is_new = category == "Cn" and ord(character) & 0xFFFE != 0xFFFE
    if character.isprintable() or character in _JOINERS or is_new:
        return character
    return ascii(character)[1:-1]
