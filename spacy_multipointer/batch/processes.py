"""The engine for one machine."""

import gc
import multiprocessing
import os
import signal
import sys
import threading
from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from functools import cache
from itertools import chain

from ..errors import MultipointerError
from .chunks import Chunk, Result, Results, Settings
from .worker import Worker

_CHUNKS_AHEAD = 3


def parse_locally(chunks: Iterable[Chunk], settings: Settings, n_processes: int) -> Results:
    chunks = iter(chunks)
    if (first := next(chunks, None)) is None:
        return
    chunks = chain([first], chunks)
    if n_processes == 1:
        yield from map(load_worker(settings), chunks)
        return
    try:
        yield from _parse_in_pool(chunks, settings, n_processes)
    except BrokenProcessPool:
        raise MultipointerError(
            "a worker process was killed, perhaps for lack of memory: try fewer --processes"
        ) from None


def _parse_in_pool(chunks: Iterable[Chunk], settings: Settings, size: int) -> Iterator[Result]:
    # Forked workers share one start-up and one copy of the model. CUDA and macOS do not allow it.
    forks = sys.platform == "linux" and not settings.gpu
    if forks:
        load_worker(settings)
    context = multiprocessing.get_context("fork" if forks else "spawn")
    pool = ProcessPoolExecutor(size, context, initializer=_follow_parent)
    pending: deque[Future[Result]] = deque()
    try:
        for chunk in chunks:
            pending.append(pool.submit(_parse, settings, chunk))
            while pending and (pending[0].done() or len(pending) >= size * _CHUNKS_AHEAD):
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    except BaseException:
        # A run that is told to stop may soon be killed, so its part file must not wait for a chunk.
        pool.shutdown(wait=False, cancel_futures=True)
        raise
    pool.shutdown()


@cache
def load_worker(settings: Settings) -> Worker:
    """Return the one worker of a process that does nothing else."""
    worker = Worker(settings)
    # Otherwise each full collection visits all of spaCy, and copies the pages that forks share.
    gc.freeze()
    # A chunk's objects are freed with it, so looking for cycles among them is in vain.
    gc.set_threshold(100_000)
    return worker


def _parse(settings: Settings, chunk: Chunk) -> Result:
    return load_worker(settings)(chunk)


def _follow_parent() -> None:
    """Leave Ctrl-C to the parent, and end with it even if it is killed."""

    def wait_and_exit() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=wait_and_exit, daemon=True).start()
