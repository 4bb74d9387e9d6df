"""Bytes to lines of text, in the encoding that is given or declared, or else UTF-8 or Latin-1."""

import codecs
import io
import re
import warnings
from collections.abc import Callable, Iterable, Iterator
from itertools import chain

from ..errors import InputError, MultipointerError, MultipointerWarning
from .formats.limits import MAX_LINE_LENGTH

_BYTE_ORDER_MARKS = {
    codecs.BOM_UTF8: "utf-8",
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}
_XML_DECLARATION = re.compile(rb"""\s*<\?xml[^>]*\sencoding\s*=\s*["']([\w.:-]+)["']""")
_NON_ASCII_RUN = re.compile(rb"[\x80-\xff]+")
# In Latin-1, accented letters stand alone, or in twos and threes beside plain letters.
_LATIN1_RUN = re.compile(
    rb"(?<![\x80-\xff])(?:[\x80-\xff]|(?<=[A-Za-z])[\x80-\xff]{2,3}|[\x80-\xff]{2,3}(?=[A-Za-z]))"
    rb"(?![\x80-\xff])"
)
_REMEDY = "name its encoding with --encoding, such as gb18030, big5 or latin-1"
# Files that say they are GB2312 often hold characters of its successors.
_SUPERSETS = {"gb2312": "gb18030", "gbk": "gb18030"}
_SAMPLE_SIZE = 1 << 16
# Text from the web has a NUL here and there. UTF-16 has many, and a crash leaves them in a row.
_STRAY_NULS = 1 / 20
_ZERO_FILL = "\0" * 16


class GuessWarner:
    """Warns of the first file of an input that is read as Latin-1."""

    has_warned = False

    def __call__(self, name: str) -> None:
        if not self.has_warned:
            self.has_warned = True
            message = f"{name} is not UTF-8 and is read as Latin-1; if it is not, use --encoding"
            warnings.warn(message, MultipointerWarning, stacklevel=2)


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
    marked = (name for mark, name in _BYTE_ORDER_MARKS.items() if head.startswith(mark))
    if encoding := next(marked, encoding):
        texts = _decode(blocks, encoding)
    else:
        texts = _decode_unnamed(iter(blocks), _declared_encoding(head), on_guess)

    newlines = io.IncrementalNewlineDecoder(None, translate=True)
    n_lines, n_characters, n_nuls, rest = 0, 0, 0, ""
    try:
        for text in texts:
            n_characters += len(text)
            n_nuls += text.count("\0")
            if n_nuls > _STRAY_NULS * n_characters or (n_nuls and _ZERO_FILL in text):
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


def _declared_encoding(head: bytes) -> str | None:
    """expat would read this itself, but it knows no multi-byte encoding such as GB18030."""
    match = _XML_DECLARATION.match(head)
    try:
        encoding = check_encoding(match[1].decode()) if match else None
    except MultipointerError as error:
        raise InputError(str(error), line=1) from None
    # A declaration that can be read as ASCII is not in UTF-16, whatever it says.
    return None if encoding and encoding.startswith(("utf-16", "utf-32")) else encoding


def _decode(blocks: Iterable[bytes], encoding: str) -> Iterator[str]:
    decoder = codecs.getincrementaldecoder(encoding)()
    for block in chain(blocks, [b""]):
        try:
            yield decoder.decode(block, final=not block)
        except UnicodeError as error:
            if isinstance(error, UnicodeDecodeError):
                yield error.object[: error.start].decode(encoding, "ignore")
            raise InputError(f"the text is not valid {encoding}: {_REMEDY}") from None


def _decode_unnamed(
    blocks: Iterator[bytes], declared: str | None, on_guess: Callable[[], None]
) -> Iterator[str]:
    """ASCII needs no choice, so the first other bytes decide.

    charset-normalizer cannot choose here: it takes Dutch such as `één` for GB18030, even in UTF-8.
    """
    if declared and declared not in ("iso8859-1", "iso8859-15", "cp1252"):
        yield from _decode(blocks, declared)
        return
    for sample in blocks:
        if sample.isascii():
            yield sample.decode()
            continue
        size = len(sample) + _SAMPLE_SIZE
        while len(sample) < size and (more := next(blocks, b"")):
            sample += more
        runs = _NON_ASCII_RUN.findall(sample)
        utf8_share = sum(run.decode(errors="ignore").encode() == run for run in runs) / len(runs)
        latin1_share = sum(map(len, _LATIN1_RUN.findall(sample))) / sum(map(len, runs))
        encoding = declared or "utf-8"
        if declared and utf8_share > 1 / 2:
            # `iconv` and editors change a file's encoding and leave its declaration.
            message = (
                f"an XML file declares {declared} and is read so, but looks like UTF-8; "
                "if it is, use --encoding utf-8"
            )
            warnings.warn(message, MultipointerWarning, stacklevel=2)
        elif not declared and utf8_share < 1 / 4 and latin1_share >= 2 / 3:
            on_guess()
            # Windows-1252 is Latin-1 with quotes and dashes in place of unused control codes.
            encoding = "cp1252"
        yield from _decode(chain([sample], blocks), encoding)
