"""CSV and TSV files, as spreadsheets and scripts save them: each row is a record with a text."""

import csv
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice, product
from typing import NamedTuple

from ..errors import InputError
from ..treebanks.formats.common import one_line, quote
from ..treebanks.formats.limits import MAX_LINE_LENGTH
from ..trees import Document
from .passages import Item, Rejection
from .records import Fields, record_passages

TABLE_FORMATS = ("csv", "tsv")
TABLE_SUFFIXES = (".csv", ".tsv", ".tab")

_DELIMITERS = "\t,;|"
# In a single column, a comma is text.
_NO_DELIMITER = "\x1f"
# A title and notes may stand above the header.
_LINES_SEARCHED = 20

_Line = tuple[int, str]


class Header(NamedTuple):
    line: int
    """The number of its last line, since a name can hold a line break."""
    delimiter: str
    names: list[str]


def find_header(lines: Sequence[str], text_field: str) -> Header | None:
    """Return the first row that has the text's column, and only titles above it."""
    lines = lines[:_LINES_SEARCHED]
    for start, delimiter in product(range(len(lines)), (_NO_DELIMITER, *_DELIMITERS)):
        names, n_lines = _first_row(lines[start:], delimiter)
        if not (columns := _columns(names, text_field)):
            continue
        above = (_first_row([line], delimiter)[0] for line in lines[:start] if line[:1] != "#")
        if all(_n_filled(cells) < _n_filled(names) for cells in above):
            # Columns without a name would hide that a comma has cut the text before them.
            is_last = delimiter == "," and not _n_filled(names[columns[-1] + 1 :])
            return Header(start + n_lines, delimiter, names[: columns[-1] + 1 if is_last else None])
    return None


def is_plainly_table(lines: Sequence[str], fields: Fields) -> bool:
    """Return whether a file whose name says nothing starts as a table, and not as prose does."""
    header = find_header(lines[:1], fields.text)
    if header is None or len(header.names) < 2 or f"{header.delimiter} " in lines[0]:
        return False
    if _columns(header.names, fields.id):
        return True
    first, *others = names = [name.strip() for name in header.names]
    has_spaces = any(" " in name for name in names if not _columns([name], fields.text))
    is_capitalized = first.istitle() and all(map(str.islower, others))
    reads_as_prose = header.delimiter != "\t" and (has_spaces or is_capitalized)
    return not reads_as_prose and _has_rows(lines, header)


def may_be_table(lines: Sequence[str], fields: Fields) -> bool:
    """Return whether a file has the shape of a table, which a few lines of prose can have too."""
    header = find_header(lines, fields.text)
    return header is not None and len(header.names) > 1 and _has_rows(lines, header)


def _has_rows(lines: Sequence[str], header: Header) -> bool:
    """Return whether most of the first rows have as many cells as the header."""
    rows = islice(_rows(enumerate(lines[header.line :]), header), _LINES_SEARCHED)
    fits = [isinstance(cells, list) and len(cells) == len(header.names) for *_, cells in rows]
    return 2 * sum(fits) > len(fits)


def read_table(lines: Iterator[str], fields: Fields, source: str, prefix: str) -> Iterator[Item]:
    """Yield each row's passages. A row without an id gets its number, after `prefix`."""
    start = list(islice(lines, _LINES_SEARCHED))
    if not any(map(str.strip, start)):
        return
    if (header := find_header(start, fields.text)) is None:
        first = next(line.strip() for line in start if line.strip())
        raise InputError(
            f'the table has no column "{fields.text}", and starts with {quote(first)}: name the '
            "column with --text-field, or read a file without a header with --from text",
            line=1,
        )
    text_column, id_column = _column(header, fields.text), _column(header, fields.id)
    named = [("--keep-field", name) for name in fields.keep]
    for option, name in named if fields.id == Fields().id else [("--id-field", fields.id), *named]:
        if _column(header, name) is None:
            cause = f'the table has no column "{name}" for {option}, only'
            raise InputError(f"{cause} {quote(', '.join(header.names))}", line=header.line)
    kept = {name: _column(header, name) for name in fields.keep}
    body = enumerate(chain(start[header.line :], lines), start=header.line + 1)
    for number, (line, content, cells) in enumerate(_rows(body, header), start=1):
        id = None
        try:
            if isinstance(cells, InputError):
                raise cells
            row: dict[int | None, str] = dict(enumerate(cells))
            id = one_line(row.get(id_column, "")).strip() or None
            metadata = tuple((name, row.get(column, "").strip()) for name, column in kept.items())
            document = Document(id or f"{prefix}{number}", metadata)
            yield from record_passages(row.get(text_column, ""), document, source, line)
        except InputError as error:
            yield Rejection(error.cause, source, line, id, content.rstrip("\n"), is_record=True)


def _first_row(lines: Sequence[str], delimiter: str) -> tuple[list[str], int]:
    """Return the first row's cells, and the number of its lines."""
    # The default limit, which is the whole process's, is that of a long article.
    csv.field_size_limit(max(csv.field_size_limit(), _LINES_SEARCHED * MAX_LINE_LENGTH))
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    return next(reader, []), reader.line_num


def _n_filled(cells: Sequence[str]) -> int:
    return sum(bool(cell.strip()) for cell in cells)


def _columns(names: Sequence[str], field: str) -> list[int]:
    """Return the field's columns. Case and spaces count only where they tell two apart."""
    plain = field.strip().casefold()
    alike = [n for n, name in enumerate(names) if name.strip().casefold() == plain]
    return [n for n in alike if names[n] == field] or alike


def _column(header: Header, field: str) -> int | None:
    if len(found := _columns(header.names, field)) > 1:
        raise InputError(f'two columns are named "{field}": rename one', line=header.line)
    return found[0] if found else None


def _rows(
    lines: Iterable[_Line], header: Header
) -> Iterator[tuple[int, str, list[str] | InputError]]:
    """Yield each row's first line, its text and its cells.

    A broken row spoils only its first line.
    """
    lines, width = iter(lines), len(header.names)
    given_back: deque[_Line] = deque()
    taken: list[_Line] = []

    def take() -> Iterator[str]:
        while line := given_back.popleft() if given_back else next(lines, None):
            taken.append(line)
            yield line[1]

    while True:
        taken.clear()
        reader = csv.reader(take(), delimiter=header.delimiter, skipinitialspace=True, strict=True)
        cells: list[str] | InputError
        try:
            cells = _fitted(next(reader), width)
            if len(taken) > 1 and all(_is_whole_row(text, header) for _, text in taken):
                raise csv.Error
        except StopIteration:
            return
        except (csv.Error, InputError) as error:
            given_back.extendleft(reversed(taken[1:]))
            del taken[1:]
            cells = _unquoted(taken[0][1], header, error)
        if isinstance(cells, InputError) or (any(map(str.strip, cells)) and cells != header.names):
            yield taken[0][0], "".join(text for _, text in taken), cells


def _is_whole_row(line: str, header: Header) -> bool:
    """Return whether a line of TSV has all its cells, so that stray quotes cannot join it."""
    cells = line.split("\t")
    return header.delimiter == "\t" and len(cells) == len(header.names) and bool(cells[0].strip())


def _fitted(cells: list[str], width: int) -> list[str]:
    if any(map(str.strip, cells[width:])):
        raise InputError(
            f"the row has {len(cells)} cells and the header {width}: put quotes around a text "
            "that holds the delimiter"
        )
    return cells[:width]


def _unquoted(line: str, header: Header, error: Exception) -> list[str] | InputError:
    """Split a line without regard to quotation marks, since many scripts quote nothing."""
    cells = line.rstrip("\n").split(header.delimiter)
    if len(cells) == len(header.names) and header.delimiter in ("\t", _NO_DELIMITER):
        return cells
    if isinstance(error, InputError):
        return error
    return InputError('a cell in quotes is not closed, or holds a " that is not doubled')
