"""A network as it is saved: a safetensors file with a checksum, which is read without torch."""

import json
import zlib
from collections.abc import Mapping
from typing import Any, NamedTuple, Self

import numpy as np
import safetensors.numpy
from numpy.typing import NDArray

Arrays = Mapping[str, NDArray[Any]]


class SavedNetwork(NamedTuple):
    """All that training gave a network."""

    learned: Mapping[str, Any]
    """What its shape depends on beside the config, such as its vocabulary."""
    arrays: Arrays
    """Its weights, under the names that torch gives them."""

    def rounded(self) -> Self:
        """Return it with weights in half precision."""
        return self._replace(arrays={k: v.astype(np.float16) for k, v in self.arrays.items()})

    def to_bytes(self) -> bytes:
        """Return its file. An array is stored in half precision if it loses nothing by that."""
        arrays = {name: _smallest(array) for name, array in self.arrays.items()}
        # There is only one entry, because safetensors writes several in any order.
        checked = {**self.learned, "checksum": _checksum(self.learned, arrays)}
        return safetensors.numpy.save(arrays, {"learned": json.dumps(checked)})

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        """Read a file, and raise a `ValueError` if it is damaged."""
        try:
            arrays = safetensors.numpy.load(data)
            header = json.loads(data[8 : 8 + int.from_bytes(data[:8], "little")])
            learned = json.loads(header["__metadata__"]["learned"])
        except (safetensors.SafetensorError, KeyError) as error:
            raise ValueError(error) from None
        # Files of the first release have no checksum.
        if (stored := learned.pop("checksum", None)) not in (None, _checksum(learned, arrays)):
            raise ValueError(f"they do not have the checksum {stored}")
        for name, array in arrays.items():
            if not _is_finite(array):
                raise ValueError(f"{name} has numbers that are not finite")
        return cls(learned, arrays)


def _smallest(array: NDArray[Any]) -> NDArray[Any]:
    with np.errstate(over="ignore"):
        half = array.astype(np.float16, order="C", copy=False)
    return half if half is array or np.array_equal(half, array) else np.ascontiguousarray(array)


def _is_finite(array: NDArray[Any]) -> bool:
    if array.dtype == np.float16:
        # NumPy is slow in half precision. Infinity and NaN have all bits of the exponent set.
        return bool((array.view(np.uint16) & 0x7FFF).max(initial=0) < 0x7C00)
    return bool(np.isfinite(array).all())


def _checksum(learned: Mapping[str, Any], arrays: Arrays) -> int:
    value = zlib.crc32(json.dumps(learned).encode())
    for _, array in sorted(arrays.items()):
        value = zlib.crc32(array.reshape(-1).view(np.uint8).data, value)
    return value
