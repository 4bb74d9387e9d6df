"""Turn a file's bytes into lines of text."""

import codecs
import io
import re
import warnings
from collections.abc import Iterable, Iterator
from itertools import chain

from ..errors import InputError, MultipointerError, MultipointerWarning
from .formats.limits import MAX_LINE_LENGTH
from .streams import Stream

_UNDECLARED = ["utf-8", "utf-8-sig", "utf-16", "utf-32", "cp1252"]
_DECLARATION = re.compile(rb"\s*<\?xml[^>]*\sencoding\b")
# Nearly any bytes pass for Windows-1252. These are typical of other scripts, and of damaged UTF-8.
_NOT_WESTERN = re.compile(rb"[\xc2-\xc5][\x80-\xbf]|[\x80-\xff]{3,}|(?<!\w)[\x80-\xff]{2}(?!\w)")
# Web text has a stray NUL here and there, but not several in a row as binary data and UTF-16 do.
_NOT_TEXT = re.compile(r"(?:\0.?){4}|\0[\1-\10]", re.DOTALL)
_UNDECODED = re.compile("[\udc80-\udcff]")
_REMEDY = "name its encoding with --encoding, such as gb18030, big5 or latin-1"


class Decoder:
    """Decodes the files of one input, and warns of the first that it takes for Windows-1252."""

    def __init__(self, encoding: str | None = None, *, warns: bool = True) -> None:
        try:
            b"\0\0\0\0".decode(encoding or "utf-8", "ignore")
        except (LookupError, ValueError):
            raise MultipointerError(
                f"there is no encoding {encoding!r}: use a name such as utf-8, latin-1 or gb18030"
            ) from None
        # Files that are said to be GB2312 often hold characters of its successors.
        is_chinese = encoding and codecs.lookup(encoding).name in ("gb2312", "gbk")
        self._encoding = "gb18030" if is_chinese else encoding
        self._warns = warns

    def lines(self, stream: Stream) -> Iterator[str]:
        """Yield the lines, with `\\n` for any line end and without byte order marks.

        A byte that cannot be decoded becomes a surrogate, which `check_text` refuses.
        """
        newlines = io.IncrementalNewlineDecoder(None, translate=True)
        n_lines, rest = 0, ""
        try:
            for text in self._decode(stream):
                *lines, rest = (rest + newlines.decode(text)).split("\n")
                n_lines += len(lines)
                yield from [line.lstrip("\ufeff") + "\n" for line in lines]
                if len(rest) > MAX_LINE_LENGTH:
                    cause = f"the line is past the limit of {MAX_LINE_LENGTH:,} characters"
                    raise InputError(cause)
        except (InputError, UnicodeError) as error:
            cause = getattr(error, "cause", f"the text cannot be decoded: {_REMEDY}")
            raise InputError(cause, stream.name, n_lines + 1) from None
        # DOS programs end a file with Ctrl-Z.
        if rest := rest.lstrip("\ufeff").removesuffix("\x1a") + newlines.decode("", final=True):
            yield rest

    def _decode(self, stream: Stream) -> Iterator[str]:
        for block in stream.blocks:
            # ASCII shows nothing, so the encoding is named where other bytes first come.
            if block.isascii() and not self._encoding:
                yield block.decode()
                continue
            following = next(stream.blocks, b"")
            encoding = self._name_encoding(stream, (block + following).removesuffix(b"\x1a"))
            blocks = chain([block, following], stream.blocks)
            yield from codecs.iterdecode(blocks, encoding, "surrogateescape")

    def _name_encoding(self, stream: Stream, sample: bytes) -> str:
        """Return the encoding. One that is not recognised is called UTF-8, and so is refused."""
        import chardet

        is_declared = _DECLARATION.match(stream.head)
        found = chardet.detect(
            stream.head + sample if is_declared and stream.head.isascii() else sample,
            include_encodings=None if is_declared else _UNDECLARED,
            prefer_superset=True,
            compat_names=False,
        )
        name = found["encoding"] or "utf-8"
        if self._encoding and name not in ("utf-8-sig", "utf-16", "utf-32"):
            return self._encoding
        if is_declared or name != "cp1252":
            return name if found["confidence"] > 0.9 else "utf-8"
        if 3 * len(b"".join(_NOT_WESTERN.findall(sample))) > sum(byte > 127 for byte in sample):
            return "utf-8"
        if self._warns:
            self._warns = False
            message = "is not UTF-8 and is read as Latin-1; if it is not, use --encoding"
            warnings.warn(f"{stream.name} {message}", MultipointerWarning, stacklevel=2)
        return name


def check_text(lines: Iterable[str], source: str) -> Iterator[str]:
    """Pass on a `Decoder`'s lines, and raise an `InputError` at the first that is not text."""
    for number, line in enumerate(lines, start=1):
        if "\0" in line and _NOT_TEXT.search(line):
            raise InputError(f"this is not text; if it is UTF-16, {_REMEDY}", source, number)
        if not line.isascii() and _UNDECODED.search(line):
            raise InputError(f"the text cannot be decoded: {_REMEDY}", source, number)
        yield line
