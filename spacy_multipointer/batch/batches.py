"""A parser for the rows of a table, as Ray Data's `map_batches` takes it."""

import hashlib
from collections.abc import Mapping
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np

from ..errors import InputError, MultipointerError
from ..treebanks.formats import get_format
from ..treebanks.formats.common import UnwritableError, one_line
from ..trees import Document
from .chunks import Settings
from .docs import parsed_sentences
from .passages import Passage, Rejection
from .pieces import format_sentences
from .records import record_passages
from .worker import Worker


class BatchParser:
    """Parses the texts in a batch of rows, for Ray Data's `map_batches` or on its own.

    `model` is a built-in model, a package or a folder, and is loaded once. `to` is any format but
    `spacy`. A row's id is in `id_column`, or else is a checksum of its text. Sentences of over
    `max_length` words are parsed in parts, `continuous` gives trees without gaps, `n_best` adds
    alternatives to `jsonl`, and `gpu` runs the model on a GPU, for which Ray needs `num_gpus=1`.
    """

    def __init__(
        self,
        model: str | Path,
        *,
        to: str = "jsonl",
        text_column: str = "text",
        id_column: str = "id",
        max_length: int | None = None,
        gpu: bool = False,
        continuous: bool = False,
        n_best: int = 1,
    ) -> None:
        if get_format(to).module == "spacy":
            raise MultipointerError("the column `parse` holds text: use a format such as jsonl")
        self._format, self._text_column, self._id_column = to, text_column, id_column
        self._worker = Worker(Settings(str(model), to, max_length, gpu, continuous, n_best=n_best))

    def __call__(self, batch: Mapping[str, Any]) -> dict[str, Any]:
        """Return the batch's columns, and two more of which one is empty in each row.

        `parse` holds the row's sentences as the text of a file, and `error` why there are none.
        """
        if self._text_column not in batch:
            raise MultipointerError(
                f"there is no column {self._text_column!r}, only {list(batch)}: set text_column"
            )
        texts = list(batch[self._text_column])
        ids = batch.get(self._id_column, [None] * len(texts))
        rows = [_read_row(text, id) for text, id in zip(texts, ids, strict=True)]
        parses, errors = [], []
        with self._worker.bounded_memory():
            docs = iter(self._worker.parse([part for parts, _ in rows for part in parts]))
            for parts, error in rows:
                sentences = []
                for part, doc in zip(parts, islice(docs, len(parts)), strict=True):
                    if isinstance(doc, Rejection):
                        error = doc.reason
                    else:
                        sentences += parsed_sentences(doc, part)
                try:
                    parses.append("" if error else format_sentences(sentences, self._format))
                except UnwritableError as fault:
                    parses.append("")
                    error = str(fault)
                errors.append(error)
        return {**batch, "parse": np.array(parses, object), "error": np.array(errors, object)}


def _read_row(text: object, id: object) -> tuple[list[Passage], str]:
    if not isinstance(text, str):
        return [], "the text is no string"
    if id is None:
        # A row's number is not known here, since any worker may get any batch.
        id = hashlib.sha256(text.encode(errors="replace")).hexdigest()[:16]
    try:
        return list(record_passages(text, Document(one_line(str(id))), "")), ""
    except InputError as error:
        return [], error.cause
