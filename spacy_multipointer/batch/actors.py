"""Ray actors that parse chunks in order, and the limits on retrying them and waiting for them."""

import warnings
from collections import Counter, deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import count
from typing import Any

from ..errors import InputError, MultipointerError, MultipointerWarning
from .chunks import Chunk, Result, Settings

_CHUNKS_AHEAD = 4
_MAX_ATTEMPTS = 3
_WAIT_SECONDS = 20
_MAX_WAITS = 6


@dataclass
class _Assignment:
    chunk: Chunk
    worker: Any = None
    result: Any = None
    n_failures: int = 0


class ActorPool:
    """Workers that are replaced when they die. Ray's own retries are silent, and can hang."""

    def __init__(self, ray: Any, settings: Settings, size: int) -> None:
        self._ray, self._settings = ray, settings
        self._actor = ray.remote(num_cpus=1, num_gpus=int(settings.gpu))(_RayWorker)
        self._deaths = ray.exceptions.RayActorError, ray.exceptions.OutOfMemoryError
        self._tasks: deque[_Assignment] = deque()
        self._ready: list[Any] = []
        self._proven: set[Any] = set()
        """The workers that have ever answered."""
        self._pings: dict[Any, Any] = {}
        """The workers that have yet to answer, by their pings."""
        for _ in range(size):
            self._ping(self._actor.remote())

    def parse(self, chunks: Iterable[Chunk]) -> Iterator[Result]:
        for chunk in chunks:
            self._tasks.append(task := _Assignment(chunk))
            self._submit(task)
            while len(self._tasks) >= len(self._ready) * _CHUNKS_AHEAD:
                yield self._next_result()
        while self._tasks:
            yield self._next_result()

    def close(self) -> None:
        for worker in [*self._ready, *self._pings.values()]:
            self._ray.kill(worker)

    def _next_result(self) -> Result:
        while True:
            try:
                result: Result = self._ray.get(self._tasks[0].result)
            except self._deaths:
                self._retry(self._tasks[0])
            else:
                self._tasks.popleft()
                return result

    def _retry(self, task: _Assignment) -> None:
        """Submit a dead worker's chunks again, and blame the oldest, which it was parsing."""
        task.n_failures += 1
        first, dead = task.chunk[0], task.worker
        cause = f"a worker died on the chunk of {len(task.chunk):,} passages that starts here"
        if task.n_failures == _MAX_ATTEMPTS:
            remedy = "give the workers more memory, or lower --max-length"
            raise InputError(f"{cause}, {_MAX_ATTEMPTS} times: {remedy}", first.source, first.line)
        notice = InputError(f"{cause}, which is parsed again", first.source, first.line)
        warnings.warn(str(notice), MultipointerWarning, stacklevel=2)
        self._ray.kill(dead)
        # All must answer again, since its node may have taken others with it.
        while self._ready:
            self._ping(self._ready.pop())
        for lost in [each for each in self._tasks if each.worker is dead]:
            self._submit(lost)

    def _ping(self, worker: Any) -> None:
        self._pings[worker.ping.remote()] = worker

    def _submit(self, task: _Assignment) -> None:
        """Send the chunk to the least busy worker that has answered."""
        self._wait_for_worker()
        n_queued = Counter(id(each.worker) for each in self._unfinished())
        task.worker = min(self._ready, key=lambda worker: n_queued[id(worker)])
        task.result = task.worker.parse.remote(self._settings, task.chunk)

    def _unfinished(self) -> list[_Assignment]:
        tasks = {task.result: task for task in self._tasks if task.result is not None}
        _, unfinished = self._ray.wait(list(tasks), num_returns=len(tasks), timeout=0)
        return [tasks[result] for result in unfinished]

    def _wait_for_worker(self) -> None:
        """Wait until one worker is ready. A cluster may never have room for the others."""
        needs = "a CPU and a GPU" if self._settings.gpu else "a CPU"
        waits = count(1)
        self._collect_answers()
        while not self._ready:
            answered, _ = self._ray.wait(list(self._pings), timeout=_WAIT_SECONDS)
            self._collect_answers()
            # A busy worker answers once it has parsed its chunks.
            if answered or self._ready or self._unfinished():
                continue
            if (n_waits := next(waits)) == _MAX_WAITS:
                raise MultipointerError(
                    f"Ray has had no room for a worker for {_MAX_WAITS * _WAIT_SECONDS} seconds: "
                    f"free {needs} on one node (see `ray status`), and run the command again"
                )
            if n_waits == 1:
                message = f"waiting for Ray to start a worker, which takes {needs}"
                warnings.warn(message, MultipointerWarning, stacklevel=2)

    def _collect_answers(self) -> None:
        answered, _ = self._ray.wait(list(self._pings), num_returns=len(self._pings), timeout=0)
        for ping in answered:
            worker = self._pings.pop(ping)
            try:
                self._ray.get(ping)
            except self._deaths:
                # One that could not even start is not replaced, or that might never end.
                if worker in self._proven:
                    self._proven.remove(worker)
                    self._ping(self._actor.remote())
                elif not self._ready and not self._pings:
                    raise
            else:
                self._proven.add(worker)
                self._ready.append(worker)


class _RayWorker:
    def ping(self) -> None:
        """Do nothing. The call returns once Ray has found room for this worker."""

    def parse(self, settings: Settings, chunk: Chunk) -> Result:
        # Not at the top, where the driver would load spaCy too.
        from .processes import load_worker

        return load_worker(settings)(chunk)
