"""Read the sentences of a treebank, in any format and any number of files."""

import warnings
from collections.abc import Iterator, Sequence
from pathlib import PurePath

from ..errors import InputError, MultipointerWarning, raise_error
from ..trees import Document, Sentence
from .formats import FORMATS
from .inputs import PLAIN_FORMATS, ErrorHandler, InputFile, is_about_corpus, open_inputs
from .shard_check import SHARD_NAME
from .streams import Source

_NAMES_SHOWN = 3


class TreebankReader(Iterator[Sentence]):
    """An iterator over sentences that knows where they come from."""

    def __init__(self, located: Iterator[tuple[InputFile, Sentence]]) -> None:
        self._located = located
        self._file: InputFile | None = None
        self._ahead: Sentence | None = None
        self._document = Document("")

    def __next__(self) -> Sentence:
        if self._ahead is not None:
            sentence, self._ahead = self._ahead, None
            return sentence
        previous = self._file
        self._file, sentence = next(self._located)
        if sentence.document is not None:
            self._document = sentence.document
        elif self._file is not previous:
            # A shard goes on with the document of the one before it.
            whole = whole_of(self._file.name)
            if previous is None or whole != whole_of(previous.name):
                self._document = Document(whole)
        return sentence

    @property
    def format(self) -> str | None:
        """The format of the latest sentence, or else the first. `None` if there is none."""
        file = self._current_file()
        return None if file is None else file.format

    @property
    def source(self) -> str | None:
        """The file of the latest sentence, or else the first. `None` if there is none."""
        file = self._current_file()
        return None if file is None else file.name

    @property
    def document(self) -> Document:
        """The latest sentence's document, or else one named after its file or folder of shards."""
        self._current_file()
        return self._document

    def _current_file(self) -> InputFile | None:
        if self._file is None:
            self._ahead = next(self, None)
        return self._file


def whole_of(name: str) -> str:
    """Return a shard's folder, or any other file's own name."""
    path = PurePath(name)
    return str(path.parent) if SHARD_NAME.match(path.name) else name


def read_treebank(
    source: Source,
    *,
    format: str | None = None,
    encoding: str | None = None,
    on_error: ErrorHandler | None = None,
) -> TreebankReader:
    """Stream the `Sentence`s of a file, a folder or an archive, of `-`, or of several of those.

    `format` and `encoding` default to what each file shows. In a folder or an archive, files that
    hold no treebank, or none in the given `format`, are passed over with a warning. A fault raises
    `InputError`, unless `on_error` takes it: then reading goes on with the next sentence.

    The iterator that is returned has the latest sentence's `format`, `source` and `document`.
    """
    files = open_inputs(source, format=format, encoding=encoding, on_error=on_error)
    return TreebankReader(_locate(files, format, on_error or raise_error))


def list_names(paths: Sequence[str]) -> str:
    """Return the first few files' names, and the number of the others."""
    names = ", ".join(PurePath(path).name for path in paths[:_NAMES_SHOWN])
    return f"{names} and {len(paths) - _NAMES_SHOWN} more" if len(paths) > _NAMES_SHOWN else names


def _locate(
    files: Iterator[InputFile], format: str | None, report: ErrorHandler
) -> Iterator[tuple[InputFile, Sentence]]:
    n_read, passed = 0, []
    for file in files:
        if file.is_blank:
            continue
        is_other = file.shown_format != (None if format in PLAIN_FORMATS else file.format)
        if file.is_member and (is_other or is_about_corpus(file.name)):
            passed.append(file.name)
        elif format is None and file.shown_format is None:
            report(file.fault or _unknown_format(file.name))
        else:
            n_read += 1
            for sentence in file.sentences():
                yield file, sentence
    if names := list_names(passed):
        wanted = f"{format} file" if format else "treebank"
        if not n_read:
            raise InputError(f"found no {wanted}, only {names}")
        warnings.warn(
            f"passed over what is no {wanted}: {names}", MultipointerWarning, stacklevel=3
        )


def _unknown_format(name: str) -> InputError:
    cause = f"the content shows no treebank format: name one with --from ({', '.join(FORMATS)})"
    return InputError(cause, name, 1)
