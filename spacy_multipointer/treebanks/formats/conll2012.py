"""CoNLL-2012, in which OntoNotes is distributed: each word's line holds its piece of the tree.

Senses, speakers, entities, arguments and coreference are not kept.
"""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain

from ...errors import InputError
from ...trees import Sentence, Word
from .bracket_trees import parse_brackets
from .common import attempt, quote
from .limits import MAX_WORDS, check_size, too_long
from .penn import unescape_word

ROW = re.compile(
    r"([^ \t#][^ \t]*)[ \t]+([0-9]+)[ \t]+([0-9]+)[ \t]+([^ \t]+)[ \t]+([^ \t]+)[ \t]+"
    r"((?:\([^ \t()*]*)*+\*\)*|-)(?:[ \t]+([^ \t]+).*)?"
)
"""The document, its part, the word's number, the word, its tag, its piece and its lemma."""

_Row = tuple[int, str]


def read(lines: Iterable[str]) -> Iterator[Sentence | InputError]:
    rows: list[_Row] = []
    n_read: Counter[str] = Counter()
    for number, line in enumerate(chain(lines, [""]), start=1):
        text = line.strip(" \t\r\n")
        if text and not text.startswith("#"):
            if len(rows) <= MAX_WORDS:
                rows.append((number, text))
        elif rows:
            part = "-".join(rows[0][1].split()[:2])
            n_read[part] += 1
            yield attempt(_parse, rows, f"{part}-{n_read[part]}")
            rows = []


def _parse(rows: Sequence[_Row], id: str) -> Sentence:
    first_line = rows[0][0]
    if len(rows) > MAX_WORDS:
        raise too_long(first_line)
    words, pieces = [], []
    for position, (line, text) in enumerate(rows):
        if (match := ROW.fullmatch(text)) is None:
            cause = "expected a document, a part, a number, a word, a tag and a piece of the tree"
            raise InputError(f"{cause}, not {quote(text)}", line=line)
        _, _, number, word, tag, piece, lemma = match.groups()
        if number != str(position):
            raise InputError(f"expected the word number {position}, not {quote(number)}", line=line)
        tag, lemma = (None if value == "-" else value for value in (tag, lemma))
        words.append(Word(unescape_word(word), tag, lemma=lemma))
        pieces.append(piece)
    if set(pieces) <= {"*", "-"}:
        return check_size(Sentence(tuple(words), id=id), first_line)
    trees = parse_brackets("\n".join(pieces).replace("*", "(X x)"), first_line)
    if len(trees) > 1 or len(trees[0].words) != len(words):
        raise InputError("the pieces do not make one tree over the words", line=first_line)
    return replace(trees[0], words=tuple(words), id=id)
