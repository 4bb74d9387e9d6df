"""A thinc model in a folder: a safetensors file for each network, beside thinc's own file."""

import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import srsly
from thinc.api import Model, Shim
from thinc.util import convert_recursive, is_xp_array, to_numpy

from ...errors import MultipointerError
from .shim import DamagedWeightsError, NetworkShim


def save_model(model: Model, folder: Path) -> dict[str, Any]:
    """Returns what `load_model` checks. A network's file also holds a checksum of its own."""
    message, filled = model.to_dict(), []
    for node, shim, name in _places(model):
        if (folder / name).write_bytes(message["shims"][node][shim]):
            filled.append(name)
        message["shims"][node][shim] = b""
    srsly.write_msgpack(folder / "model", convert_recursive(is_xp_array, to_numpy, message))
    return {"checksum": zlib.crc32((folder / "model").read_bytes()), "filled": filled}


def load_model(model: Model, folder: Path, expected: Mapping[str, Any]) -> None:
    with reading(folder / "model") as data:
        if expected and zlib.crc32(data) != expected["checksum"]:
            raise ValueError(f"it does not have the checksum {expected['checksum']}")
        message = srsly.msgpack_loads(data)
        arrays = (array for own in message["params"] for array in own.values() if array is not None)
        if not all(np.isfinite(array).all() for array in arrays):
            raise ValueError("it has weights that are not finite")
    model.from_dict(convert_recursive(is_xp_array, model.ops.asarray, message))
    for name, shim in network_files(model).items():
        with reading(folder / name) as data:
            if not data and name in expected.get("filled", ()):
                raise ValueError("it is empty")
            try:
                shim.from_bytes(data)
            except DamagedWeightsError as error:
                raise MultipointerError(f"{folder / name}: {error}") from None


@contextmanager
def reading(path: Path) -> Iterator[bytes]:
    """A file of a saved pipeline. Whatever shows that it is missing or damaged gets its name."""
    try:
        yield path.read_bytes()
    except MultipointerError:
        raise
    except (FileNotFoundError, ValueError) as error:
        raise MultipointerError(
            f"{path} is missing or damaged. Copy or install the pipeline again. ({error})"
        ) from None


def network_files(model: Model) -> dict[str, Shim]:
    nodes = list(model.walk())
    return {name: nodes[node].shims[shim] for node, shim, name in _places(model)}


def _places(model: Model) -> list[tuple[int, int, str]]:
    places = [
        (node_number, shim_number)
        for node_number, node in enumerate(model.walk())
        for shim_number, shim in enumerate(node.shims)
        if isinstance(shim, NetworkShim)
    ]
    return [(*place, f"weights-{number}.safetensors") for number, place in enumerate(places)]
