"""What a run tells its user along the way: progress, warnings, and records that are set aside."""

import sys
import warnings
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import closing
from itertools import chain
from threading import RLock

from tqdm import tqdm

from ..errors import InputError, MultipointerError, MultipointerWarning
from .affixes import check_symbols
from .chunks import Chunk, Engine, Result, Results
from .corpus_reader import CorpusReader
from .passages import Item, Passage, Rejection

# An input that starts with this many bad records is taken to be the wrong kind of file.
_HOPELESS = 1_000
# With shards, the rest can be looked up.
_SHOWN_BESIDE_SHARDS = 20


class Reporter:
    """Reports on a run. It sets aside bad records and rows, and with `skip_errors` any fault."""

    def __init__(self, reader: CorpusReader, *, skip_errors: bool, has_shards: bool) -> None:
        self.n_rejected = 0
        self._reader = reader
        self._skips = skip_errors or has_shards
        self._n_shown = _SHOWN_BESIDE_SHARDS if has_shards else sys.maxsize
        self._has_shards = has_shards
        self._insists = skip_errors
        self._warnings: set[str] = set()

    def items(self) -> Iterator[Item]:
        """Return the reader's items.

        Its start is read at once, so that a wrong input fails at once.
        """
        items = self._screened()
        start: list[Item] = []
        for item in items:
            start.append(item)
            if isinstance(item, Passage) or len(start) == _HOPELESS:
                break
        rejections = [item for item in start if isinstance(item, Rejection)]
        if rejections and rejections == start and not (self._insists and len(start) == _HOPELESS):
            raise rejections[0].error
        return chain(start, items)

    def watch(self, engine: Engine, *, show_progress: bool, n_bytes: int | None) -> Engine:
        """Return the engine, wrapped so that it shows progress, warnings and rejections."""

        def run(chunks: Iterable[Chunk]) -> Results:
            positions: deque[int] = deque()

            def marked() -> Iterator[Chunk]:
                for chunk in chunks:
                    positions.append(self._reader.n_bytes)
                    yield chunk

            # Workers are forked, which a thread makes unsafe.
            tqdm.monitor_interval = 0
            # Its own lock is a semaphore, which a stopped run would leak, with a warning.
            tqdm.set_lock(RLock())
            options = {"unit": "B", "unit_scale": True, "leave": False, "miniters": 1}
            bar = tqdm(desc="Parsing", total=n_bytes, disable=not show_progress, **options)
            with bar, closing(engine(marked())) as results:
                n_words = 0
                for result in results:
                    n_words += result.n_words
                    bar.set_postfix_str(f"{n_words:,} words", refresh=False)
                    bar.update(positions.popleft() - bar.n)
                    if result.rejections or result.warnings:
                        with bar.external_write_mode(file=sys.stderr):
                            self._tell(result)
                    yield result
            # A resumed run sees only a part of its input.
            if self.n_rejected and not n_words and not self._has_shards:
                raise MultipointerError(f"nothing is left: all {self.n_rejected:,} were set aside")

        return run

    def _screened(self) -> Iterator[Item]:
        for item in self._reader:
            if isinstance(item, Rejection):
                self._check(item)
            elif not (self._skips or item.is_record or item.words):
                # This would stop the run anyway, but only after the model has loaded.
                try:
                    check_symbols(item.text)
                except InputError as error:
                    raise item.rejected(error.cause).error from None
            yield item

    def _check(self, rejection: Rejection) -> None:
        if not self._skips and not rejection.is_record:
            raise rejection.error

    def _tell(self, result: Result) -> None:
        for message in result.warnings:
            if message not in self._warnings:
                self._warnings.add(message)
                message = message.replace("max_length", "--max-length")
                warnings.warn(message, MultipointerWarning, stacklevel=2)
        for rejection in result.rejections:
            self._check(rejection)
            self.n_rejected += 1
            if self.n_rejected <= self._n_shown:
                print(f"Warning: {rejection.error}", file=sys.stderr)
