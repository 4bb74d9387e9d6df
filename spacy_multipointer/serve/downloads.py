"""Sentences as a file to save: a picture, or a treebank in any format."""

import threading
from collections.abc import Sequence
from typing import Any, NamedTuple, get_args

from ..draw import IMAGE_FORMATS, Figure, PictureFormat, write_pictures
from ..errors import MultipointerError
from ..treebanks.docbin import write_docbin
from ..treebanks.formats import FORMATS, get_format
from ..treebanks.writing import Fitter
from ..trees import Sentence

PICTURE_FORMATS = [name for name in get_args(PictureFormat) if name != "text"]
TREEBANK_FORMATS = [name for name, format in FORMATS.items() if format.writer]

# The library that renders a PNG is not safe for threads.
_RENDERING = threading.Lock()


class Download(NamedTuple):
    """A file's name and content, and what its format has lost."""

    name: str
    data: bytes
    losses: str = ""


def make_download(sentences: Sequence[Sentence], format: Any) -> Download:
    """Write the sentences in one of the picture or treebank formats."""
    if format in PICTURE_FORMATS:
        return Download(f"tree.{format}", _draw(sentences, format))
    suffixes = get_format(format).suffixes or (".export",)
    if format == "bracket" and any(s.tree and s.tree.is_discontinuous for s in sentences):
        raise MultipointerError(
            "plain brackets cannot hold a phrase with a gap. Save as discbracket, or without gaps"
        )
    fitter = Fitter(format, all_functions=False)
    fitted = fitter.fit(sentences)
    if format == "spacy":
        data = write_docbin(fitted)
    else:
        data = "".join(get_format(format).write(fitted)).encode()
    return Download(f"trees{suffixes[0]}", data, fitter.describe_losses())


def _draw(sentences: Sequence[Sentence], format: PictureFormat) -> bytes:
    figures = map(Figure, sentences)
    if format not in IMAGE_FORMATS:
        return "".join(write_pictures(figures, format, layer="both")).encode()
    from ..draw.images import write_image

    with _RENDERING:
        return write_image(figures, format, "both", ())
