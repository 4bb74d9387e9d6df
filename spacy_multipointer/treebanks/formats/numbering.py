"""Sentence numbers, for the formats in which an id must be unique and cannot be any text."""

import re

_NUMBER = re.compile(r"0|[1-9][0-9]{0,8}")


class Numbering:
    """A sentence keeps an id that is a number and is still free, or gets the first free one."""

    def __init__(self) -> None:
        # Only numbers out of sequence are remembered, so a plain series takes no memory.
        self._first_free = 1
        self._taken: set[int] = set()

    def take(self, id: str | None) -> int:
        number = int(id) if id and _NUMBER.fullmatch(id) else self._first_free
        if 0 < number < self._first_free or number in self._taken:
            number = self._first_free
        self._taken.add(number)
        while self._first_free in self._taken:
            self._taken.remove(self._first_free)
            self._first_free += 1
        return number
