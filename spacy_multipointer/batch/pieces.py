"""Output that workers format piece by piece, and that is then joined into one file."""

import re
import shutil
import warnings
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain

from ..errors import InputError, MultipointerWarning
from ..treebanks import open_output
from ..treebanks.formats import get_format, jsonl
from ..treebanks.output import Destination, open_binary_output
from ..treebanks.writing import Fitter
from ..trees import Sentence

# These number or wrap the sentences of a file, so their pieces travel as `jsonl`.
_WRITTEN_WHOLE = ("tiger", "alpino", "export", "export3")
_NEWDOC = re.compile(rb"^# newdoc id = .*\n(?:# document::.*\n)*", re.MULTILINE)


def format_sentences(sentences: Iterable[Sentence], format: str, *, warn: bool = False) -> str:
    """Return the text of a whole file."""
    if format == "jsonl":
        return "".join(jsonl.write(sentences))
    if format == "discbracket":
        # Only the document is worth a comment, since comments follow the tree on its line.
        sentences = (replace(sentence, comments=()) for sentence in sentences)
    fitter = Fitter(format, all_functions=False)
    text = "".join(get_format(format).write(fitter.fit(sentences)))
    if warn and (message := fitter.describe_losses()):
        warnings.warn(message, MultipointerWarning, stacklevel=2)
    return text


def format_piece(sentences: Sequence[Sentence], format: str) -> bytes:
    """Return the sentences as a piece. Any `UnwritableError` is raised here, not on joining."""
    text = format_sentences(sentences, format, warn=True)
    if format in _WRITTEN_WHOLE:
        return format_sentences(sentences, "jsonl").encode()
    return text.removeprefix(_header(format)).encode()


def write_pieces(pieces: Iterable[bytes], destination: Destination, format: str) -> None:
    """Join the pieces into the destination, which is opened first and replaced on success."""
    with open_binary_output(destination) as file:
        if format == "spacy":
            file.write(_merge_docbins(pieces))
        elif format in _WRITTEN_WHOLE:
            file.writelines(map(str.encode, get_format(format).write(_sentences(pieces))))
        elif format == "conllu":
            file.writelines(_without_repeated_newdocs(pieces))
        else:
            file.writelines(chain([_header(format).encode()], pieces))


def draw_pieces(pieces: Iterable[bytes]) -> None:
    """Show pieces of `jsonl` on the terminal, as pictures."""
    from ..draw import Figure, write_pictures

    readings = chain.from_iterable(map(_readings, _sentences(pieces)))
    figures = (Figure(sentence, caption=caption) for sentence, caption in readings)
    with open_output() as out:
        width = shutil.get_terminal_size().columns
        out.writelines(write_pictures(figures, "text", layer="both", width=width))


def _readings(sentence: Sentence) -> Iterator[tuple[Sentence, str | None]]:
    """Yield each alternative with its caption. The dependencies belong to the first."""
    if sentence.tree is None or not sentence.tree.next_best:
        yield sentence, sentence.id
        return
    for rank, tree in enumerate(sentence.alternatives, start=1):
        own = replace(sentence, tree=tree, dependencies=None if rank > 1 else sentence.dependencies)
        yield own, f"{sentence.id}, tree {rank}, confidence {tree.nodes[tree.root].confidence}"


def _without_repeated_newdocs(pieces: Iterable[bytes]) -> Iterator[bytes]:
    """Drop a piece's first `newdoc` if that document goes on from the piece before."""
    latest = b""
    for piece in pieces:
        newdocs = _NEWDOC.findall(piece)
        yield piece.removeprefix(latest) if newdocs[:1] == [latest] else piece
        latest = newdocs[-1] if newdocs else latest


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
