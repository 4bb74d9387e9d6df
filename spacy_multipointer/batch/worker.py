"""What every engine runs in each of its processes: a model that parses chunk after chunk."""

import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import cast

from spacy.tokens import Doc, DocBin

from ..errors import InputError, MultipointerWarning
from ..pipeline.host.multipointer import Multipointer
from ..pipeline.senter import SentenceFinder
from ..tokens.storage.entries import doc_entries
from ..treebanks.formats.common import UnwritableError
from ..treebanks.formats.json_line import format_line
from ..treebanks.formats.limits import MAX_WORDS, too_long
from ..trees import Sentence
from .chunks import Chunk, Result, Settings
from .docs import clear_tags, given_in, make_doc, parsed_sentences, parsed_tables, store_ids
from .models import load_parser, predicts_tags, reads_tags
from .passages import Passage, Rejection
from .pieces import format_piece, format_sentences

# A memory zone frees all that is new, but spaCy caches no tokenization in one. So the vocabulary
# first grows to this size, which takes in the frequent words.
_LASTING_WORDS = 50_000
_HARMLESS = Passage("a", "", "", words=("a",), spaces=(False,), tags=("X",))


class Worker:
    def __init__(self, settings: Settings) -> None:
        self._format = settings.format
        self._nlp = load_parser(settings)
        self._parser = cast(Multipointer, self._nlp.get_pipe("multipointer"))
        self._inner = self._parser.pipeline
        self._reads_tags = reads_tags(self._inner)
        self._echoes_tags = (
            self._reads_tags and not predicts_tags(self._inner) and "tags" not in settings.given
        )

    def __call__(self, chunk: Chunk) -> Result:
        passages = [item for item in chunk if isinstance(item, Passage)]
        rejections = [item for item in chunk if isinstance(item, Rejection)]
        with warnings.catch_warnings(record=True) as caught, self.bounded_memory():
            warnings.simplefilter("always", MultipointerWarning)
            parsed = []
            for passage, doc in zip(passages, self.parse(passages), strict=True):
                if isinstance(doc, Doc):
                    parsed.append((doc, passage))
                else:
                    rejections.append(doc)
            output, n_sentences, n_words = self._format_docs(parsed, rejections)
        messages = list(dict.fromkeys(str(warning.message) for warning in caught))
        return Result(output, n_sentences, n_words, rejections, messages)

    @contextmanager
    def bounded_memory(self) -> Iterator[None]:
        """Free the block's new vocabulary at its end. Its Docs must not be used after that."""
        if len(self._nlp.vocab) < _LASTING_WORDS:
            yield
            return
        with self._nlp.memory_zone(), self._inner.memory_zone():
            yield

    def parse(self, passages: Sequence[Passage]) -> list[Doc | Rejection]:
        try:
            return list(self._parse(passages))
        except Exception as error:
            # A fault that is the model's or the machine's must not pass for one of the input.
            self._parse([_HARMLESS])
            if len(passages) == 1:
                (passage,) = passages
                reason = (
                    str(error) if isinstance(error, InputError) else f"parsing failed: {error!r}"
                )
                return [passage.rejected(reason)]
        middle = len(passages) // 2
        return self.parse(passages[:middle]) + self.parse(passages[middle:])

    def _parse(self, passages: Sequence[Passage]) -> list[Doc]:
        if self._reads_tags and not all(any(passage.tags) for passage in passages):
            message = "the model reads gold tags, and will parse input without tags badly"
            warnings.warn(message, MultipointerWarning, stacklevel=2)
        unparsed = [make_doc(self._nlp, each, with_tags=self._reads_tags) for each in passages]
        for doc in unparsed:
            if len(doc) > MAX_WORDS and (finder := self._sentence_finder()):
                # Finding the sentences takes a fraction of the time that parsing them does.
                _check_lengths(finder(doc.copy()))
        docs = self._annotate(unparsed, passages)
        for doc in docs:
            _check_lengths(doc)
            if self._echoes_tags:
                clear_tags(doc)
        return docs

    def _annotate(self, docs: list[Doc], passages: Sequence[Passage]) -> list[Doc]:
        if not any(in_file := list(map(given_in, passages))):
            return list(self._nlp.pipe(docs))
        request = self._parser.read_request(docs)
        given = [own or found for own, found in zip(in_file, request.given, strict=True)]
        self._parser.annotate(docs, replace(request, given=given))
        return docs

    def _sentence_finder(self) -> SentenceFinder | None:
        """Return the model's first component, if that finds sentences and needs no vectors."""
        first = self._inner.pipeline[0][1]
        has_vectors = self._inner.vocab.vectors_length
        return first if isinstance(first, SentenceFinder) and not has_vectors else None

    def _format_docs(
        self, parsed: Sequence[tuple[Doc, Passage]], rejections: list[Rejection]
    ) -> tuple[bytes, int, int]:
        if self._format == "spacy":
            docs = DocBin(store_user_data=True)
            sizes = []
            for doc, passage in parsed:
                sizes += [len(entry.rows) for entry in doc_entries(doc, None)]
                store_ids(doc, passage)
                docs.add(doc)
            return docs.to_bytes(), len(sizes), sum(sizes)
        if self._format == "jsonl":
            tables = [table for pair in parsed for table in parsed_tables(*pair)]
            piece = "".join(map(format_line, tables)).encode()
            return piece, len(tables), sum(len(table.words[0]) for table in tables)
        sentences = [sentence for pair in parsed for sentence in parsed_sentences(*pair)]
        if self._format.startswith("conll") and sentences and sentences[0].dependencies is None:
            message = f"the model gives no dependencies, so {self._format} gets no trees: use --to"
            warnings.warn(message, MultipointerWarning, stacklevel=2)
        try:
            piece = format_piece(sentences, self._format)
        except UnwritableError:
            sentences = list(self._writable(parsed, rejections))
            piece = format_piece(sentences, self._format)
        return piece, len(sentences), sum(len(sentence.words) for sentence in sentences)

    def _writable(
        self, parsed: Sequence[tuple[Doc, Passage]], rejections: list[Rejection]
    ) -> Iterator[Sentence]:
        for doc, passage in parsed:
            for sentence in parsed_sentences(doc, passage):
                try:
                    format_sentences([sentence], self._format)
                except UnwritableError as error:
                    # Crossing branches are no fault of the record's, and are not dropped unasked.
                    is_record = passage.is_record and self._format != "bracket"
                    place = passage.source, passage.line, sentence.id
                    rejections.append(Rejection(str(error), *place, sentence.text, is_record))
                else:
                    yield sentence


def _check_lengths(doc: Doc) -> None:
    """Refuse a sentence that is too long for any format to be read back."""
    if len(doc) > MAX_WORDS and max(map(len, doc.sents)) > MAX_WORDS:
        raise too_long()
