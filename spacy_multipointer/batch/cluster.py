"""The engine for Ray. Only this machine reads the input and writes the output.

The workers are plain actors, since a Ray Dataset cannot be fed by a generator in the driver.
"""

import logging
import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager, redirect_stdout
from itertools import chain
from typing import Any
from unittest.mock import patch

from ..errors import MultipointerError
from .actors import ActorPool
from .chunks import Chunk, Results, Settings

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
        try:
            with closing(ActorPool(ray, settings, n_workers)) as pool:
                yield from pool.parse(chain([first], chunks))
        except ray.exceptions.RayError as error:
            if isinstance(cause := getattr(error, "cause", None), MultipointerError):
                raise cause from None
            last_line = str(error).strip().splitlines()[-1]
            raise MultipointerError(f"Ray gave up: {last_line}") from error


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
