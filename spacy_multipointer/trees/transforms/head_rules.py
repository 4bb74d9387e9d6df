"""Tables of head rules: the built-in ones, and files in disco-dop's format."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cache
from os import PathLike
from pathlib import Path
from typing import NamedTuple

from ...errors import InputError, MultipointerError

TREEBANKS = ("ptb", "negra", "alpino", "ctb")
_ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "cp1252"]
_FOLDER = Path(__file__).with_name("rules")
_BUILT_IN = {
    "en": "ptb",
    "ptb": "ptb",
    "de": "negra",
    "negra": "negra",
    "tiger": "negra",
    "negra-last": "negra-last",
    "zh": "ctb",
    "ctb": "ctb",
    "nl": "alpino",
    "alpino": "alpino",
}
_DIRECTIONS = ("LEFT", "RIGHT", "LEFT-TO-RIGHT", "RIGHT-TO-LEFT", "LEFTDIS", "RIGHTDIS")
# disco-dop applies these with any file.
_CONJUNCTIONS = frozenset(("CC", "CONJP"))


class HeadRule(NamedTuple):
    """One search through the children of a phrase."""

    from_right: bool
    by_position: bool
    """Take the first child with any of the symbols; otherwise try the symbols in turn."""
    symbols: tuple[str, ...]
    """Categories, tags and `@FUNCTIONS`, in upper case."""


@dataclass(frozen=True)
class HeadRules:
    """For each category, in upper case, the searches to try in turn."""

    by_label: Mapping[str, tuple[HeadRule, ...]]
    conjunctions: frozenset[str] = frozenset()
    """A head that follows one of these gives way to the conjunct before it."""


def load_head_rules(name_or_path: str | PathLike[str]) -> HeadRules:
    """Return the head rules of a language (`en`, `de`, `zh`, `nl`), of a treebank or in a file."""
    if isinstance(name_or_path, str) and name_or_path in _BUILT_IN:
        return _built_in(_BUILT_IN[name_or_path])
    path = Path(name_or_path)
    if not path.exists():
        raise MultipointerError(
            f"there are no head rules {str(path)!r}: name a file, or one of {', '.join(_BUILT_IN)}"
        )
    return _parse(read_lines(path), path)


def find_head_rules(name: str | None, lang: str | None) -> HeadRules:
    """Return the named rules, or else the language's, or else none."""
    name = name or (lang if lang in _BUILT_IN else None)
    return load_head_rules(name) if name else HeadRules({})


@cache
def _built_in(name: str) -> HeadRules:
    path = _FOLDER / f"{name}.rules"
    rules = _parse(path.read_text("utf-8").splitlines(), path)
    # A file such as `negra-last` has only what differs from `negra`.
    if (base := name.partition("-")[0]) != name:
        return replace(_built_in(base), by_label={**_built_in(base).by_label, **rules.by_label})
    return rules


def _parse(lines: list[str], path: Path) -> HeadRules:
    by_label: dict[str, tuple[HeadRule, ...]] = {}
    conjunctions = _CONJUNCTIONS
    for number, line in enumerate(lines, start=1):
        fields = line.upper().split()
        if not fields or fields[0].startswith("%"):
            continue
        label, kind, symbols = fields[0], "".join(fields[1:2]), fields[2:]
        if kind in _DIRECTIONS:
            rule = HeadRule(kind.startswith("RIGHT"), kind.endswith("DIS"), tuple(symbols))
            by_label[label] = (*by_label.get(label, ()), rule)
        elif kind == "LIKE":
            if len(symbols) != 1 or symbols[0] not in by_label:
                cause = "LIKE must name one category, whose rules come earlier in the file"
                raise InputError(cause, str(path), number)
            by_label[label] = by_label.get(label, ()) + by_label[symbols[0]]
        elif (label, kind) == ("*", "CONJUNCTIONS"):
            conjunctions = frozenset(symbols)
        else:
            cause = f"expected a category, then LIKE or a direction ({', '.join(_DIRECTIONS)})"
            raise InputError(cause, str(path), number)
    if not by_label:
        raise InputError("there are no head rules, such as `VP LEFT VB VP`, in the file", str(path))
    return HeadRules(by_label, conjunctions)


def read_lines(path: Path) -> list[str]:
    """Return the lines of a file of head rules or scoring parameters."""
    import chardet

    found = chardet.detect(path.read_bytes(), include_encodings=_ENCODINGS)
    return path.read_text(found["encoding"] or "utf-8", "replace").splitlines()
