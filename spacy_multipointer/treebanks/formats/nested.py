"""Brackets as nested lists, for the dialects that need more than `(TAG word)` and `(LABEL ...)`.

Such a dialect is rewritten as ordinary brackets, which are then read like any others.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from ...errors import InputError
from .limits import MAX_DEPTH, MAX_PARTS, too_deep, too_long

_TOKEN = re.compile(r"\([ \t\n]*+[^ \t\n()]*+|\)|[^ \t\n()]++")


@dataclass
class Bracket:
    label: str
    children: "list[Bracket | str]" = field(default_factory=list)

    @property
    def words(self) -> list[str]:
        """The words that the bracket holds directly."""
        return [child for child in self.children if isinstance(child, str)]

    @property
    def brackets(self) -> "list[Bracket]":
        return [child for child in self.children if isinstance(child, Bracket)]

    def walk(self) -> "Iterator[Bracket | str]":
        """All that it holds, in order and after itself. A bracket's children are looked at only
        after it was yielded, so they can be replaced."""
        pending: list[Bracket | str] = [self]
        while pending:
            yield (item := pending.pop())
            if isinstance(item, Bracket):
                pending += item.children[::-1]

    def format(self) -> str:
        parts = []
        pending: list[Bracket | str] = [self]
        while pending:
            if isinstance(item := pending.pop(), str):
                parts.append(item)
            else:
                parts.append(f"({item.label}")
                pending += [")", *item.children[::-1]]
        return " ".join(parts)


def parse_nested(text: str, line: int) -> list[Bracket]:
    """Return the trees in a text whose brackets are equal in number."""
    if text.count("(") > MAX_PARTS:
        raise too_long(line)
    path = [Bracket("")]
    for token in _TOKEN.findall(text):
        if token == ")":
            path.pop()
            if not path:
                raise InputError("a ')' closes nothing", line=line)
        elif token.startswith("("):
            path[-1].children.append(bracket := Bracket(token[1:].lstrip(" \t\n")))
            path.append(bracket)
            if len(path) > MAX_DEPTH + 3:
                raise too_deep(line)
        else:
            path[-1].children.append(token)
    if path[0].words:
        raise InputError(f"there is text outside the trees: {path[0].words[0]!r:.40}", line=line)
    return path[0].brackets
