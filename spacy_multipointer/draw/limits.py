"""Limits on a picture, whose size grows with the square of a deep or a flat tree's."""

from collections.abc import Iterator
from contextlib import contextmanager

from ..errors import MultipointerError
from .figure import Figure

MAX_SPANNED_WORDS = 4_000_000
"""The words that each phrase or arc passes over, added up."""
MAX_CROSSINGS = 100_000
MAX_CELLS = 30_000_000
MAX_TEXT_LINES = 1_000_000


class _LimitError(MultipointerError):
    """A picture that nobody could read, and that would take minutes or gigabytes."""


@contextmanager
def naming(figure: Figure) -> Iterator[None]:
    """Say which tree is past a limit."""
    try:
        yield
    except _LimitError as error:
        raise MultipointerError(f"the tree of {figure.name!r} {error}") from None


def check_limit(size: int, limit: int, unit: str, remedy: str = "draw one of its phrases") -> None:
    if size > limit:
        raise _LimitError(f"is past the limit of {limit:,} {unit}: {remedy}")


def check_spans(n_words: int) -> None:
    check_limit(n_words, MAX_SPANNED_WORDS, "words under its phrases or arcs, added up")
