"""A saved transformer without its base: the pretrained weights and pieces that anyone can fetch.

Only built-in models are stored so. Loading makes them whole again, and they are saved whole.
"""

import hashlib
import json
import os
from collections.abc import Collection, Mapping
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from safetensors import SafetensorError
from torch import Tensor

from ...errors import MultipointerError
from .pretrained import read_weights

_FOLDER = "MULTIPOINTER_BASE"
_WEIGHTS, _TOKENIZER = "model.safetensors", "tokenizer.json"
# A tokenizer's other settings are small, and differ between releases of the library. So they stay.
_TABLES = ("vocab", "merges")

_Saved = tuple[dict[str, Any], dict[str, Tensor]]


class _Base(NamedTuple):
    name: str
    revision: str | None
    """The commit on the hub, which goes on holding the same files whatever is published later."""
    files: tuple[str, ...]

    @property
    def download_command(self) -> str:
        revision = f" --revision {self.revision}" if self.revision else ""
        return f"hf download {self.name} {' '.join(self.files)}{revision}"


def remove_base(
    name: str,
    revision: str | None,
    learned: Mapping[str, Any],
    weights: Mapping[str, Tensor],
    trained: Collection[str],
) -> _Saved:
    """Return the `trained` weights alone, with a commit and a checksum in place of the base."""
    tokenizer = json.loads(learned["pieces"]["tokenizer"])
    # BERT's vocabulary is small, and older repositories have no tokenizer.json to take it from.
    removed = () if tokenizer["model"]["type"] == "WordPiece" else _TABLES
    tables = {key: tokenizer["model"].pop(key) for key in removed if key in tokenizer["model"]}
    fixed = {key: _half(tensor) for key, tensor in weights.items() if key not in trained}
    folder = _find_folder(_Base(name, revision, _files(tokenizer)))
    # The hub's cache names a folder after its commit, also if `revision` is a branch or nothing.
    commit = folder.name if folder.parent.name == "snapshots" else revision
    base = {"base_revision": commit, "base_checksum": _checksum(fixed, tables)}
    return _with_tokenizer(learned, tokenizer) | base, {key: weights[key] for key in trained}


def add_base(name: str, learned: Mapping[str, Any], trained: Mapping[str, Tensor]) -> _Saved:
    """Undo `remove_base`, with the model `name` from the user's folder or from the hub."""
    tokenizer, tables = json.loads(learned["pieces"]["tokenizer"]), {}
    base = _Base(name, learned.get("base_revision"), _files(tokenizer))
    folder = _find_folder(base)
    try:
        if _TOKENIZER in base.files:
            pieces = json.loads((folder / _TOKENIZER).read_bytes())["model"]
            tables = {key: pieces[key] for key in _TABLES if key in pieces}
        weights = read_weights(folder, learned["config"])
        fixed = {key: _half(tensor) for key, tensor in weights.items() if key not in trained}
        if _checksum(fixed, tables) != learned["base_checksum"]:
            raise ValueError("its weights or its word pieces have another checksum")
    except (OSError, ValueError, KeyError, TypeError, RuntimeError, SafetensorError) as error:
        raise MultipointerError(
            f"The folder {folder} does not hold the {name} that this model was trained on. Fetch "
            f"it again with `{base.download_command} --force-download --local-dir FOLDER`, and "
            f"set {_FOLDER}=FOLDER. ({error})"
        ) from None
    tokenizer["model"] |= tables
    whole = _with_tokenizer(learned, tokenizer)
    return {k: v for k, v in whole.items() if not k.startswith("base_")}, {**fixed, **trained}


def _files(tokenizer: Mapping[str, Any]) -> tuple[str, ...]:
    """Return the files that the base has to supply, beside a tokenizer as it is stored."""
    return (_WEIGHTS,) if "vocab" in tokenizer["model"] else (_WEIGHTS, _TOKENIZER)


def _find_folder(base: _Base) -> Path:
    if named := os.environ.get(_FOLDER):
        parent = Path(named).expanduser()
        folders = [parent / Path(base.name).name, parent]
        for folder in folders:
            if all((folder / file).is_file() for file in base.files):
                return folder
        raise MultipointerError(
            f"{_FOLDER} is set, but neither {folders[0]} nor {parent} has "
            f"{' and '.join(base.files)}. Run `{base.download_command} --local-dir {folders[0]}`, "
            "or unset the variable."
        )
    return Path(base.name) if Path(base.name).is_absolute() else _download(base)


def _download(base: _Base) -> Path:
    from huggingface_hub import hf_hub_download

    fetch = partial(hf_hub_download, base.name, revision=base.revision)
    try:
        try:
            # The checksum says whether the cache is right, so the hub need not be asked.
            paths = [fetch(file, local_files_only=True) for file in base.files]
        except FileNotFoundError:
            paths = [fetch(file) for file in base.files]
    except Exception as error:
        # The network, the disk and the hub each fail in their own way.
        raise MultipointerError(
            f"This model needs {base.name} from the Hugging Face hub, which could not be "
            f"downloaded. Go online for its first use. Or run `{base.download_command} --local-dir "
            f"FOLDER` elsewhere, copy the folder here, and set {_FOLDER}=FOLDER. ({error})"
        ) from None
    return Path(paths[0]).parent


def _with_tokenizer(learned: Mapping[str, Any], tokenizer: Mapping[str, Any]) -> dict[str, Any]:
    return {**learned, "pieces": {**learned["pieces"], "tokenizer": json.dumps(tokenizer)}}


def _half(tensor: Tensor) -> Tensor:
    return tensor.half() if tensor.is_floating_point() else tensor


def _checksum(weights: Mapping[str, Tensor], tables: Mapping[str, Any]) -> str:
    """Of the values and not of the files, which every `save_pretrained` spells differently."""
    vocab, digest = tables.get("vocab"), hashlib.sha256()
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
