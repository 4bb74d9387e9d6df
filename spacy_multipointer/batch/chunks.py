"""The units of work: chunks of the input, and what a worker makes of each."""

from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from typing import NamedTuple

from .passages import Item, Rejection, count_words

# Enough to batch sentences by length, and little enough for a worker to lose.
_CHUNK_WORDS = 6_000

Chunk = Sequence[Item]


class Settings(NamedTuple):
    """What a worker needs to know."""

    model: str
    format: str = "jsonl"
    max_length: int | None = None
    gpu: bool = False
    continuous: bool = False
    n_threads: int = 1
    given: tuple[str, ...] = ()
    n_best: int = 1


class Result(NamedTuple):
    output: bytes
    """A piece that `pieces.write_pieces` can join to others."""
    n_sentences: int
    n_words: int
    rejections: list[Rejection]
    warnings: list[str]


Results = Generator[Result, None, None]
Engine = Callable[[Iterable[Chunk]], Results]
"""Gives each chunk's result in order, and reads only a few ahead. Closing stops its workers."""


def make_chunks(items: Iterable[Item]) -> Iterator[Chunk]:
    """Cut the items into chunks by the input alone, so that every engine has the same batches."""
    items = iter(items)
    while chunk := list(take_words(items, _CHUNK_WORDS)):
        yield chunk


def take_words(items: Iterator[Item], n_words: int) -> Iterator[Item]:
    """Yield the next items, until they have about that many words."""
    for item in items:
        yield item
        if (n_words := n_words - count_words(item)) <= 0:
            return
