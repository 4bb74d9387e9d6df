"""A shard folder's record of what it was made from, and of the shards that are finished.

The manifest is JSON Lines: a header, then a line for each shard. It is only ever appended to, so
a kill can at worst tear its last line. `docs/parsing.md` describes the fields.
"""

import json
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from ..errors import MultipointerError
from ..treebanks import open_output
from ..treebanks.output import naming_failed_write
from ..treebanks.shard_check import MANIFEST_NAME

FORMAT_VERSION = 1

_DIFFERENCES = {"model": "another model", "input": "another input"}


class Shard(NamedTuple):
    number: int
    file: str
    bytes: int
    passages: int
    """How many passages and rejected records of the input it stands for."""
    checksum: str
    """The checksum of those passages' ids and texts."""
    sentences: int
    words: int
    rejected: int


class Manifest:
    """A folder's manifest. It is created if there is none, and must otherwise be for `job`."""

    def __init__(self, folder: Path, job: Mapping[str, Any]) -> None:
        self._path = folder / MANIFEST_NAME
        self.shards: dict[int, Shard] = {}
        self.is_complete = False
        if self._path.exists():
            self._read(job)
        # Until there is a shard, a failed start must not stand in the way of a corrected one.
        if not self.shards:
            if not self._path.exists() and any(folder.glob("part-[0-9]*")):
                raise refusal(folder, "something else, and has no manifest")
            self.is_complete = False
            with open_output(self._path) as file:
                print(json.dumps({"version": FORMAT_VERSION, **job}), file=file)

    def add(self, shard: Shard) -> None:
        self._append(shard._asdict())
        self.shards[shard.number] = shard

    def finish(self) -> None:
        if not self.is_complete:
            self._append({"complete": True})

    def _append(self, entry: Mapping[str, Any]) -> None:
        with naming_failed_write(self._path), self._path.open("ab") as file:
            file.write(json.dumps(entry).encode() + b"\n")
            file.flush()
            os.fsync(file.fileno())

    def _read(self, job: Mapping[str, Any]) -> None:
        data = self._path.read_bytes()
        whole = data[: data.rfind(b"\n") + 1]
        try:
            header, *entries = map(json.loads, whole.splitlines())
            is_newer = header["version"] > FORMAT_VERSION
            shards = (
                [] if is_newer else [Shard(**each) for each in entries if "complete" not in each]
            )
        except (ValueError, KeyError, TypeError):
            raise MultipointerError(f"{self._path} is damaged: use another folder") from None
        if is_newer:
            raise MultipointerError(
                f"{self._path} is in format {header['version']}, and this release reads formats "
                f"up to {FORMAT_VERSION}: upgrade spacy-multipointer"
            )
        self.shards = {shard.number: shard for shard in shards}
        self.is_complete = len(shards) < len(entries)
        for key, value in job.items():
            if (shards or any(self._path.parent.glob("part-[0-9]*"))) and header.get(key) != value:
                option = f"--{key} {header[key]}" if header.get(key) else f"no --{key}"
                if header.get(key) is True:
                    option = f"--{key}"
                raise refusal(self._path.parent, _DIFFERENCES.get(key, option))
        if len(whole) < len(data):
            os.truncate(self._path, len(whole))


def refusal(folder: Path, cause: str) -> MultipointerError:
    return MultipointerError(
        f"cannot resume: {folder} was made with {cause}. Use another folder, or delete this one."
    )
