"""Tables of results, as the commands write them."""

import csv
import json
import re
import tempfile
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from itertools import chain
from pathlib import Path
from typing import Any, TextIO

from wcwidth import wcswidth

from ..draw import printable
from ..treebanks.output import is_standard_output

Row = Mapping[str, Any]

_SUFFIXES = {".jsonl": "jsonl", ".json": "jsonl", ".csv": "csv", ".tsv": "tsv"}
_FORMULA = r"\s*[-=+@＝＋－＠]|[\t\r\n]"
# What a spreadsheet would run, or turn into something else: a formula, a date, `007`, `1e5`.
_UNSAFE_TEXT = re.compile(
    rf"{_FORMULA}|(?:true|false)\Z|(?![1-9][0-9]{{0,10}}\Z|0\Z)\W*\d[\W\de]*\Z", re.IGNORECASE
)
_UNSAFE_ID = re.compile(_FORMULA)
# A kept column can hold numbers, such as a score below zero.
_UNSAFE_VALUE = re.compile(rf"(?!-[0-9]*[.,]?[0-9]+\Z)(?:{_FORMULA})")
# The columns that hold ids, each with the column that repeats it for spreadsheets.
_KEYS = {"id": "key", "document": "document_key"}


def table_format(output: str | None) -> str | None:
    """Return `jsonl`, `csv` or `tsv` if the output's name shows one, perhaps before a `.gz`."""
    suffixes = Path((output or "").lower()).suffixes[:-3:-1]
    return next((_SUFFIXES[suffix] for suffix in suffixes if suffix in _SUFFIXES), None)


def write_json_lines(rows: Iterable[Row], out: TextIO) -> None:
    out.writelines(json.dumps(row, ensure_ascii=False) + "\n" for row in rows)


class Spool:
    """Rows that wait in a temporary file, since only the last shows which columns there are.

    `columns` starts as the given ones, and gets the rows' others in the order of their appearance.
    """

    def __init__(self, rows: Iterable[Row], columns: Sequence[str] = ()) -> None:
        self._rows, self.columns = rows, list(columns)

    def __enter__(self) -> "Spool":
        self._file = tempfile.TemporaryFile("w+", encoding="ascii")
        seen = dict.fromkeys(self.columns)
        try:
            for row in self._rows:
                seen.update(row)
                self._file.write(json.dumps(row) + "\n")
        except BaseException:
            self._file.close()
            raise
        self.columns = list(seen)
        return self

    def __exit__(self, *_: object) -> None:
        self._file.close()

    def __iter__(self) -> Iterator[Row]:
        self._file.seek(0)
        return map(json.loads, self._file)


def write_csv(
    rows: Iterable[Row],
    columns: Sequence[str],
    text_columns: Iterable[str],
    format: str,
    output: str | None,
    out: TextIO,
) -> None:
    """Write `csv` or `tsv` for spreadsheets and for R alike.

    The words in `text_columns` get an apostrophe if a spreadsheet would change them. Ids and
    metadata must still join with other tables, so they get one only if they start like a formula.
    The last columns repeat the ids in a form that no spreadsheet takes for a date.
    """
    if format == "csv" and not is_standard_output(output):
        # Excel reads a file as UTF-8 only if it starts with a byte order mark.
        out.write("\ufeff")
    writer = csv.writer(out, "excel" if format == "csv" else "excel-tab")
    ids = [name for name in _KEYS if name in columns]
    writer.writerow([*(_guarded(name, _UNSAFE_ID) for name in columns), *map(_KEYS.get, ids)])
    special = dict.fromkeys(ids, _UNSAFE_ID) | dict.fromkeys(text_columns, _UNSAFE_TEXT)
    guards = [(name, special.get(name, _UNSAFE_VALUE)) for name in columns]
    for row in rows:
        keys = [row.get(name) and f"id_{row[name]}" for name in ids]
        writer.writerow([*(_guarded(row.get(name), unsafe) for name, unsafe in guards), *keys])


def _guarded(value: object, unsafe: re.Pattern[str]) -> object:
    return f"'{value}" if isinstance(value, str) and unsafe.match(value) else value


def aligned_lines(
    rows: Sequence[Sequence[object]], text_columns: Container[int], missing: str
) -> Iterator[str]:
    """Yield a padded line for each row. Text columns are flush left, and the others flush right."""
    table = [[_shown(value, missing) for value in row] for row in rows]
    widths = [max(map(text_width, cells)) for cells in zip(*table, strict=True)]
    return (_padded(cells, widths, text_columns) for cells in table)


def strip_lines(
    rows: Spool, columns: Sequence[str], repeated: Sequence[str], width: int | None
) -> Iterator[str]:
    """Yield an aligned table, cut into strips of `width` that each start with `repeated`."""
    widths, texts = {name: text_width(_shown(name, "")) for name in columns}, set()
    for row in rows:
        for name, value in row.items():
            widths[name] = max(widths[name], text_width(_shown(value, "-")))
            if isinstance(value, str):
                texts.add(name)
    strips = [list(repeated)]
    for name in (name for name in columns if name not in repeated):
        is_full = width and sum(widths[each] + 2 for each in strips[-1]) + widths[name] > width
        if is_full and strips[-1] != repeated:
            strips.append(list(repeated))
        strips[-1].append(name)
    for number, strip in enumerate(strips):
        yield "\n" * bool(number)
        own = [widths[name] for name in strip]
        flush_left = [place for place, name in enumerate(strip) if name in texts]
        for row in chain([{name: name for name in strip}], rows):
            yield _padded([_shown(row.get(name), "-") for name in strip], own, flush_left)


def _padded(cells: Sequence[str], widths: Sequence[int], flush_left: Container[int]) -> str:
    padded = []
    for column, (cell, width) in enumerate(zip(cells, widths, strict=True)):
        pad = " " * (width - text_width(cell))
        padded.append(cell + pad if column in flush_left else pad + cell)
    return "  ".join(padded).rstrip() + "\n"


def text_width(text: str) -> int:
    """Return the number of columns that the text takes on a terminal."""
    return len(text) if text.isascii() else max(wcswidth(text), 0)


def _shown(value: object, missing: str) -> str:
    if isinstance(value, float):
        return f"{value:.2f}"
    return missing if value is None else printable(str(value))
