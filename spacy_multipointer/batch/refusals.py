"""Refuse documents whose markup would be parsed as prose, or that hold no plain text at all."""

import re
from collections.abc import Sequence

from ..errors import InputError
from ..treebanks.formats import uncompressed_name
from ..treebanks.streams import Stream

_HTML = re.compile(
    r"(?:\s|<\?xml[^>]*>|<!--.*?-->)*+<(?:!doctype\s+html|html|head|body)[\s>]", re.I | re.S
)
_CAUSES = {
    "html": "an HTML page: extract its text, or parse it with its markup by --from text",
    "rtf": "an RTF document: save it as plain text",
    "pdf": "a PDF document: extract its text, for example with pdftotext",
    "docx": "a Word document: save it as plain text",
    "xlsx": "an Excel workbook: save it as CSV",
    "pptx": "a PowerPoint presentation: save it as plain text",
    "office": "a Word or Excel file in the old binary format: save it as plain text or as CSV",
    **dict.fromkeys(["odt", "ods", "odp"], "an OpenDocument file: save it as plain text or as CSV"),
}


def refuse_document(stream: Stream, head: Sequence[str] = ()) -> InputError | None:
    """Return the fault if the stream, whose first lines are `head`, is such a document."""
    start = "".join(head).lstrip()
    has_suffix = uncompressed_name(stream.name).suffix.lower() in (".html", ".htm")
    is_html = _HTML.match(start) or (has_suffix and start.startswith("<"))
    # filetype knows only some of the files in this container.
    kind = "office" if stream.head.startswith(b"\xd0\xcf\x11\xe0") else stream.kind
    cause = _CAUSES.get("html" if is_html else kind or "")
    return InputError(f"this is {cause}", stream.name) if cause else None
