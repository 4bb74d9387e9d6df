"""How bracket formats spell labels and words: `NP-SBJ-1`, `-LRB-`, `#LRB#`."""

import re
from functools import lru_cache

from .common import (
    CHARACTER_ESCAPE,
    ESCAPE_CODE,
    escape_character,
    unescape_characters,
    value_or_none,
)

Label = tuple[str, str | None, str | None]
"""A category, its function and its co-index."""

_UNESCAPED = {
    "-LRB-": "(",
    "-RRB-": ")",
    "-LCB-": "{",
    "-RCB-": "}",
    "-LSB-": "[",
    "-RSB-": "]",
    "#LRB#": "(",
    "#RRB#": ")",
    "\\/": "/",
}
_ESCAPE = re.compile("|".join([*map(re.escape, _UNESCAPED), CHARACTER_ESCAPE]))
# What would be read as an escape, also if its last character were the first of a real one.
_LOOKALIKE = rf"-(?=[LR][RCS]B[-()])|#(?=(?:[LR]RB|{ESCAPE_CODE})[-#()\s\0\\])|\\(?=/)"
_SPECIAL = re.compile(rf"{_LOOKALIKE}|[\s\0]")
# CRAFT has no-break and thin spaces in its words, which can stay as they are. NLTK would take
# a final backslash to escape the bracket after it.
_SPECIAL_IN_PENN = re.compile(rf"{_LOOKALIKE}|\\\Z|\0|[^\S\xa0\u2000-\u200a\u202f]")
_SPECIAL_IN_LABEL = re.compile(rf"[\s\0()]|#(?={ESCAPE_CODE}[#()\s\0])")

_LABEL = re.compile(r"(-[^-]+-|[^-=]+(?:=[A-Z]+)?)((?:-[^-=]+|=[0-9]+)*)")
_COINDEX = re.compile(r"[-=][0-9]+(?=[-=]|$)")
_FUNCTION = re.compile(r"(?:(?![0-9]+-)[^-=]+-)+")
# The STTS tag for brackets and quotes, as disco-dop, treetools and others spell it.
_STTS_BRACKET = re.compile(r"^\$(?:\[|LRB|-LRB-|\*LRB\*|#LRB#)(?=-|$)")
_FEATURES = re.compile(r"[|\[]|#x28#")
# Two escapes in a row have `##` between them.
_SPMRL_FEATURES = re.compile(rf"(.+?)##(?!{ESCAPE_CODE}#)(.*)##([^#]*)")
_LEMMA_KEYS = ("lem=", "lemma=")


def split_features(text: str) -> tuple[str, str | None, str | None]:
    """Split SPMRL's `NN-SB##lem=Haus|case=nom##` into a label, a lemma and the morphology."""
    if "##" not in text or (match := _SPMRL_FEATURES.fullmatch(text)) is None:
        return text, None, None
    features = [feature for feature in match[2].split("|") if feature not in ("", "_")]
    lemma = next((feature for feature in features if feature.startswith(_LEMMA_KEYS)), "")
    morph = "|".join(feature for feature in features if feature != lemma)
    return match[1] + match[3], unescape_word(lemma.partition("=")[2]) or None, morph or None


def unescape_word(text: str) -> str:
    if text.isalnum():
        return text
    return _ESCAPE.sub(
        lambda match: _UNESCAPED.get(match[0]) or unescape_characters(match[0]), text
    )


def escape_word(text: str, *, penn: bool) -> str:
    """Escape a word. With `penn` a parenthesis is `-LRB-`, and otherwise disco-dop's `#LRB#`."""
    if text.isalnum():
        return text
    if penn:
        text = _SPECIAL_IN_PENN.sub(escape_character, text)
        return text.replace("(", "-LRB-").replace(")", "-RRB-")
    return _SPECIAL.sub(escape_character, text).replace("(", "#LRB#").replace(")", "#RRB#")


@lru_cache(maxsize=4096)
def split_label(text: str) -> Label:
    """Split a label such as `PP-LOC-PRD=2` into `PP`, `LOC-PRD` and `=2`."""
    # treetools joins even an absent function to its label.
    match = _LABEL.fullmatch(text.removesuffix("---") or text)
    if match is None:
        return unescape_characters(text), None, None
    function = unescape_characters(_COINDEX.sub("", match[2])[1:])
    coindex = "".join(_COINDEX.findall(match[2]))
    return unescape_characters(match[1]), function or None, coindex or None


@lru_cache(maxsize=4096)
def split_tag(text: str) -> tuple[str | None, str | None, str | None]:
    """Like `split_label`, but a hyphen among features (`WW|pv|met-t`) starts no function."""
    text = _STTS_BRACKET.sub("$(", text)
    if text.startswith("---"):
        return None, *split_label("_" + text[2:])[1:]
    if _FEATURES.search(text):
        return unescape_characters(text), None, None
    tag, function, coindex = split_label(text)
    return value_or_none(tag), function, coindex


@lru_cache(maxsize=4096)
def join_label(label: str, function: str | None, coindex: str | None, is_tag: bool) -> str:
    """Join the parts, without a function that would read as part of the label or a co-index."""
    if not _FUNCTION.fullmatch(f"{function}-") or (is_tag and _has_features(label)):
        function = None
    text = ("$[" if label == "$(" else label) + (f"-{function}" if function else "")
    return _SPECIAL_IN_LABEL.sub(escape_character, text + (coindex or ""))


@lru_cache(maxsize=4096)
def reads_back(label: str, function: str | None, is_tag: bool) -> bool:
    """Return whether both come back from brackets, as the label `R-SIMPX` and the function `-` do
    not.
    """
    split = split_tag if is_tag else split_label
    return split(join_label(label, function, None, is_tag)) == (label, function, None)


def _has_features(tag: str) -> bool:
    return tag != "$(" and any(mark in tag for mark in "|[(")
