"""A saved transformer without its base: the pretrained weights and pieces that anyone can fetch.

Only built-in models are stored so, and their bases must be BERT or one of its close kin.
"""

import hashlib
import json
import os
import re
from collections.abc import Collection, Mapping
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from safetensors import SafetensorError, safe_open

from ..errors import MultipointerError
from .saved import Arrays, SavedNetwork

_FOLDER = "MULTIPOINTER_BASE"
_WEIGHTS, _TOKENIZER = "model.safetensors", "tokenizer.json"
# A tokenizer's other settings are small, and differ between releases of the library. So they stay.
_TABLES = ("vocab", "merges")
# A base's file has a head for pretraining too, and may put the encoder's name before each array's.
_ENCODER_ARRAY = re.compile(r"(?:\w+\.)?((?:embeddings|encoder\.layer\.(\d+))\..+)\.(\w+)")
_KINDS = {"weight": "weight", "bias": "bias", "gamma": "weight", "beta": "bias"}


class _Base(NamedTuple):
    name: str
    revision: str | None
    """The commit on the hub, which goes on holding the same files whatever is published later."""
    files: tuple[str, ...]

    @property
    def download_command(self) -> str:
        revision = f" --revision {self.revision}" if self.revision else ""
        return f"hf download {self.name} {' '.join(self.files)}{revision}"


def lacks_base(saved: SavedNetwork) -> bool:
    """Return whether a saved transformer needs `add_base` before it can be used."""
    return "base_checksum" in saved.learned


def remove_base(
    name: str, revision: str | None, saved: SavedNetwork, trained: Collection[str]
) -> SavedNetwork:
    """Return the `trained` weights alone, with a commit and a checksum in place of the base."""
    tokenizer = json.loads(saved.learned["pieces"]["tokenizer"])
    # BERT's vocabulary is small, and older repositories have no tokenizer.json to take it from.
    removed = () if tokenizer["model"]["type"] == "WordPiece" else _TABLES
    tables = {key: tokenizer["model"].pop(key) for key in removed if key in tokenizer["model"]}
    fixed = {key: array for key, array in saved.rounded().arrays.items() if key not in trained}
    folder = _find_folder(_Base(name, revision, _files(tokenizer)))
    # The hub's cache names a folder after its commit, also if `revision` is a branch or nothing.
    commit = folder.name if folder.parent.name == "snapshots" else revision
    base = {"base_revision": commit, "base_checksum": _checksum(fixed, tables)}
    learned = _with_tokenizer(saved.learned, tokenizer) | base
    return SavedNetwork(learned, {key: saved.arrays[key] for key in trained})


def add_base(name: str, saved: SavedNetwork) -> SavedNetwork:
    """Undo `remove_base`, with the model `name` from the user's folder or from the hub."""
    learned, trained = saved
    tokenizer, tables = json.loads(learned["pieces"]["tokenizer"]), {}
    base = _Base(name, learned.get("base_revision"), _files(tokenizer))
    folder = _find_folder(base)
    try:
        if _TOKENIZER in base.files:
            pieces = json.loads((folder / _TOKENIZER).read_bytes())["model"]
            tables = {key: pieces[key] for key in _TABLES if key in pieces}
        arrays = _read_encoder(folder / _WEIGHTS, learned["config"]["num_hidden_layers"])
        fixed = {key: array for key, array in arrays.items() if key not in trained}
        if _checksum(fixed, tables) != learned["base_checksum"]:
            raise ValueError("its weights or its word pieces have another checksum")
    except (OSError, ValueError, KeyError, TypeError, SafetensorError) as error:
        raise MultipointerError(
            f"The folder {folder} does not hold the {name} that this model was trained on. Fetch "
            f"it again with `{base.download_command} --force-download --local-dir FOLDER`, and "
            f"set {_FOLDER}=FOLDER. ({error})"
        ) from None
    tokenizer["model"] |= tables
    whole = _with_tokenizer(learned, tokenizer)
    own = {key: value for key, value in whole.items() if not key.startswith("base_")}
    return SavedNetwork(own, {**fixed, **trained})


def _read_encoder(path: Path, depth: int) -> Arrays:
    """Read the embeddings and first layers of a BERT-like model, in half precision."""
    arrays = {}
    with safe_open(path, "numpy") as file:
        for match in filter(None, map(_ENCODER_ARRAY.fullmatch, file.keys())):
            module, layer, kind = match.groups()
            if kind in _KINDS and int(layer or 0) < depth:
                array = file.get_tensor(match.group())
                arrays[f"model.{module}.{_KINDS[kind]}"] = array.astype(np.float16)
    return arrays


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


def _checksum(arrays: Arrays, tables: Mapping[str, Any]) -> str:
    """Hash the values and not the files, which every `save_pretrained` spells differently."""
    vocab, digest = tables.get("vocab"), hashlib.sha256()
    if isinstance(vocab, list):
        # Unigram scores were made in single precision, and JSON may change a double's last bit.
        vocab, scores = zip(*vocab, strict=True)
        digest.update(np.array(scores, "<f4").data)
    merges = [
        pair if isinstance(pair, str) else " ".join(pair) for pair in tables.get("merges", [])
    ]
    digest.update(json.dumps([vocab, merges], sort_keys=True).encode())
    for _, array in sorted(arrays.items()):
        digest.update(np.ascontiguousarray(array).data)
    return digest.hexdigest()
