"""The engine for Ray. Only this machine reads the input and writes the output.

The workers are plain actors, since a Ray Dataset cannot be fed by a generator in the driver.
"""

import logging
import os
import sys
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, redirect_stdout
from itertools import chain
from typing import Any
from unittest.mock import patch

from ..errors import MultipointerError
from .chunks import Chunk, Result, Results, Settings

_CHUNKS_AHEAD = 4
# Ray reads these as it is imported.
_NO_STATISTICS = {"RAY_USAGE_STATS_ENABLED": "0"}
# Despite its name, this keeps Ray on the loopback interface on Linux too.
_LOOPBACK_ONLY = {"RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0"}


def parse_on_ray(
    chunks: Iterable[Chunk], settings: Settings, n_workers: int | None, address: str | None
) -> Results:
    chunks = iter(chunks)
    if (first := next(chunks, None)) is None:
        return
    if os.path.exists(settings.model):
        settings = settings._replace(model=os.path.abspath(settings.model))
    with connect(address, n_cpus=n_workers) as ray:
        resource = "GPU" if settings.gpu else "CPU"
        n_available = int(ray.cluster_resources().get(resource, 0))
        if not (n_workers := n_workers or n_available) or (settings.gpu and not n_available):
            raise MultipointerError(f"Ray has no {resource} to run a worker on")
        actor = ray.remote(
            num_cpus=1, num_gpus=int(settings.gpu), max_restarts=-1, max_task_retries=-1
        )(_RayWorker)
        workers = [actor.remote() for _ in range(n_workers)]
        try:
            yield from _parse_in_order(ray, chain([first], chunks), settings, workers)
        except ray.exceptions.RayError as error:
            if isinstance(cause := getattr(error, "cause", None), MultipointerError):
                raise cause from None
            last_line = str(error).strip().splitlines()[-1]
            raise MultipointerError(f"Ray gave up: {last_line}") from error
        finally:
            for worker in workers:
                ray.kill(worker)


@contextmanager
def connect(address: str | None = None, *, n_cpus: int | None = None) -> Iterator[Any]:
    """The module `ray`, connected to a cluster, or to a Ray that stays on this machine."""
    address = address or os.environ.get("RAY_ADDRESS") or "local"
    os.environ.update(_NO_STATISTICS | (_LOOPBACK_ONLY if address == "local" else {}))
    os.environ.setdefault("RAY_BACKEND_LOG_LEVEL", "fatal")
    import ray

    if ray.is_initialized():
        yield ray
        return
    # Ray prints its notices to standard output. A writer that sends trees there has opened it.
    with redirect_stdout(sys.stderr):
        try:
            _start(ray, address, n_cpus)
        except Exception as error:
            # Ray raises a bare Exception when its start takes too long.
            raise MultipointerError(f"cannot use Ray at {address!r}: {error}") from None
        try:
            yield ray
        finally:
            ray.shutdown()


def _start(ray: Any, address: str, n_cpus: int | None) -> None:
    options = {"logging_level": logging.ERROR, "log_to_driver": False}
    if address != "local":
        ray.init(address, **options)
        return
    # With dashboard and statistics off, Ray still starts this server. All it then does is ask the
    # cloud providers' metadata addresses where it runs, and no option prevents that.
    with patch("ray._private.node.Node.start_api_server"):
        ray.init(address, num_cpus=n_cpus, include_dashboard=False, **options)


def _parse_in_order(
    ray: Any, chunks: Iterable[Chunk], settings: Settings, workers: Sequence[Any]
) -> Iterator[Result]:
    """Each chunk goes to the least busy worker that has started: a cluster may have room for the
    others only later, or never."""
    pings = {worker.ping.remote(): worker for worker in workers}
    ray.wait(list(pings))
    pending: dict[Any, Any] = {}
    for chunk in chunks:
        answered, _ = ray.wait(list(pings), num_returns=len(pings), timeout=0)
        _, unfinished = ray.wait(list(pending), num_returns=len(pending), timeout=0)
        n_queued = Counter(pending[result] for result in unfinished)
        worker = min((pings[ping] for ping in answered), key=lambda each: n_queued[each])
        pending[worker.parse.remote(settings, chunk)] = worker
        if len(pending) >= len(answered) * _CHUNKS_AHEAD:
            del pending[oldest := next(iter(pending))]
            yield ray.get(oldest)
    yield from map(ray.get, pending)


class _RayWorker:
    def ping(self) -> None:
        """Returns once Ray has found room for this worker."""

    def parse(self, settings: Settings, chunk: Chunk) -> Result:
        # Not at the top, where the driver would load spaCy too.
        from .processes import load_worker

        return load_worker(settings)(chunk)
