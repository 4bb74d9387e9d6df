"""The relatives of CoNLL-U that have other columns: CoNLL-U Plus and CoNLL-2009.

Their rows are rewritten with CoNLL-U's ten columns, of which MISC takes what has no other place.
"""

import re
from collections.abc import Sequence

from ...errors import InputError
from .common import Repair, quote

COLUMNS = ("ID", "FORM", "LEMMA", "UPOS", "XPOS", "FEATS", "HEAD", "DEPREL", "DEPS", "MISC")
HEADER = re.compile(r"global\.columns\s*=(.*)")

_Rows = list[tuple[int, str]]
_SPACES = re.compile(r"[ \t]+")
_NUMBER = re.compile(r"[0-9]+|-1|[_-]")
_NO_VALUES = ("_", "-", "-1")
# Each of these is followed by a column with a parser's prediction of it.
_PAIRED_IN_2009 = ("LEMMA", "XPOS", "FEATS", "HEAD", "DEPREL")


def declared_columns(comment: str) -> tuple[str, ...] | None:
    """Return the names in a `global.columns` comment."""
    match = HEADER.match(comment.strip())
    return tuple(match[1].split()) if match else None


def reorder_columns(block: _Rows, names: Sequence[str]) -> _Rows:
    if "FORM" not in names:
        raise InputError(
            "`global.columns` names no FORM column, so there are no words", line=block[0][0]
        )
    rows, n_words = [], 0
    for line, text in block:
        if not _is_comment(text, names):
            columns = _split(text)
            # A tool that drops the further columns may leave their names.
            is_plain = len(columns) == len(COLUMNS) and tuple(names[: len(COLUMNS)]) == COLUMNS
            if len(columns) != len(names) and not is_plain:
                cause = f"`global.columns` names {len(names)} columns, but {quote(text)} has"
                raise InputError(f"{cause} {len(columns)}", line=line)
            n_words += 1
            text = _join({"ID": str(n_words)} | dict(zip(names, columns, strict=False)))
        rows.append((line, text))
    return rows


def _is_comment(text: str, names: Sequence[str]) -> bool:
    """Tell a comment from a row, which can start with the word `#` if it has no ID."""
    return text.startswith("#") and (
        names[0] == "ID" or text.count("\t") != len(names) - 1 or len(names) == 1
    )


def is_2009_row(text: str) -> bool:
    if text.count("\t") == 9 or len(columns := _split(text)) < 12 or not columns[0].isdecimal():
        return False
    return not columns[6].isdecimal() and all(map(_NUMBER.fullmatch, columns[8:10]))


def from_2009(block: _Rows, repairs: list[Repair]) -> _Rows:
    """Return the rows as CoNLL-U. A predicted column replaces a gold one that is all empty."""
    table = {line: _split(text) for line, text in block if not text.startswith("#")}
    width = len(next(iter(table.values())))
    for line, columns in table.items():
        if len(columns) != width:
            cause = f"expected {width} columns like the first word's, but found {len(columns)}"
            raise InputError(cause, line=line)
    places = {"ID": 0, "FORM": 1}
    for name, gold in zip(_PAIRED_IN_2009, range(2, 12, 2), strict=True):
        places[name] = gold + all(row[gold] in _NO_VALUES for row in table.values())
    places |= {"PRED" if n == 13 else f"APRED{n - 13}": n for n in range(13, width)}
    for line, row in table.items():
        if row[9] not in (*_NO_VALUES, row[places["HEAD"]]):
            repairs.append(
                Repair("HEAD is read, and not the PHEAD that differs from it", line=line)
            )
            break
    return [
        (line, _join({k: table[line][n] for k, n in places.items()}) if line in table else text)
        for line, text in block
    ]


def _split(text: str) -> list[str]:
    return text.split("\t") if "\t" in text else _SPACES.split(text)


def _join(values: dict[str, str]) -> str:
    others = [f"{k}={v}" for k, v in values.items() if k not in COLUMNS and v not in ("", "_", "*")]
    misc = [values["MISC"]] if values.get("MISC", "") not in ("", "_") else []
    values = values | {"MISC": "|".join(misc + others)}
    return "\t".join(values.get(name) or "_" for name in COLUMNS)
