"""Bytes to lines of text, in the encoding that is given, declared or evident."""

import codecs
import io
import re
import warnings
from collections.abc import Callable, Iterable, Iterator
from itertools import chain

from ..errors import InputError, MultipointerError, MultipointerWarning
from ..formats.limits import MAX_LINE_LENGTH

__all__ = ["check_encoding", "decode_lines"]

_MARKS = {
    codecs.BOM_UTF8: "utf-8",
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}
_DECLARATION = re.compile(rb"""\s*<\?xml[^>]*\sencoding\s*=\s*["']([\w.:-]+)["']""")
_HIGH_RUN = re.compile(rb"[\x80-\xff]+")
_UTF8_CHARACTER = re.compile(rb"[\xc2-\xdf][\x80-\xbf]|[\xe0-\xef][\x80-\xbf]{2}")
_REMEDY = "name its encoding with --encoding, such as gb18030, big5 or latin-1"
# Files that say they are GB2312 often hold characters of its successors.
_SUPERSETS = {"gb2312": "gb18030", "gbk": "gb18030"}
_EVIDENCE_SIZE = 1 << 16


def check_encoding(encoding: str) -> str:
    try:
        b"\0\0\0\0".decode(encoding, "ignore")
    except (LookupError, ValueError):
        raise MultipointerError(
            f"there is no encoding {encoding!r}: use a name such as utf-8, latin-1 or gb18030"
        ) from None
    name = codecs.lookup(encoding).name
    return _SUPERSETS.get(name, name)


def decode_lines(
    head: bytes, blocks: Iterable[bytes], encoding: str | None, on_guess: Callable[[], None]
) -> Iterator[str]:
    """Lines that end in `\\n`, without byte order marks. `on_guess` is told of Latin-1."""
    encoding = next((name for mark, name in _MARKS.items() if head.startswith(mark)), encoding)
    if encoding is None and (match := _DECLARATION.match(head)):
        try:
            encoding = check_encoding(match[1].decode())
        except MultipointerError as error:
            raise InputError(str(error), line=1) from None
        # A declaration that can be read as ASCII is not in UTF-16, whatever it says.
        encoding = None if encoding.startswith(("utf-16", "utf-32")) else encoding
        if encoding in ("iso8859-1", "iso8859-15", "cp1252"):
            blocks = _doubting(blocks, encoding)
    texts = _decode(blocks, encoding) if encoding else _decode_undeclared(iter(blocks), on_guess)

    newlines = io.IncrementalNewlineDecoder(None, translate=True)
    n_lines, rest = 0, ""
    try:
        for text in texts:
            if "\0" in text:
                line = n_lines + text.count("\n", 0, text.index("\0")) + 1
                raise InputError(f"this is not text; if it is UTF-16, {_REMEDY}", line=line)
            *lines, rest = (rest + newlines.decode(text)).split("\n")
            n_lines += len(lines)
            yield from [line.lstrip("\ufeff") + "\n" for line in lines]
            if len(rest) > MAX_LINE_LENGTH:
                raise InputError(f"the line is past the limit of {MAX_LINE_LENGTH:,} characters")
    except InputError as error:
        raise InputError(error.cause, error.source, error.line or n_lines + 1) from None
    # DOS programs end a file with Ctrl-Z.
    if rest := rest.lstrip("\ufeff").removesuffix("\x1a") + newlines.decode("", final=True):
        yield rest


def _doubting(blocks: Iterable[bytes], declared: str) -> Iterator[bytes]:
    """`iconv` and editors change a file's encoding and leave its declaration."""
    blocks = iter(blocks)
    for block in blocks:
        if block.isascii():
            yield block
            continue
        if all(not _UTF8_CHARACTER.sub(b"", run) for run in _HIGH_RUN.findall(block)):
            message = (
                f"an XML file declares {declared} and is read so, but looks like UTF-8; "
                "if it is, use --encoding utf-8"
            )
            warnings.warn(message, MultipointerWarning, stacklevel=2)
        yield from chain([block], blocks)


def _decode(blocks: Iterable[bytes], encoding: str) -> Iterator[str]:
    decoder = codecs.getincrementaldecoder(encoding)()
    for block in chain(blocks, [b""]):
        try:
            yield decoder.decode(block, final=not block)
        except UnicodeError as error:
            if isinstance(error, UnicodeDecodeError):
                yield error.object[: error.start].decode(encoding, "ignore")
            raise InputError(f"the text is not valid {encoding}: {_REMEDY}") from None


def _decode_undeclared(blocks: Iterator[bytes], on_guess: Callable[[], None]) -> Iterator[str]:
    """ASCII needs no choice, so the first other bytes decide."""
    for block in blocks:
        if block.isascii():
            yield block.decode("ascii")
            continue
        while len(block) < _EVIDENCE_SIZE and (more := next(blocks, b"")):
            block += more
        rest = chain([block], blocks)
        if _is_mostly_utf8(block):
            yield from _decode(rest, "utf-8")
        elif _looks_multibyte(block):
            yield block[: next(_HIGH_RUN.finditer(block)).start()].decode("ascii")
            raise InputError(f"the text is neither UTF-8 nor Latin-1: {_REMEDY}")
        else:
            on_guess()
            # Windows-1252 is Latin-1 with quotes and dashes in place of unused control codes.
            yield from _decode(rest, "cp1252")


def _is_mostly_utf8(data: bytes) -> bool:
    """A UTF-8 file with a damaged byte must not be read as Latin-1."""
    try:
        codecs.getincrementaldecoder("utf-8")().decode(data, final=len(data) < _EVIDENCE_SIZE)
    except UnicodeDecodeError:
        runs = _HIGH_RUN.findall(data)
        return 4 * sum(not _UTF8_CHARACTER.sub(b"", run) for run in runs) >= len(runs)
    return True


def _looks_multibyte(data: bytes) -> bool:
    """In Latin-1, accented letters stand alone or in twos and threes beside plain letters."""
    n_latin = n_other = 0
    for run in _HIGH_RUN.finditer(data):
        start, end = run.span()
        in_word = data[start - 1 : start].isalpha() or data[end : end + 1].isalpha()
        if end - start == 1 or (end - start <= 3 and in_word):
            n_latin += end - start
        else:
            n_other += end - start
    return 2 * n_other > n_latin
