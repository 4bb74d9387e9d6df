"""Notice that a folder of `multipointer parse`'s shards holds less than its whole corpus."""

import json
import re
import warnings
from collections import defaultdict
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path, PurePath

from ..errors import MultipointerWarning

MANIFEST_NAME = ".manifest.jsonl"

SHARD_NAME = re.compile(r"part-([0-9]{6})\.")


class ShardCheck:
    """Collects the files of a folder or an archive, hidden ones too, and warns of lost shards."""

    def __init__(self) -> None:
        self._sizes: defaultdict[PurePath, dict[str, int]] = defaultdict(dict)
        self._manifests: dict[PurePath, bytes] = {}

    def add(self, name: str, size: int, read: Callable[[], bytes]) -> None:
        path = PurePath(name)
        if path.name == MANIFEST_NAME:
            self._manifests[path.parent] = read()
        elif SHARD_NAME.match(path.name):
            self._sizes[path.parent][path.name] = size

    def warn(self) -> None:
        for folder in sorted({*self._sizes, *self._manifests}):
            if faults := _find_faults(self._manifests.get(folder, b""), self._sizes[folder]):
                message = (
                    f"{folder} {' and '.join(faults)}, so sentences may be missing: "
                    "run its `multipointer parse` command again to complete it"
                )
                warnings.warn(message, MultipointerWarning, stacklevel=2)


def warn_of_missing_shards(folder: Path) -> None:
    check = ShardCheck()
    for path in folder.iterdir():
        if path.name == MANIFEST_NAME or SHARD_NAME.match(path.name):
            # A file that cannot be opened is the reader's to report.
            with suppress(OSError):
                check.add(str(path), path.stat().st_size, path.read_bytes)
    check.warn()


def _find_faults(manifest: bytes, sizes: Mapping[str, int]) -> list[str]:
    entries = []
    for line in manifest.splitlines():
        # A kill can tear the last line.
        with suppress(ValueError):
            entries += [entry] if isinstance(entry := json.loads(line), dict) else []
    is_ours = bool(entries) and {"version", "model", "input"} <= entries[0].keys()
    recorded = {str(e["file"]): e.get("bytes") for e in entries if is_ours and "file" in e}
    # By number, since shards may have been compressed later, or copied without the manifest.
    present = {int(match[1]) for name in sizes if (match := SHARD_NAME.match(name))}
    n_shards = len(recorded) if is_ours else max(present, default=0)
    missing = [f"part-{number:06}" for number in range(n_shards) if number not in present]
    changed = [name for name, size in recorded.items() if sizes.get(name, size) != size]
    faults = []
    if is_ours and not any("complete" in entry for entry in entries):
        faults.append("is unfinished")
    if missing:
        faults.append(f"lacks {_name_first(missing)}")
    if changed:
        faults.append(f"has {_name_first(changed)} at another size than it was written")
    return faults


def _name_first(shards: list[str]) -> str:
    return f"the shard {shards[0]}" + (f" (and {len(shards) - 1} more)" if shards[1:] else "")
