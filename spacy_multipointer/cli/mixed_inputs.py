"""Inputs that may hold trees, which are read, or texts, which are parsed."""

import shutil
import sys
import tempfile
import warnings
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, suppress
from itertools import groupby, tee
from pathlib import Path
from typing import NamedTuple

from ..batch.chunks import Settings
from ..batch.corpus_reader import CorpusReader
from ..batch.files import plain_size
from ..batch.paragraphs import Lines
from ..batch.records import Fields
from ..batch.reporting import Reporter
from ..batch.tables import TABLE_FORMATS
from ..errors import InputError, MultipointerWarning
from ..query.report import Hit
from ..treebanks import read_treebank
from ..treebanks.reader import list_names
from ..trees import Document
from .options import use_one_thread
from .selection import read_hits
from .transforming import transform

# An input that starts with more faults than this is taken to hold no trees.
_MOST_FAULTS = 100


class Reading(NamedTuple):
    """The options of the same names. The last three are for texts."""

    format: str | None
    encoding: str | None
    skip_errors: bool
    model: str
    lines: Lines | None
    fields: Fields


def read_or_parse(
    inputs: Sequence[str], reading: Reading, empty: str, punctuation: str
) -> Iterator[Hit]:
    """Yield the sentences of each input, transformed as `empty` and `punctuation` say."""
    with ExitStack() as stack:
        # An input is read twice, first to see what it holds, and a pipe can be read only once.
        copies = {_copy(name, stack): name for name in inputs if _is_pipe(name)}
        paths = {name: path for path, name in copies.items()}
        shown = {path: "<stdin>" if name == "-" else name for path, name in copies.items()}
        try:
            for hit in _hits(
                [paths.get(name, name) for name in inputs], reading, empty, punctuation
            ):
                yield _renamed(hit, shown[hit.source]) if hit.source in shown else hit
        except InputError as error:
            source = shown.get(error.source or "", error.source)
            raise InputError(error.cause, source, error.line) from None


def _is_pipe(name: str) -> bool:
    return name == "-" or Path(name).is_fifo()


def _copy(name: str, stack: ExitStack) -> str:
    path = Path(stack.enter_context(tempfile.TemporaryDirectory()), "stdin")
    if name == "-" and sys.stdin.isatty():
        print("Type a text, and end it with Ctrl-D on a line of its own.", file=sys.stderr)
    source = sys.stdin.buffer if name == "-" else stack.enter_context(open(name, "rb"))  # noqa: SIM115
    with path.open("wb") as copy:
        shutil.copyfileobj(source, copy)
    return str(path)


def _renamed(hit: Hit, name: str) -> Hit:
    is_unnamed = hit.document.id in (hit.source, "stdin")
    return hit._replace(source=name, document=Document(name) if is_unnamed else hit.document)


def _hits(paths: Sequence[str], reading: Reading, empty: str, punctuation: str) -> Iterator[Hit]:
    for has_trees, group in groupby(paths, lambda path: _has_trees(path, reading)):
        if has_trees:
            with read_hits(list(group), *reading[:3], empty, punctuation, False) as hits:
                yield from _noting_missing_fields(hits, reading.fields.keep)
        else:
            parsed, same = tee(_parse(list(group), reading))
            sentences = transform((hit.sentence for hit in same), empty, punctuation)
            yield from (hit._replace(sentence=next(sentences)) for hit in parsed)


def _noting_missing_fields(hits: Iterator[Hit], names: Sequence[str]) -> Iterator[Hit]:
    """Trees bring the columns that `parse` has kept, and no others can be had."""
    unseen = set(names)
    for hit in hits:
        if unseen:
            unseen.difference_update(dict(hit.document.metadata))
        yield hit
    for name in sorted(unseen):
        message = f'the trees have no field "{name}": give --keep-field to `parse` as well'
        warnings.warn(message, MultipointerWarning, stacklevel=2)


def _has_trees(path: str, reading: Reading) -> bool:
    if reading.format in TABLE_FORMATS:
        return False
    faults: list[InputError] = []

    def note(error: InputError) -> None:
        faults.append(error)
        if len(faults) > _MOST_FAULTS:
            raise error

    with warnings.catch_warnings(action="ignore"), suppress(InputError):
        reader = read_treebank(
            path, format=reading.format, encoding=reading.encoding, on_error=note
        )
        first = next(reader, None)
        return first is not None and (first.tree or first.dependencies) is not None
    return False


def _parse(paths: Sequence[str], reading: Reading) -> Iterator[Hit]:
    format, encoding, skip_errors, model, lines, fields = reading
    reader = CorpusReader(paths, format=format, encoding=encoding, lines=lines, fields=fields)
    reporter = Reporter(reader, skip_errors=skip_errors, has_shards=False)
    items = reporter.items()
    print(f"Parsing the texts with --model {model}.", file=sys.stderr)
    use_one_thread()
    from ..batch.sentences import parse_sentences

    shows = sys.stderr.isatty()
    size = plain_size(paths) if shows else None
    parsed = parse_sentences(items, reporter, Settings(model), show_progress=shows, n_bytes=size)
    for source, group in groupby(parsed, lambda pair: pair[0]):
        for number, (_, sentence) in enumerate(group, start=1):
            yield Hit(source, number, sentence, sentence.document or Document(source))
    if reader.blank_files:
        message = f"there is no text, and so no row, for {list_names(reader.blank_files)}"
        warnings.warn(message, MultipointerWarning, stacklevel=2)
    if reporter.n_rejected:
        print(f"Set aside {reporter.n_rejected:,} that could not be parsed.", file=sys.stderr)
