"""Word embeddings that start from a word2vec text file, which the trained model does not need."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from spacy.language import Language
from spacy.tokens import Doc
from spacy.vectors import Vectors

from ..errors import InputError, MultipointerError, raise_error
from ..ml.inputs.lexicon import word_key
from ..tokens.words import Words
from ..treebanks.encodings import Decoder
from ..treebanks.streams import find_streams

_REMEDY = "give word2vec's text format (-binary 0): on each line a word, then its numbers"


def start_from_word2vec(nlp: Language, *, path: Path | None, extra_words: int) -> None:
    """Have each encoder start its word embeddings from the word2vec file at `path`.

    It reads the file once it sees the training data, so that only the vectors of those words and of
    the file's first `extra_words` are ever held.
    """
    if path is None:
        return
    if not Path(path).is_file():
        raise MultipointerError(f"There is no word2vec file {path}. Correct paths.word2vec.")
    models = [getattr(component, "model", None) for _, component in nlp.pipeline]
    for node in {node for model in models if model for node in model.walk()}:
        if learn := node.attrs.get("learn_vocabulary"):
            node.attrs["learn_vocabulary"] = partial(_learn, learn, path, extra_words)


def _learn(
    learn: Callable[..., None], path: Path, extra_words: int, model: Any, docs: Sequence[Doc]
) -> None:
    vocab = docs[0].vocab
    table = _read(path, set(map(word_key, Words(docs).types[0])), extra_words)
    keys = [vocab.strings.add(word) for word in table]
    original = vocab.vectors
    vocab.vectors = Vectors(strings=vocab.strings, data=np.stack([*table.values()]), keys=keys)
    try:
        learn(model, docs, pretrained_words=len(table))
    finally:
        vocab.vectors = original


def _read(path: Path, wanted: set[str], n_first: int) -> dict[str, NDArray[np.float32]]:
    table: dict[str, NDArray[np.float32]] = {}
    width = 0
    decode = Decoder(warns=False).lines
    lines = (line for stream in find_streams(path, raise_error) for line in decode(stream))
    for number, line in enumerate(lines, start=1):
        # Only ASCII's white space parts the fields. word2vec cuts long words inside a character.
        fields = line.encode(errors="replace").split()
        if not fields:
            continue
        if not width and len(fields) == 2 and b"".join(fields).isdigit():
            width = int(fields[1])
            continue
        width = width or len(fields) - 1
        if not 0 < width < len(fields):
            raise InputError(f"expected {width or 'some'} numbers: {_REMEDY}", str(path), number)
        word = b" ".join(fields[:-width]).decode()
        if len(table) < n_first or word_key(word) in wanted:
            table.setdefault(word, _parse_vector(fields[-width:], path, number))
    if not any(word_key(word) in wanted for word in table):
        raise InputError("no word of the training data is in the file", str(path))
    return table


def _parse_vector(fields: list[bytes], path: Path, number: int) -> NDArray[np.float32]:
    try:
        return np.asarray_chkfinite(list(map(float, fields)), np.float32)
    except ValueError:
        raise InputError(f"this is no vector: {_REMEDY}", str(path), number) from None
