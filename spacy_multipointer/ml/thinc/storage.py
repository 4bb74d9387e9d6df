"""A thinc model in a folder: a safetensors file for each network, beside thinc's own file."""

from pathlib import Path

import srsly
from thinc.api import Model, Shim
from thinc.util import convert_recursive, is_xp_array, to_numpy

from .shim import NetworkShim


def save_model(model: Model, folder: Path) -> None:
    message = model.to_dict()
    for node, shim, name in _places(model):
        (folder / name).write_bytes(message["shims"][node][shim])
        message["shims"][node][shim] = b""
    srsly.write_msgpack(folder / "model", convert_recursive(is_xp_array, to_numpy, message))


def load_model(model: Model, folder: Path) -> None:
    model.from_disk(folder / "model")
    for name, shim in network_files(model).items():
        shim.from_bytes((folder / name).read_bytes())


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
