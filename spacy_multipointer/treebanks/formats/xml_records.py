"""Stream the sentence elements of an XML file. Nothing outside the file is ever loaded."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from xml.parsers import expat

from ...errors import InputError
from .common import Repair, UnwritableError, quote
from .limits import MAX_DEPTH, MAX_ENTITIES, MAX_ENTITY_LENGTH, MAX_PARTS, too_deep, too_long

DECLARATION = '<?xml version="1.0" encoding="UTF-8"?>\n'

_FEED_SIZE = 1 << 16
# The elements around a tree take a few levels of their own.
_MAX_ELEMENT_DEPTH = MAX_DEPTH + 20
_REFERENCE = re.compile(r"&([A-Za-z_][\w.-]*);")
_NEXT_DOCUMENT = re.compile(r"(?=<\?xml\s)")
_FORBIDDEN = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_ESCAPES = {"&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;"}
_ESCAPES |= {character: f"&#{ord(character)};" for character in "\t\n\r"}
_SPECIAL = re.compile(f"[{''.join(_ESCAPES)}]|{_FORBIDDEN.pattern}")


@dataclass(slots=True)
class Element:
    name: str
    attributes: dict[str, str]
    line: int
    parent: int
    """The parent's place in the record, or -1."""
    texts: list[str] = field(default_factory=list)


def find_records(lines: Iterable[str], name: str) -> Iterator[list[Element] | InputError]:
    """Yield each element of this name, followed by the elements inside it in document order.

    Documents may follow each other, as `cat` leaves them. A fault in the XML ends its document.
    """
    document: _Document | None = None
    for number, line in enumerate(lines, start=1):
        for text in _NEXT_DOCUMENT.split(line) if "<?xml" in line else (line,):
            if document is not None and text.startswith("<?xml") and text[5:6].isspace():
                yield from document.flush(final=True)
                document = None
            if document is None:
                if not text.strip():
                    continue
                document, text = _Document(name, number), text.lstrip()
            document.pending.append(text)
            document.size += len(text)
            if document.size > _FEED_SIZE:
                yield from document.flush(final=False)
    if document is not None:
        yield from document.flush(final=True)


class _Document:
    def __init__(self, name: str, first_line: int) -> None:
        self.pending: list[str] = []
        self.size = 0
        self._name, self._offset = name, first_line - 1
        self._next_line = first_line
        self._done: list[list[Element] | InputError] = []
        self._record: list[Element] = []
        self._open: list[int] = []
        self._depth = 0
        self._entities = {"amp", "lt", "gt", "quot", "apos"}
        self._failed = self._has_doctype = False
        self._parser = parser = expat.ParserCreate("utf-8")
        parser.buffer_text = True
        parser.StartElementHandler = self._start
        parser.EndElementHandler = self._end
        parser.CharacterDataHandler = self._text
        parser.StartDoctypeDeclHandler = self._doctype
        parser.EntityDeclHandler = self._declare

    def flush(self, *, final: bool) -> list[list[Element] | InputError]:
        text, self.pending, self.size = "".join(self.pending), [], 0
        if self._failed:
            return []
        try:
            self._parser.Parse(text, final)
        except expat.ExpatError as error:
            cause = f"the XML is not well-formed: {expat.ErrorString(error.code)}"
            if final and self._depth and error.code in _TRUNCATED:
                cause = "the file ends in the middle of the XML"
            self._fail(InputError(cause, line=self._offset + error.lineno))
        except InputError as error:
            self._fail(error)
        if self._has_doctype:
            self._check_references(text)
        self._next_line += text.count("\n")
        done, self._done = self._done, []
        return done

    def _fail(self, error: InputError) -> None:
        self._done.append(error)
        self._failed = True

    def _check_references(self, text: str) -> None:
        """Where a DTD might define an entity, expat silently drops it from the word."""
        for match in _REFERENCE.finditer(text):
            if match[1] not in self._entities and not self._failed:
                line = self._next_line + text.count("\n", 0, match.start())
                self._done = [r for r in self._done if isinstance(r, list) and r[-1].line < line]
                cause = f"the entity {match[0]} is not defined in the file; no DTD is loaded"
                self._fail(InputError(cause, line=line))

    @property
    def _line(self) -> int:
        return self._offset + self._parser.CurrentLineNumber

    def _start(self, name: str, attributes: dict[str, str]) -> None:
        self._depth += 1
        if self._depth > _MAX_ELEMENT_DEPTH:
            raise too_deep(self._line)
        name = name.rpartition(":")[2]
        if name == "subcorpus" and "external" in attributes:
            cause = (
                f"the subcorpus {quote(attributes['external'])} is not loaded: read its file too"
            )
            self._done.append(Repair(cause, line=self._line))
        if self._open and name == self._name:
            raise InputError(f"the <{name}> before this one is not closed", line=self._line)
        if self._open or name == self._name:
            if len(self._record) > MAX_PARTS:
                raise too_long(self._record[0].line)
            parent = self._open[-1] if self._open else -1
            self._open.append(len(self._record))
            self._record.append(Element(name, attributes, self._line, parent))

    def _end(self, _name: str) -> None:
        self._depth -= 1
        if self._open and self._open.pop() == 0:
            self._done.append(self._record)
            self._record = []

    def _text(self, text: str) -> None:
        if self._open and not text.isspace():
            self._record[self._open[-1]].texts.append(text)

    def _doctype(self, *_: object) -> None:
        self._has_doctype = True

    def _declare(self, name: str, _is_parameter: bool, value: str | None, *_: object) -> None:
        self._entities.add(name)
        if value is None:
            cause = f"the entity {name} is external, and those are never loaded"
        elif _REFERENCE.search(value) or len(value) > MAX_ENTITY_LENGTH:
            cause = (
                f"the entity {name} is past the limit: at most {MAX_ENTITY_LENGTH} characters, "
                "and no other entities"
            )
        elif len(self._entities) > MAX_ENTITIES:
            cause = f"the file is past the limit of {MAX_ENTITIES:,} entities"
        else:
            return
        raise InputError(cause, line=self._line)


_TRUNCATED = {
    expat.errors.codes[message]
    for message in (expat.errors.XML_ERROR_NO_ELEMENTS, expat.errors.XML_ERROR_UNCLOSED_TOKEN)
}


def escape(text: str) -> str:
    if not _SPECIAL.search(text):
        return text
    if _FORBIDDEN.search(text):
        raise UnwritableError(
            f"XML cannot hold the control character in {quote(text)}: write another format"
        )
    return _SPECIAL.sub(lambda match: _ESCAPES[match[0]], text)


def format_attributes(attributes: Mapping[str, object]) -> str:
    """Return the attributes as XML, without those that are `None`."""
    return "".join(f' {k}="{escape(str(v))}"' for k, v in attributes.items() if v is not None)
