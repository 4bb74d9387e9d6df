"""Guards against the text on which spaCy's tokenizer takes quadratic time."""

import re
from collections.abc import Callable
from typing import Any

from ..errors import InputError

_MAX_SYMBOLS = 2_000
_SYMBOL = r"(?:['’][sS]|[^\w\s])"
_SYMBOL_RUN = re.compile(rf"{_SYMBOL}{{100,}}+|_{{100,}}")
_MAX_WORK = _MAX_SYMBOLS**2
_LONG_RUN = re.compile(r"(?<!\S)\S{2000,}")
_LONGEST_AFFIX = 16

_FindAffix = Callable[[str], int]


def simplify_url_pattern(tokenizer: Any) -> None:
    """Speed up spaCy's URL pattern, which tries each colon as the start of a password."""
    pattern = getattr(getattr(tokenizer, "url_match", None), "__self__", None)
    if isinstance(pattern, re.Pattern) and tokenizer.url_match == pattern.match:
        simpler = pattern.pattern.replace(r"(?:\S+(?::\S*)?@)?", r"(?:\S+@)?")
        tokenizer.url_match = re.compile(simpler, pattern.flags).match


def check_symbols(text: str) -> None:
    """Refuse a very long run of symbols. This is the usual case, and needs no tokenizer."""
    runs = _SYMBOL_RUN.findall(text)
    if any(len(run) - run.lower().count("s") > _MAX_SYMBOLS for run in runs):
        raise InputError(f"the text is past the limit of {_MAX_SYMBOLS:,} symbols or 's in a row")


def check_affixes(text: str, find_prefix: _FindAffix, find_suffix: _FindAffix) -> None:
    """Refuse a long run with many affixes, since the tokenizer searches all of it for each one."""
    for run in _LONG_RUN.findall(text):
        start, end = 0, len(run)
        for _ in range(_MAX_WORK // len(run) + 1):
            prefix = find_prefix(run[start : min(start + _LONGEST_AFFIX, end)])
            suffix = 0 if prefix else find_suffix(run[max(end - _LONGEST_AFFIX, start) : end])
            if not prefix and not suffix:
                break
            start, end = start + prefix, end - suffix
        else:
            raise InputError(
                "the text has a run without spaces whose length times its number of prefixes and "
                f"suffixes is past the limit of {_MAX_WORK:,}"
            )
