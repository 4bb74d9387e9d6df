"""Documents whose markup would be parsed as prose, or that hold no plain text at all."""

import re

from ..errors import InputError
from ..treebanks.formats import uncompressed_name
from ..treebanks.streams import Stream

_SAVE = "save it as plain text"
_REMEDIES = {
    "an HTML page": "extract its text, or parse it with its markup by --from text",
    "an RTF document": _SAVE,
    "a PDF document": "extract its text, for example with pdftotext",
    "a Word document": _SAVE,
    "a Word or Excel file in the old binary format": f"{_SAVE} or as CSV",
    "an Excel workbook": "save it as CSV",
    "an OpenDocument file": f"{_SAVE} or as CSV",
}
_STARTS = {
    "an HTML page": re.compile(
        rb"(?:\s|<\?xml[^>]*>|<!--.*?-->)*+<(?:!doctype\s+html|html|head|body)[\s>]", re.I | re.S
    ),
    "an RTF document": re.compile(rb"\s*\{\\rtf"),
    "a PDF document": re.compile(rb"\s*%PDF-"),
    "a Word or Excel file in the old binary format": re.compile(rb"\xd0\xcf\x11\xe0"),
}
# These are zip archives, which show what they are by a member.
_MEMBERS = {
    "/word/document.xml": "a Word document",
    "/xl/workbook.xml": "an Excel workbook",
    "/META-INF/manifest.xml": "an OpenDocument file",
}


def refuse_document(stream: Stream, path: str) -> InputError | None:
    """The fault, if the stream is a document, or shows that the input at `path` is one."""
    # Without its mark and its zeros, the start of UTF-16 reads as ASCII too.
    head = stream.head.lstrip(b"\xef\xbb\xbf\xff\xfe").replace(b"\0", b"")
    kind = next((kind for kind, start in _STARTS.items() if start.match(head)), None)
    if kind is None and uncompressed_name(stream.name).suffix.lower() in (".html", ".htm"):
        kind = "an HTML page" if head.lstrip().startswith(b"<") else None
    if stream.is_member:
        kind = _MEMBERS.get(stream.name.removeprefix(path))
    return InputError(f"this is {kind}: {_REMEDIES[kind]}", path) if kind else None
