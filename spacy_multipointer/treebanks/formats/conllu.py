"""CoNLL-U, and its forerunner CoNLL-X: a line for each word, a blank one after each sentence."""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from itertools import chain

from ...errors import InputError
from ...trees import NO_HEAD, DependencyTree, ExtraRow, Sentence, TreeError, Word
from ...trees.sentence import PartialArc
from ...trees.transforms.contractions import split_contractions
from .common import (
    ESCAPE_CODE,
    Repair,
    attempt,
    escape_character,
    one_line,
    quote,
    unescape_characters,
)
from .conll_columns import COLUMNS, declared_columns, from_2009, is_2009_row, reorder_columns
from .conllu_ids import SentenceIds, original_comment, read_original
from .documents import with_newdoc
from .limits import MAX_PARTS, check_size, too_long

_NO_SPACE = "SpaceAfter=No"
_FIRST_COMMENTS = ("# sent_id", "# global.columns")
_FIRST_WORD = ("1\t", "1 ")
_ID_COMMENT = re.compile(r"sent_id(?:\s*=\s*|\s+)(.*)")
_TEXT_COMMENT = re.compile(r"text\s*=")
_RANGE = re.compile(r"([0-9]{1,6})-([0-9]{1,6})")
_EMPTY_NODE = re.compile(r"[0-9]+\.[0-9]+")
_SPACES = re.compile(r"[ \t]+")
_SPECIAL = re.compile(rf"[\0\t\n\r]|#(?={ESCAPE_CODE}[#\0\t\n\r])")


def read(lines: Iterable[str], partial: bool = False) -> Iterator[Sentence | InputError]:
    """Yield the sentences. With `partial`, they have `partial_arcs`, which may lack heads."""
    block: list[tuple[int, str]] = []
    has_rows = False
    names: tuple[str, ...] = COLUMNS
    for number, line in enumerate(chain(lines, [None]), start=1):
        text = (line or "").strip(" \t\r\n")
        # An id or a first word starts a sentence, even where the blank line is missing.
        starts = text.startswith(_FIRST_COMMENTS) or (
            has_rows and names[0] == "ID" and _restarts(text, block)
        )
        if has_rows and (not text or starts):
            if len(block) <= MAX_PARTS:
                repairs: list[Repair] = []
                result = attempt(_parse, block, names, repairs, partial)
                if line is None and isinstance(result, Sentence) and _lacks_words(result):
                    cause = "the file ends before this sentence has all the words of its `text`"
                    result = InputError(cause, line=block[0][0])
                yield from (*repairs, result)
            block, has_rows = [], False
        if text.startswith("#") and (declared := declared_columns(text[1:])):
            names = declared
            if names != COLUMNS:
                continue
        if text and len(block) <= MAX_PARTS:
            block.append((number, text))
            has_rows = has_rows or not text.startswith("#")
            if len(block) > MAX_PARTS:
                has_rows = True
                yield too_long(block[0][0])
    if any(_ID_COMMENT.match(text[1:].strip()) for _, text in block):
        yield InputError("the file ends before the words of this sentence", line=block[0][0])


def _restarts(text: str, block: Sequence[tuple[int, str]]) -> bool:
    return text.startswith(_FIRST_WORD) and not block[-1][1].startswith(
        ("#", "0.", "1-", *_FIRST_WORD)
    )


def _lacks_words(sentence: Sentence) -> bool:
    """Return whether the words stop short of the `text`, as in a file cut between two lines."""
    words = "".join(_surface(sentence).split())
    comments = filter(_TEXT_COMMENT.match, sentence.comments)
    texts = ("".join(comment.partition("=")[2].split()) for comment in comments)
    return any(text != words and text.startswith(words) for text in texts)


def _split(text: str, line: int, *, may_be_short: bool) -> list[str]:
    columns = text.split("\t")
    if len(columns) == 10 and all(columns):
        return columns
    spaced = _SPACES.split(text)
    if len(spaced) == 10 and not may_be_short:
        return spaced
    if len(columns) == 10:
        return [column or "_" for column in columns]
    # CoNLL-X files often leave out the two columns for projective heads.
    if may_be_short:
        return [*(spaced if len(spaced) == 8 else (column or "_" for column in columns)), "_", "_"]
    found = len(columns) if len(columns) > 1 else len(spaced)
    raise InputError(f"expected 10 columns, but found {found} in {quote(text)}", line=line)


def _parse(
    block: list[tuple[int, str]], names: Sequence[str], repairs: list[Repair], partial: bool
) -> Sentence:
    if names != COLUMNS:
        block = reorder_columns(block, names)
    elif is_2009_row(next(text for _, text in block if not text.startswith("#"))):
        block = from_2009(block, repairs)
    comments, extra_rows, lines = [], [], []
    rows: list[list[str]] = []
    all_short = all(text.count("\t") == 7 or len(_SPACES.split(text)) == 8 for _, text in block)
    for line, text in block:
        if text.startswith("#"):
            comments.append(text[1:].removeprefix(" "))
            continue
        columns = _split(text, line, may_be_short=all_short)
        if columns[0] == str(len(rows) + 1):
            rows.append(columns)
            lines.append(line)
        elif _RANGE.fullmatch(columns[0]) or _EMPTY_NODE.fullmatch(columns[0]):
            extra_rows.append(ExtraRow(len(rows), tuple(columns)))
        else:
            cause = f"expected the word number {len(rows) + 1}, not {quote(columns[0])}"
            raise InputError(cause, line=line)
    words = list(map(_word, rows))
    for start, end, columns_of_range in _ranges(extra_rows):
        if not 0 <= start < end <= len(words):
            cause = f"the range {columns_of_range[0]} is outside the sentence"
            raise InputError(cause, line=block[0][0])
        _space_range(words, start, end, columns_of_range)

    place, id = _find_id(comments)
    if id and comments[place + 1 :] and (original := read_original(id, comments[place + 1])):
        id = original
        comments[place : place + 2] = [f"sent_id = {id}"]
    dependencies = None if partial else _dependencies(rows, lines, repairs)
    arcs = tuple(_partial_arcs(rows, lines)) if partial else ()
    sentence = Sentence(tuple(words), None, dependencies, id, (), tuple(extra_rows), None, arcs)
    # The writer puts these two back in the same places.
    if comments[:1] == [f"sent_id = {id}"]:
        del comments[0]
    if comments[-1:] == [f"text = {_surface(sentence)}".rstrip(" ")] and not _has_text(
        comments[:-1]
    ):
        del comments[-1]
    return check_size(replace(sentence, comments=tuple(comments)), block[0][0])


def _find_id(comments: Sequence[str]) -> tuple[int, str | None]:
    """Return the place and the value of the first `sent_id` comment, or 0 and None."""
    found = (
        (n, m[1]) for n, comment in enumerate(comments) if (m := _ID_COMMENT.fullmatch(comment))
    )
    return next(found, (0, None))


def _word(columns: Sequence[str]) -> Word:
    lemma, pos, tag, morph, _, _, enhanced, misc = [None if c == "_" else c for c in columns[2:]]
    if enhanced is not None and enhanced.isdecimal():
        # CoNLL-X has a projective head and its label here, which would be invalid CoNLL-U.
        enhanced = misc = None
    space_after = misc is None or _NO_SPACE not in misc.split("|")
    misc = None if misc == _NO_SPACE else misc
    lemma = lemma and unescape_characters(lemma)
    text = unescape_characters(columns[1])
    return Word(text, tag, pos, lemma, morph, space_after, False, enhanced, misc)


def _ranges(extra_rows: Iterable[ExtraRow]) -> Iterator[tuple[int, int, tuple[str, ...]]]:
    """Yield each multiword token's words, like a slice, and its columns."""
    for _, columns in extra_rows:
        if match := _RANGE.fullmatch(columns[0]):
            yield int(match[1]) - 1, int(match[2]), columns


def _space_range(words: list[Word], start: int, end: int, columns: Sequence[str]) -> None:
    """Set a multiword token's spacing. `Do` and `n't` have no space, but `zu dem` for `zum` has."""
    if "".join(word.text for word in words[start:end]) == columns[1]:
        words[start : end - 1] = [w._replace(space_after=False) for w in words[start : end - 1]]
    if _NO_SPACE in columns[9].split("|"):
        words[end - 1] = words[end - 1]._replace(space_after=False)


def _dependencies(
    rows: Sequence[Sequence[str]], lines: Sequence[int], repairs: list[Repair]
) -> DependencyTree | None:
    if all(row[6] == "_" for row in rows):
        return None
    heads = [_head(row[6], line) for row, line in zip(rows, lines, strict=True)]
    # Released treebanks have this slip, and the rest of such a tree is sound.
    for word in [word for word, head in enumerate(heads) if word == head and NO_HEAD in heads]:
        heads[word] = NO_HEAD
        cause = f"word {word + 1} is its own head, and is read as a further root"
        repairs.append(Repair(cause, line=lines[word]))
    try:
        return DependencyTree(tuple(heads), tuple(row[7] for row in rows))
    except TreeError as error:
        raise InputError(str(error), line=lines[error.node or 0]) from None


def _partial_arcs(rows: Sequence[Sequence[str]], lines: Sequence[int]) -> Iterator[PartialArc]:
    for word, (row, line) in enumerate(zip(rows, lines, strict=True), start=1):
        head = None if row[6] == "_" else _head(row[6], line)
        if head is not None and head >= len(rows):
            raise InputError(f"the head of word {word} is outside the sentence", line=line)
        yield PartialArc(head, "" if row[7] == "_" else row[7])


def _head(column: str, line: int) -> int:
    if not (column.isdecimal() and len(column) < 10):
        remedy = ": `parse --given heads` fills in the missing ones" * (column == "_")
        raise InputError(f"the head {quote(column)} is not a word's number or 0{remedy}", line=line)
    return int(column) - 1


def _has_text(comments: Iterable[str]) -> bool:
    return any(map(_TEXT_COMMENT.match, comments))


def _surface(sentence: Sentence) -> str:
    """Return the text, with multiword tokens as they were written."""
    pieces = [word.text + " " * word.space_after for word in sentence.words]
    for start, end, columns in _ranges(sentence.extra_rows):
        token = columns[1] + " " * (_NO_SPACE not in columns[9].split("|"))
        pieces[start:end] = [token, *[""] * (end - start - 1)]
    return one_line("".join(pieces)).strip(" ")


def write(sentences: Iterable[Sentence]) -> Iterator[str]:
    document = None
    with closing(SentenceIds()) as ids:
        for number, sentence in enumerate(map(split_contractions, sentences), start=1):
            comments = _comments(sentence, number, ids)
            if sentence.document != document:
                document = sentence.document
                comments = with_newdoc(comments, document)
            yield _format(sentence, comments)


def _format(sentence: Sentence, comments: Iterable[str]) -> str:
    in_range = {n for start, end, _ in _ranges(sentence.extra_rows) for n in range(start, end)}
    rows = [
        [*columns, _note(word.enhanced), _note(word.misc if n in in_range else _misc(word))]
        for n, (word, columns) in enumerate(zip(sentence.words, _rows(sentence), strict=True))
    ]
    for position, extra in reversed(sentence.extra_rows):
        rows.insert(position, list(extra))
    lines = [f"# {one_line(comment)}".rstrip(" ") for comment in comments]
    return "\n".join([*lines, *map("\t".join, rows)]) + "\n\n"


def write_conllx(sentences: Iterable[Sentence]) -> Iterator[str]:
    for sentence in sentences:
        yield "".join("\t".join(columns) + "\t_\t_\n" for columns in _rows(sentence)) + "\n"


def _comments(sentence: Sentence, number: int, ids: SentenceIds) -> list[str]:
    """Return the sentence's own comments, with the id and the text that CoNLL-U requires."""
    comments = [c for c in sentence.comments if declared_columns(c) in (None, COLUMNS)]
    place, stated = _find_id(comments)
    id = sentence.id or stated or str(number)
    written = ids.take(id)
    if stated is None:
        comments.insert(0, f"sent_id = {written}")
    elif stated != written or "=" not in comments[place]:
        comments[place] = f"sent_id = {written}"
    if written != id:
        comments.insert(place + 1, original_comment(id))
    return comments if _has_text(comments) else [*comments, f"text = {_surface(sentence)}"]


def _rows(sentence: Sentence) -> Iterator[list[str]]:
    """Yield the first eight columns, which both versions have."""
    arcs = sentence.dependencies
    for n, word in enumerate(sentence.words):
        values = word.text, word.lemma, word.pos, word.tag, word.morph
        arc = (str(arcs.heads[n] + 1), arcs.labels[n]) if arcs else (None, None)
        columns = (_SPECIAL.sub(escape_character, v) if v else "_" for v in (*values, *arc))
        yield [str(n + 1), *columns]


def _note(column: str | None) -> str:
    """Return a DEPS or MISC column. Those are read as they are written, without escapes."""
    return (column and one_line(column).strip(" ")) or "_"


def _misc(word: Word) -> str:
    entries = word.misc.split("|") if word.misc else []
    if word.space_after:
        return "|".join(entry for entry in entries if entry != _NO_SPACE)
    return "|".join(entries if _NO_SPACE in entries else [*entries, _NO_SPACE])
