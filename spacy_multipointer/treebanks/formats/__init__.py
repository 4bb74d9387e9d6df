"""Text to sentences and back, a module for each format.

A module's `read` takes lines and yields sentences. In place of a broken sentence it yields an
`InputError`, so that the caller can choose to go on. Its `write` takes sentences and yields text.
"""

from collections.abc import Callable, Iterable, Iterator
from importlib import import_module
from pathlib import PurePath
from typing import NamedTuple

from ...errors import InputError, MultipointerError
from ...trees import Sentence
from .layers import Layer


class Format(NamedTuple):
    module: str
    """The module that reads it. The versions of a format share one."""
    suffixes: tuple[str, ...]
    holds: Layer
    writer: str | None = "write"

    @property
    def read(self) -> Callable[..., Iterator[Sentence | InputError]]:
        return import_module(f"{__name__}.{self.module}").read

    @property
    def write(self) -> Callable[[Iterable[Sentence]], Iterator[str]]:
        if self.writer is None:
            raise MultipointerError(f"{self.module} is read but not written: use bracket or jsonl")
        return getattr(import_module(f"{__name__}.{self.module}"), self.writer)


_TREES = Layer.CONSTITUENTS | Layer.FUNCTIONS | Layer.TAGS | Layer.EMPTY_ELEMENTS
_COMMENTS = Layer.COMMENTS | Layer.DOCUMENTS
_BRACKETS = _TREES | Layer.COINDICES
_EXPORT = _TREES | Layer.IDS | _COMMENTS | Layer.MORPHOLOGY | Layer.SECONDARY_EDGES
_XML = _EXPORT | Layer.LEMMAS | Layer.COINDICES | Layer.COARSE_TAGS
_CONLLX = Layer.DEPENDENCIES | Layer.TAGS | Layer.COARSE_TAGS | Layer.LEMMAS | Layer.MORPHOLOGY
_CONLLU = _CONLLX | Layer.IDS | _COMMENTS | Layer.SPACING | Layer.UD_EXTRAS
_ALL = ~Layer(0)

FORMATS = {
    "text": Format("text", (".txt",), Layer.SPACING),
    "tokens": Format("tokens", (".tokens", ".tok"), Layer(0)),
    "bracket": Format(
        "bracket",
        (".bracket", ".brackets", ".mrg", ".ptb", ".tree", ".fid", ".prd", ".penn", ".tbf"),
        _BRACKETS,
    ),
    "discbracket": Format("discbracket", (".discbracket", ".dbr"), _BRACKETS | _COMMENTS),
    "discobrackets": Format("discbracket", (".discobrackets",), _BRACKETS, "write_words_apart"),
    "export": Format("export", (".export", ".negra"), _EXPORT | Layer.LEMMAS),
    "export3": Format("export", (), _EXPORT, "write_version_3"),
    "tiger": Format("tiger", (".xml", ".tiger"), _XML),
    "alpino": Format("alpino", (".alpino",), _XML),
    "conllu": Format("conllu", (".conllu", ".conll"), _CONLLU),
    "conllx": Format("conllu", (".conllx",), _CONLLX, "write_conllx"),
    "conll2012": Format("conll2012", (), _TREES | Layer.LEMMAS | Layer.IDS, None),
    "jsonl": Format("jsonl", (".jsonl",), _ALL),
    # Not text, and in need of spaCy: `treebanks.docbin` reads and writes it.
    "spacy": Format("spacy", (".spacy",), _ALL & ~(Layer.EMPTY_ELEMENTS | Layer.COINDICES)),
}

COMPRESSIONS = (".gz", ".xz", ".bz2", ".zst")


def get_format(name: str) -> Format:
    if name not in FORMATS:
        raise MultipointerError(f"there is no format {name!r}: use one of {', '.join(FORMATS)}")
    return FORMATS[name]


def uncompressed_name(name: str) -> PurePath:
    path = PurePath(name)
    return PurePath(path.stem if path.suffix.lower() in COMPRESSIONS else path.name)


def format_for_suffix(name: str) -> str | None:
    """Return the format that a file's name shows, if any."""
    suffix = uncompressed_name(name).suffix.lower()
    return next((key for key, format in FORMATS.items() if suffix in format.suffixes), None)
