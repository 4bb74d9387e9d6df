"""Output that workers format piece by piece, and that is then joined into one file."""

import shutil
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain

from ..errors import InputError
from ..treebanks import open_output
from ..treebanks.formats import get_format, jsonl
from ..treebanks.output import Destination, open_binary_output
from ..treebanks.writing import Fitter
from ..trees import Sentence

# An XML document numbers or wraps its sentences, so its pieces travel as `jsonl`.
_WRITTEN_WHOLE = ("tiger", "alpino")


def format_sentences(sentences: Iterable[Sentence], format: str) -> str:
    """The text of a whole file."""
    if format == "discbracket":
        # Comments would follow the tree on its line.
        sentences = (replace(sentence, comments=()) for sentence in sentences)
    if format not in ("jsonl", "conllu"):
        sentences = Fitter(format, all_functions=False).fit(sentences)
    return "".join(get_format(format).write(sentences))


def format_piece(sentences: Sequence[Sentence], format: str) -> bytes:
    format = "jsonl" if format in _WRITTEN_WHOLE else format
    return format_sentences(sentences, format).removeprefix(_header(format)).encode()


def write_pieces(pieces: Iterable[bytes], destination: Destination, format: str) -> None:
    """The destination is opened before the first piece is asked for, and replaced on success."""
    with open_binary_output(destination) as file:
        if format == "spacy":
            file.write(_merge_docbins(pieces))
        elif format in _WRITTEN_WHOLE:
            file.writelines(map(str.encode, get_format(format).write(_sentences(pieces))))
        else:
            file.writelines(chain([_header(format).encode()], pieces))


def draw_pieces(pieces: Iterable[bytes]) -> None:
    """Show pieces of `jsonl` on the terminal, as pictures."""
    from ..draw import Figure, write_pictures

    figures = (Figure(sentence, caption=sentence.id) for sentence in _sentences(pieces))
    with open_output() as out:
        width = shutil.get_terminal_size().columns
        out.writelines(write_pictures(figures, "text", layer="both", width=width))


def _header(format: str) -> str:
    return "".join(get_format(format).write([]))


def _sentences(pieces: Iterable[bytes]) -> Iterator[Sentence]:
    for result in jsonl.read(line.decode() for piece in pieces for line in piece.splitlines()):
        if isinstance(result, InputError):
            raise result
        yield result


def _merge_docbins(pieces: Iterable[bytes]) -> bytes:
    from spacy.tokens import DocBin

    docs = DocBin(store_user_data=True)
    for piece in pieces:
        docs.merge(DocBin(store_user_data=True).from_bytes(piece))
    return docs.to_bytes()
