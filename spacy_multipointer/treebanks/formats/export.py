"""The NEGRA export format (Brants, 1997): a line for each node. Version 4 adds lemmas.

The number of columns shows the version, `--` or `_` means no value, and `%%` comments are kept.
Sentences are written with distinct numbers, and any other id in a comment `original_id=...`.
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from ...errors import InputError
from ...trees import ROOT_LABEL, Node, SecondaryEdge, Sentence, Word
from .common import (
    EMPTY_TAGS,
    ESCAPE_CODE,
    attempt,
    build_tree,
    escape_character,
    one_line,
    phrases_bottom_up,
    quote,
    require_tree,
    unescape_characters,
    value_or_none,
)
from .documents import all_comments
from .limits import MAX_PARTS, check_size, too_long
from .numbering import Numbering

_FIRST_PHRASE = 500
_KEYWORD = re.compile(r"#(BOS|EOS|BOT|EOT|FORMAT)(?:[ \t]+|$)(.*)")
_PHRASE = re.compile(r"#([5-9][0-9]{2}|[1-9][0-9]{3,5})")
_COLUMN_NAMES = re.compile(r"%%\s*word\s.*\bparent\b")
_ID_COMMENT = "original_id="
_SEPARATORS = re.compile(r"[ \t]+"), re.compile(r" *\t[ \t]*")
_SPECIAL = re.compile(
    r"[^\S\xa0]|[\0\ufeff]|^%(?=%)|^#(?=(?:BOS|EOS|BOT|EOT|FORMAT|[0-9]{3,6})$)"
    rf"|#(?={ESCAPE_CODE}[#\s\0\ufeff])"
)

_Row = tuple[int, list[str]]
"""A line's number and its columns, as in version 4."""


@dataclass
class _Record:
    line: int
    id: str | None
    comments: list[str]
    lines: list[tuple[int, str]] = field(default_factory=list)


def read(lines: Iterable[str]) -> Iterator[Sentence | InputError]:
    record: _Record | None = None
    comments: list[str] = []
    # Lines are ignored in a #BOT table, and in the rest of a sentence that has been reported.
    version, in_header, ignoring = 4, True, False
    for number, line in enumerate(lines, start=1):
        text = line.strip(" \t\r\n")
        match = _KEYWORD.fullmatch(text) if text.startswith("#") else None
        keyword = match[1] if match else None
        if match and keyword == "BOS":
            if record is not None:
                yield InputError("the sentence that starts here has no #EOS", line=record.line)
            fields, _, comment = match[2].partition("%%")
            id = unescape_characters(fields.split()[0]) if fields.split() else None
            record, comments = _Record(number, id, [*comments, comment.strip()]), []
            in_header = ignoring = False
        elif record is not None and keyword == "EOS":
            yield attempt(_parse, record, version)
            record = None
        elif record is not None:
            if text:
                record.lines.append((number, text))
            if len(record.lines) > MAX_PARTS:
                yield too_long(record.line)
                record, ignoring = None, True
        elif match and keyword != "EOS":
            version = (3 if match[2].startswith("3") else 4) if keyword == "FORMAT" else version
            ignoring, comments = keyword == "BOT", []
        elif text.startswith("%%"):
            if not _COLUMN_NAMES.match(text) and len(comments) < MAX_PARTS:
                comments.append(text[2:].strip())
        elif text and not ignoring and (keyword or not in_header or _is_row(text)):
            yield InputError(f"there is no #BOS before {quote(text)}", line=number)
            ignoring = True
    if record is not None:
        cause = "the file ends before the #EOS of the sentence that starts here"
        yield InputError(cause, line=record.line)


def _split(text: str, version: int) -> tuple[list[str], str] | None:
    """Return a line's columns and its comment, if it fits the version."""
    for separator in _SEPARATORS:
        columns, comment = separator.split(text), ""
        if "%%" in text:
            ends = (n for n in range(version + 2, len(columns)) if columns[n].startswith("%%"))
            end = next(ends, len(columns))
            columns, comment = columns[:end], " ".join(columns[end:])[2:].strip()
        if version == 3:
            columns.insert(1, "--")
        if len(columns) >= 6 and len(columns) % 2 == 0 and all(map(str.isdecimal, columns[5::2])):
            return columns, comment
    return None


def _is_row(text: str) -> bool:
    return bool(_split(text, 3) or _split(text, 4))


def _split_rows(record: _Record, declared: int) -> tuple[list[_Row], list[str]]:
    """Return the rows and comments. The columns decide the version, which is often misstated."""
    misfits = []
    for version in (declared, 7 - declared):
        split = [(number, text, _split(text, version)) for number, text in record.lines]
        misfits.append([n for n, text, fit in split if not fit and not text.startswith("%%")])
        if not misfits[-1]:
            break
    else:
        raise InputError(
            "expected the columns word, lemma (in version 4), tag, morphology, function and "
            "parent, then a function and a parent for each secondary edge",
            line=min(misfits, key=len)[0],
        )
    parents = {"0", *(fit[0][0][1:] for _, _, fit in split if fit)}
    rows, comments = [], list(record.comments)
    for number, text, fit in split:
        if fit and (not text.startswith("%%") or fit[0][5] in parents):
            rows.append((number, fit[0]))
            comments.append(fit[1])
        else:
            comments.append(text[2:].strip())
    return rows, list(filter(None, comments))


def _count_words(rows: list[_Row]) -> int:
    """Return how many rows are words. They come first, and `#2024` can be one."""
    n_words = len(rows)
    while n_words and _PHRASE.fullmatch(rows[n_words - 1][1][0]):
        n_words -= 1
    used = {str(_FIRST_PHRASE), *(parent for _, columns in rows for parent in columns[5::2])}
    while n_words < len(rows) and rows[n_words][1][0][1:] not in used:
        n_words += 1
    return n_words


def _parse(record: _Record, version: int) -> Sentence:
    rows, comments = _split_rows(record, version)
    n_words = _count_words(rows)
    numbers = {"0": n_words}
    for node, (line, columns) in enumerate(rows[n_words:], start=n_words + 1):
        if numbers.setdefault(columns[0][1:], node) != node:
            raise InputError(f"there are two phrases {columns[0]}", line=line)

    words, nodes, edges = [], [], []
    for position, (line, columns) in enumerate(rows):
        for parent in columns[5::2]:
            if parent not in numbers:
                raise InputError(f"the parent {parent} is no phrase of this sentence", line=line)
        lemma, tag, morph, function = map(_value, columns[1:5])
        if position < n_words:
            text = unescape_characters(columns[0])
            words.append(Word(text, tag, None, lemma, morph, is_empty=tag in EMPTY_TAGS))
            nodes.append(Node(numbers[columns[5]], "", function))
        else:
            nodes.append(Node(numbers[columns[5]], tag or columns[2], function, morph=morph))
        for role, parent in zip(columns[6::2], columns[7::2], strict=True):
            node = position + (position >= n_words)
            edges.append(SecondaryEdge(node, numbers[parent], _value(role)))
    nodes.insert(n_words, Node(-1, ROOT_LABEL))
    lines = [line for line, _ in rows]
    lines.insert(n_words, record.line)
    tree = build_tree(nodes, n_words, edges, lines)
    id = record.id
    if original := next((text for text in comments if text.startswith(_ID_COMMENT)), None):
        comments.remove(original)
        id = unescape_characters(original.removeprefix(_ID_COMMENT)) or id
    sentence = Sentence(tuple(words), tree, id=id, comments=tuple(comments))
    return check_size(sentence, record.line)


def _value(column: str) -> str | None:
    return value_or_none(column) and unescape_characters(column)


def write(sentences: Iterable[Sentence]) -> Iterator[str]:
    yield "#FORMAT 4\n%% word\tlemma\ttag\tmorph\tedge\tparent\tsecedge\n"
    numbering = Numbering()
    for sentence in sentences:
        yield _format(sentence, numbering.take(sentence.id), lemmas=True)


def write_version_3(sentences: Iterable[Sentence]) -> Iterator[str]:
    yield "#FORMAT 3\n%% word\ttag\tmorph\tedge\tparent\tsecedge\n"
    numbering = Numbering()
    for sentence in sentences:
        yield _format(sentence, numbering.take(sentence.id), lemmas=False)


def _format(sentence: Sentence, number: int, *, lemmas: bool) -> str:
    tree = require_tree(sentence)
    phrases = phrases_bottom_up(tree)
    names = {phrase: str(name) for name, phrase in enumerate(phrases, start=_FIRST_PHRASE)}
    names[tree.root] = "0"
    secondary: dict[int, list[str]] = {}
    for child, parent, function in tree.secondary_edges:
        secondary.setdefault(child, []).extend([_column(function), names[parent]])

    comments = [f"%% {one_line(comment)}" for comment in all_comments(sentence)]
    id = sentence.id or str(number)
    if id != str(number) or any(_ID_COMMENT in comment for comment in comments):
        comments.insert(0, f"%% {_ID_COMMENT}" + _column(id).replace("\xa0", "#xA0#"))
    # Other programs keep only the comment on the #BOS line.
    lines = [*comments[:-1], " ".join(["#BOS", str(number), *comments[-1:]])]
    for position in (*range(tree.n_words), *phrases):
        node = tree.nodes[position]
        if position < tree.n_words:
            word = sentence.words[position]
            name, values = _column(word.text), [word.lemma, word.tag or word.pos, word.morph]
        else:
            name, values = f"#{names[position]}", [None, node.label, node.morph]
        columns = map(_column, [*values[0 if lemmas else 1 :], node.function])
        lines.append("\t".join([name, *columns, names[node.parent], *secondary.get(position, ())]))
    return "\n".join([*lines, f"#EOS {number}\n"])


def _column(value: str | None) -> str:
    return _SPECIAL.sub(escape_character, value) if value else "--"
