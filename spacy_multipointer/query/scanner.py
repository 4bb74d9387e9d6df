"""Reading a pattern piece by piece, and errors that point at the place."""

import re
from typing import NoReturn

from wcwidth import wcswidth

from ..errors import MultipointerError

_SPACE = re.compile(r"\s*")


class PatternError(MultipointerError):
    """A search pattern is malformed.

    `cause` says what is wrong, `pattern` is the pattern's text, and `position` is the index of the
    character at which the fault was found. The message points at that character.
    """

    def __init__(self, cause: str, pattern: str, position: int) -> None:
        super().__init__(cause, pattern, position)
        self.cause = cause
        self.pattern = pattern
        self.position = position

    def __str__(self) -> str:
        line = "".join(letter if letter.isprintable() else " " for letter in self.pattern)
        pointer = " " * wcswidth(line[: self.position]) + "^"
        return f"bad pattern at character {self.position + 1}: {self.cause}\n  {line}\n  {pointer}"


class Scanner:
    """White space before a piece is skipped, unless the piece has to be `attached`."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.position = 0

    @property
    def next_start(self) -> int:
        space = _SPACE.match(self.text, self.position)
        return space.end() if space else self.position

    def peek(self, regex: str, *, attached: bool = False) -> re.Match[str] | None:
        return re.compile(regex).match(self.text, self.position if attached else self.next_start)

    def take(self, regex: str, *, attached: bool = False) -> re.Match[str] | None:
        if found := self.peek(regex, attached=attached):
            self.position = found.end()
        return found

    def expect(self, regex: str, what: str) -> re.Match[str]:
        return self.take(regex) or self.fail(f"expected {what}")

    def close(self, bracket: str, opening: re.Match[str]) -> None:
        if self.peek(r"\Z"):
            self.fail(f"this {opening[0]} is never closed: add {bracket}", opening.start())
        self.expect(re.escape(bracket), f"{bracket} or, between two nodes, an operator such as <")

    def fail(self, cause: str, position: int | None = None) -> NoReturn:
        raise PatternError(cause, self.text, self.next_start if position is None else position)
