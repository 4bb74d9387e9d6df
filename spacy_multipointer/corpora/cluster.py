"""The engine for Ray Data. Only this machine reads the input and writes the output.

A Dataset cannot be fed by a generator in the driver. So the driver puts chunks in a small
mailbox on the cluster, and the Dataset's first stage takes them from there.
"""

import asyncio
import logging
import os
import sys
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, redirect_stdout
from itertools import chain, count, islice
from typing import Any
from unittest.mock import patch

import numpy as np

from ..errors import MultipointerError
from .chunks import Chunk, Result, Results, Settings

__all__ = ["connect", "parse_on_ray"]

_CHUNKS_AHEAD = 4
# Ray reads these as it is imported.
_QUIET = {"RAY_USAGE_STATS_ENABLED": "0", "RAY_DATA_DISABLE_PROGRESS_BARS": "1"}
# Despite its name, this keeps Ray on the loopback interface on Linux too.
_LOOPBACK_ONLY = {"RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0"}

Batch = Mapping[str, Any]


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
        # A cluster that can grow does so for the workers that it has no room for yet.
        pool = ray.data.ActorPoolStrategy(
            min_size=max(1, min(n_workers, n_available)), max_size=n_workers
        )
        try:
            yield from _run(ray, chain([first], chunks), settings, pool)
        except ray.exceptions.RayError as error:
            last_line = str(error).strip().splitlines()[-1]
            raise MultipointerError(f"Ray gave up: {last_line}") from error


@contextmanager
def connect(address: str | None = None, *, n_cpus: int | None = None) -> Iterator[Any]:
    """The module `ray`, connected to a cluster, or to a Ray that stays on this machine."""
    address = address or os.environ.get("RAY_ADDRESS") or "local"
    os.environ.update(_QUIET | (_LOOPBACK_ONLY if address == "local" else {}))
    os.environ.setdefault("RAY_BACKEND_LOG_LEVEL", "fatal")
    import ray
    import ray.data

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
        logging.getLogger("ray.data").setLevel(logging.CRITICAL)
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


def _run(ray: Any, chunks: Iterator[Chunk], settings: Settings, pool: Any) -> Iterator[Result]:
    # On the driver's node, so that the loss of any other node loses no chunk.
    here = ray.util.scheduling_strategies.NodeAffinitySchedulingStrategy(
        ray.get_runtime_context().get_node_id(), soft=True
    )
    mailbox = ray.remote(_Mailbox).options(num_cpus=0, scheduling_strategy=here).remote()
    # The last `None` says that the input has ended.
    letters = enumerate(chain(map(ray.cloudpickle.dumps, chunks), [None]))

    def send(n_letters: int) -> None:
        for number, letter in islice(letters, n_letters):
            mailbox.put.remote(number, letter)

    send((pool.max_size + 1) * _CHUNKS_AHEAD)
    dataset = ray.data.from_items([{"start": 0}])
    # Each chunk is a block of its own, which is passed on at once.
    dataset.context.target_max_block_size = 1
    dataset = dataset.map_batches(_collect, fn_args=(mailbox,), batch_size=None, num_cpus=0)
    dataset = dataset.map_batches(
        _Parser,
        fn_constructor_args=(settings,),
        compute=pool,
        batch_size=None,
        num_cpus=1,
        num_gpus=int(settings.gpu),
    )
    early: dict[int, bytes] = {}
    n_done = 0
    for batch in dataset.iter_batches(batch_size=None, prefetch_batches=0):
        early.update(zip(batch["number"].tolist(), batch["data"], strict=True))
        while n_done in early:
            if isinstance(result := ray.cloudpickle.loads(early.pop(n_done)), MultipointerError):
                raise result
            mailbox.drop.remote(n_done)
            n_done += 1
            send(1)
            yield result


class _Mailbox:
    """Keeps each chunk until its result is back, in case a stage has to run again."""

    def __init__(self) -> None:
        self._letters: dict[int, bytes | None] = {}
        self._n_dropped = 0
        self._change = asyncio.Condition()

    async def put(self, number: int, letter: bytes | None) -> None:
        async with self._change:
            self._letters[number] = letter
            self._change.notify_all()

    async def get(self, number: int) -> bytes | None:
        async with self._change:
            await self._change.wait_for(lambda: number in self._letters or number < self._n_dropped)
            return self._letters.get(number, b"")

    async def drop(self, number: int) -> None:
        del self._letters[number]
        self._n_dropped = max(self._n_dropped, number + 1)


def _collect(_: Batch, mailbox: Any) -> Iterator[Batch]:
    import ray

    for number in count():
        if (letter := ray.get(mailbox.get.remote(number))) is None:
            return
        yield {"number": np.array([number]), "data": np.array([letter], object)}


class _Parser:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings

    def __call__(self, batch: Batch) -> Batch:
        from ray import cloudpickle

        chunks: list[Chunk] = [cloudpickle.loads(data) if data else [] for data in batch["data"]]
        results = [cloudpickle.dumps(self._parse(chunk)) for chunk in chunks]
        return {"number": batch["number"], "data": np.array(results, object)}

    def _parse(self, chunk: Chunk) -> Result | MultipointerError:
        """An error is returned, so that it reaches the user as one message."""
        # Not at the top, where the mailbox and the first stage would load spaCy too.
        from .processes import load_worker

        try:
            return load_worker(self._settings)(chunk)
        except MultipointerError as error:
            return error
