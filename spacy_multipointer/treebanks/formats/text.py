"""Running text, a sentence a line. Reading splits it at white space only."""

from collections.abc import Iterable, Iterator

from ...errors import InputError
from ...trees import Sentence, Word
from .common import attempt, one_line
from .limits import check_size


def read(lines: Iterable[str]) -> Iterator[Sentence | InputError]:
    for number, line in enumerate(lines, start=1):
        if words := line.split():
            yield attempt(check_size, Sentence(tuple(map(Word, words))), number)


def write(sentences: Iterable[Sentence]) -> Iterator[str]:
    return (one_line(sentence.text) + "\n" for sentence in sentences)
