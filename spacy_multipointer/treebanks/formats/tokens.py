"""Tokenized text: a sentence a line, with spaces between the words."""

import re
from collections.abc import Iterable, Iterator

from ...errors import InputError
from ...trees import Sentence, Word
from .common import ESCAPE_CODE, attempt, escape_character, unescape_characters
from .limits import check_size

_WORD = re.compile(r"[^ \t\r\n\f\v]+")
_SPECIAL = re.compile(rf"[\s\0\ufeff]|#(?={ESCAPE_CODE}[#\s\0\ufeff])")


def read(lines: Iterable[str]) -> Iterator[Sentence | InputError]:
    for number, line in enumerate(lines, start=1):
        texts = [text for text in _WORD.findall(line) if not text.isspace()]
        if words := tuple(Word(unescape_characters(text)) for text in texts):
            yield attempt(check_size, Sentence(words), number)


def write(sentences: Iterable[Sentence]) -> Iterator[str]:
    for sentence in sentences:
        yield " ".join(_SPECIAL.sub(escape_character, word.text) for word in sentence.words) + "\n"
