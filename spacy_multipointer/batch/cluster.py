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

from ..errors import MultipointerError
from .actors import ActorPool
from .chunks import Chunk, Results, Settings

# Ray reads these as it is imported.
_NO_STATISTICS = {"RAY_USAGE_STATS_ENABLED": "0"}
# Despite its name, this keeps Ray on the loopback interface on Linux too.
_LOOPBACK_ONLY = {"RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0"}
# Even with dashboard and statistics off, Ray asks the cloud providers' metadata addresses where it
# runs, and has no option against that. It asks by plain HTTP, through `requests`, which refuses a
# proxy without a host before it looks up a name or opens a socket.
_NO_HTTP = dict.fromkeys(["http_proxy", "HTTP_PROXY"], "http://")
_NO_HTTP |= dict.fromkeys(["no_proxy", "NO_PROXY"], "localhost,127.0.0.1,::1")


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
    """Give the module `ray`, connected to a cluster or to a Ray that stays on this machine."""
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
    own = {name: os.environ[name] for name in _NO_HTTP if name in os.environ}
    # Ray's processes inherit these. Workers get the user's back, as they may download a model.
    os.environ.update(_NO_HTTP)
    try:
        workers = {"env_vars": dict.fromkeys(_NO_HTTP, "") | own} if own else None
        ray.init(address, num_cpus=n_cpus, include_dashboard=False, runtime_env=workers, **options)
    finally:
        for name in _NO_HTTP:
            os.environ.pop(name, None)
        os.environ.update(own)
