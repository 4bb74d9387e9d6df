"""Converted transformers on disk, which processes map into memory and so share."""

import json
import shutil
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from ..saved import SavedNetwork


def cached(key: str, convert: Callable[[], SavedNetwork]) -> SavedNetwork:
    """Return what `convert` gave for this key before, or else call it and keep its result.

    The files lie beside the Hugging Face hub's cache. If that is read-only, nothing is kept.
    """
    from huggingface_hub import constants

    folder = Path(constants.HF_ASSETS_CACHE) / "spacy-multipointer" / key
    try:
        return _read(folder)
    except FileNotFoundError:
        is_damaged = folder.exists()
    except (OSError, ValueError, EOFError):
        is_damaged = True
    converted = convert()
    if is_damaged:
        shutil.rmtree(folder, ignore_errors=True)
    # Another process may have been faster, and then its files are read.
    with suppress(OSError):
        _write(converted, folder)
    with suppress(OSError, ValueError, EOFError):
        return _read(folder)
    return converted


def _read(folder: Path) -> SavedNetwork:
    learned, names = json.loads((folder / "index.json").read_bytes())
    files = {name: np.load(folder / f"{name}.npy", mmap_mode="r") for name in names}
    return SavedNetwork(learned, {name: np.asarray(file) for name, file in files.items()})


def _write(converted: SavedNetwork, folder: Path) -> None:
    folder.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=folder.parent) as scratch:
        (draft := Path(scratch) / folder.name).mkdir()
        for name, array in converted.arrays.items():
            np.save(draft / f"{name}.npy", array)
        (draft / "index.json").write_text(json.dumps([converted.learned, list(converted.arrays)]))
        draft.rename(folder)
