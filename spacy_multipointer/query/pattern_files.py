"""Files of named patterns, and Tregex's files of macros."""

import re
from collections.abc import Iterator, Mapping
from os import PathLike
from pathlib import Path

from ..errors import InputError
from ..trees.transforms.head_rules import read_lines
from .pattern import Pattern
from .scanner import PatternError

# The space after the separator tells a name from the start of a pattern, as in `NP:SBJ` or `NP=x`.
_NAMED = re.compile(r"([^<>$\t]+?)\s*(?:[:=]\s|\t)\s*(\S.*)")


def read_patterns(path: str | PathLike[str], macros: Mapping[str, str]) -> dict[str, Pattern]:
    """Read lines of the form `name: pattern`. A tab or ` = ` can stand for the colon."""
    patterns = {}
    for number, line in _content_lines(path):
        if (named := _NAMED.fullmatch(line)) is None:
            cause = "expected a name, a colon, a space and a pattern, as in `relative: NP < SBAR`"
            raise InputError(cause, str(path), number)
        if named[1] in patterns:
            raise InputError(f"the name {named[1]!r} is taken: choose another", str(path), number)
        try:
            patterns[named[1]] = Pattern(expand_macros(named[2], macros))
        except PatternError as error:
            raise InputError(str(error), str(path), number) from None
    if not patterns:
        raise InputError("there is no pattern, such as `relative: NP < SBAR`", str(path))
    return patterns


def read_macros(path: str | PathLike[str] | None) -> dict[str, str]:
    """Read lines that hold a name, white space and its replacement. No path gives no macros."""
    macros: dict[str, str] = {}
    for number, line in _content_lines(path) if path else ():
        name, *replacement = line.split(maxsplit=1)
        if not replacement:
            cause = "expected a name, a tab and its replacement, as in `FINITE<tab>MD|VBD|VBP|VBZ`"
            raise InputError(cause, str(path), number)
        macros[name] = expand_macros(replacement[0], macros)
    return macros


def expand_macros(text: str, macros: Mapping[str, str]) -> str:
    """Replace each macro's name, except where it is part of a longer word."""
    if not macros:
        return text
    names = "|".join(map(re.escape, sorted(macros, key=len, reverse=True)))
    return re.sub(rf"(?<!\w)(?:{names})(?!\w)", lambda found: macros[found[0]], text)


def _content_lines(path: str | PathLike[str]) -> Iterator[tuple[int, str]]:
    for number, line in enumerate(map(str.strip, read_lines(Path(path))), start=1):
        if line and not line.startswith("#"):
            yield number, line
