"""A saved transformer without its base: the pretrained weights and pieces that anyone can fetch.

Only built-in models are stored so. Loading makes them whole again, and they are saved whole.
"""

import hashlib
import json
import os
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import SafetensorError
from torch import Tensor

from ...errors import MultipointerError
from .pretrained import read_weights

_FOLDER = "MULTIPOINTER_BASE"
_FILES = ("model.safetensors", "tokenizer.json")
# A tokenizer's other settings are small, and differ between releases of the library. So they stay.
_TABLES = ("vocab", "merges")

_Saved = tuple[dict[str, Any], dict[str, Tensor]]


def remove_base(
    learned: Mapping[str, Any], weights: Mapping[str, Tensor], trained: Collection[str]
) -> _Saved:
    """The `trained` weights alone, with a checksum in place of the base."""
    tokenizer = json.loads(learned["pieces"]["tokenizer"])
    tables = {key: tokenizer["model"].pop(key) for key in _TABLES if key in tokenizer["model"]}
    base = {name: _half(tensor) for name, tensor in weights.items() if name not in trained}
    return (
        {**_with_tokenizer(learned, tokenizer), "base_checksum": _checksum(base, tables)},
        {name: weights[name] for name in trained},
    )


def add_base(name: str, learned: Mapping[str, Any], trained: Mapping[str, Tensor]) -> _Saved:
    """Undo `remove_base`, with the model `name` from the user's folder or from the hub."""
    folder = _find_folder(name)
    try:
        pieces = json.loads((folder / "tokenizer.json").read_bytes())["model"]
        tables = {key: pieces[key] for key in _TABLES if key in pieces}
        weights = read_weights(folder, learned["config"])
        base = {key: _half(tensor) for key, tensor in weights.items() if key not in trained}
        if _checksum(base, tables) != learned["base_checksum"]:
            raise ValueError("its weights or its word pieces have another checksum")
    except (OSError, ValueError, KeyError, TypeError, RuntimeError, SafetensorError) as error:
        raise MultipointerError(
            f"The folder {folder} does not hold the {name} that this model was trained on. Fetch "
            f"it again with `{_download_command(name)} --force-download --local-dir FOLDER`, and "
            f"set {_FOLDER}=FOLDER. ({error})"
        ) from None
    tokenizer = json.loads(learned["pieces"]["tokenizer"])
    tokenizer["model"] |= tables
    whole = _with_tokenizer(learned, tokenizer)
    del whole["base_checksum"]
    return whole, {**base, **trained}


def _find_folder(name: str) -> Path:
    if named := os.environ.get(_FOLDER):
        parent = Path(named).expanduser()
        folders = [parent / Path(name).name, parent]
        for folder in folders:
            if all((folder / file).is_file() for file in _FILES):
                return folder
        raise MultipointerError(
            f"{_FOLDER} is set, but neither {folders[0]} nor {parent} has {' and '.join(_FILES)}. "
            f"Run `{_download_command(name)} --local-dir {folders[0]}`, or unset the variable."
        )
    return Path(name) if Path(name).is_absolute() else _download(name)


def _download(name: str) -> Path:
    from huggingface_hub import hf_hub_download

    try:
        try:
            # The checksum says whether the cache is right, so the hub need not be asked.
            paths = [hf_hub_download(name, file, local_files_only=True) for file in _FILES]
        except FileNotFoundError:
            paths = [hf_hub_download(name, file) for file in _FILES]
    except Exception as error:
        # The network, the disk and the hub each fail in their own way.
        raise MultipointerError(
            f"This model needs {name} from the Hugging Face hub, which could not be downloaded. Go "
            f"online for its first use. Or run `{_download_command(name)} --local-dir FOLDER` "
            f"elsewhere, copy the folder here, and set {_FOLDER}=FOLDER. ({error})"
        ) from None
    return Path(paths[0]).parent


def _download_command(name: str) -> str:
    return f"hf download {name} {' '.join(_FILES)}"


def _with_tokenizer(learned: Mapping[str, Any], tokenizer: Mapping[str, Any]) -> dict[str, Any]:
    return {**learned, "pieces": {**learned["pieces"], "tokenizer": json.dumps(tokenizer)}}


def _half(tensor: Tensor) -> Tensor:
    return tensor.half() if tensor.is_floating_point() else tensor


def _checksum(weights: Mapping[str, Tensor], tables: Mapping[str, Any]) -> str:
    """Of the values and not of the files, which every `save_pretrained` spells differently."""
    vocab, digest = tables["vocab"], hashlib.sha256()
    if isinstance(vocab, list):
        # Unigram scores were made in single precision, and JSON may change a double's last bit.
        vocab, scores = zip(*vocab, strict=True)
        digest.update(np.array(scores, "<f4").data)
    merges = [
        pair if isinstance(pair, str) else " ".join(pair) for pair in tables.get("merges", [])
    ]
    digest.update(json.dumps([vocab, merges], sort_keys=True).encode())
    for _, tensor in sorted(weights.items()):
        digest.update(tensor.contiguous().numpy(force=True).data)
    return digest.hexdigest()
