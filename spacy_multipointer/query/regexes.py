"""Regular expressions in patterns, which can be written as in Java, like Tregex's."""

import re
from collections.abc import Callable
from functools import lru_cache
from typing import TypeAlias

import regex

TextTest = Callable[[str | None], bool]
Regex: TypeAlias = regex.Pattern

_QUOTATION = re.compile(r"\\Q(.*?)(?:\\E|\Z)|\\.", re.DOTALL)


def compile_regex(text: str, *, ignores_case: bool) -> Regex:
    r"""Compile with `regex`, since `re` lacks `\p{Lu}` and `[a-z&&[^e]]`. Raises `regex.error`."""
    text = _QUOTATION.sub(lambda found: found[0] if found[1] is None else re.escape(found[1]), text)
    version = regex.VERSION1 if "&&" in text else regex.VERSION0
    return regex.compile(text, version | (regex.IGNORECASE if ignores_case else 0))


def regex_test(compiled: Regex) -> TextTest:
    """Return a cached test of whether a text contains the expression."""

    # Labels and tags are few, and most words recur.
    @lru_cache(maxsize=1 << 16)
    def test(text: str | None) -> bool:
        return text is not None and compiled.search(text) is not None

    return test
