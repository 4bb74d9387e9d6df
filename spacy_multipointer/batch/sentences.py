"""Texts parsed in this process, as sentences that are never written out and read back."""

import gc
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing

from spacy.tokens import Doc

from ..trees import Sentence
from .chunks import Chunk, Results, Settings, make_chunks
from .docs import parsed_sentences
from .models import default_threads, model_folder
from .passages import Item, Passage, Rejection
from .reporting import Reporter
from .worker import Worker


class _CollectingWorker(Worker):
    """Leaves each chunk's sentences, with their files, in `parsed` instead of formatting them."""

    parsed: list[tuple[str, Sentence]]

    def _format_docs(
        self, parsed: Sequence[tuple[Doc, Passage]], rejections: list[Rejection]
    ) -> tuple[bytes, int, int]:
        self.parsed = [(p.source, each) for doc, p in parsed for each in parsed_sentences(doc, p)]
        return b"", len(self.parsed), sum(len(sentence.words) for _, sentence in self.parsed)


def parse_sentences(
    items: Iterable[Item],
    reporter: Reporter,
    settings: Settings,
    *,
    show_progress: bool,
    n_bytes: int | None,
) -> Iterator[tuple[str, Sentence]]:
    """Yield each parsed sentence with its file. The parses are those that `parse` writes."""
    worker = _CollectingWorker(
        settings._replace(n_threads=default_threads(model_folder(settings.model)))
    )
    # Otherwise each full collection visits all of spaCy.
    gc.freeze()

    def engine(chunks: Iterable[Chunk]) -> Results:
        yield from map(worker, chunks)

    parse = reporter.watch(engine, show_progress=show_progress, n_bytes=n_bytes)
    with closing(parse(make_chunks(items))) as results:
        for _ in results:
            yield from worker.parsed
