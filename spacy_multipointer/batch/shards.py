"""An output folder of shards, which a killed run picks up again."""

import hashlib
import json
import os
from collections import deque
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing
from dataclasses import dataclass, field
from itertools import chain, count, islice, pairwise
from pathlib import Path
from typing import Any

from ..errors import MultipointerError
from ..treebanks import open_output
from ..treebanks.formats import get_format
from ..treebanks.output import naming_failed_write
from .chunks import Chunk, Engine, Result, make_chunks, take_words
from .files import locked
from .manifest import Manifest, Shard, refusal
from .passages import Item, Passage, Rejection
from .pieces import write_pieces

# The workers of a run that was just killed take a moment to go.
_LOCK_SECONDS = 2


@dataclass
class _Share:
    """The stretch of the input that one shard stands for, as far as it was read."""

    number: int
    n_items: int = 0
    digest: Any = field(default_factory=hashlib.sha256)

    def count(self, items: Iterable[Item]) -> Iterator[Item]:
        for item in items:
            self.n_items += 1
            content = [item.id, item.text] if isinstance(item, Passage) else None
            self.digest.update(json.dumps(content).encode())
            if isinstance(item, Passage) and item.given:
                self.digest.update(ascii(item.given).encode())
            yield item


def write_shards(
    items: Iterable[Item],
    engine: Engine,
    folder: Path,
    job: Mapping[str, Any],
    shard_words: int,
) -> str:
    """Parse what the folder does not have yet, and say what it then holds.

    `job` holds what must be the same to resume, with the format under `to` and any compression
    under `compress`.
    """
    with locked(folder, f"another run is writing to {folder}: wait for it", _LOCK_SECONDS):
        manifest = Manifest(folder, job)
        for leftover in folder.glob(".*.part"):
            if leftover.name.startswith((".part-", ".rejected-", "..manifest")):
                leftover.unlink()
        places: deque[tuple[_Share, bool]] = deque()
        chunks = _chunks_to_parse(iter(items), manifest, folder, shard_words, places)
        n_written = 0
        with closing(engine(chunks)) as results:
            for first in results:
                share = places[0][0]
                own = _until_last(chain([first], results), places)
                manifest.add(_write_shard(share, own, folder, job["to"], job["compress"]))
                n_written += 1
        manifest.finish()
        shards = list(manifest.shards.values())
        if any(shard.rejected for shard in shards) and not any(shard.words for shard in shards):
            raise MultipointerError(f"all of the input was set aside: see {folder}/rejected-*.log")
        return _summary(shards, n_written, folder)


def _summary(shards: list[Shard], n_written: int, folder: Path) -> str:
    n_sentences, n_words = sum(s.sentences for s in shards), sum(s.words for s in shards)
    summary = f"{folder} is complete. Sentences: {n_sentences:,}. Words: {n_words:,}."
    summary += f" Shards: {len(shards):,}"
    if n_written < len(shards):
        summary += f" ({len(shards) - n_written:,} from an earlier run)"
    if n_rejected := sum(shard.rejected for shard in shards):
        summary += f". Set aside {n_rejected:,} that could not be parsed: see rejected-*.log"
    return f"{summary}."


def _chunks_to_parse(
    items: Iterator[Item],
    manifest: Manifest,
    folder: Path,
    shard_words: int,
    places: deque[tuple[_Share, bool]],
) -> Iterator[Chunk]:
    """Yield the chunks of missing shards. `places` gets each one's share, and if it is last."""
    recorded = dict(manifest.shards)
    for number in count():
        share, old = _Share(number), recorded.get(number)
        own = share.count(islice(items, old.passages) if old else take_words(items, shard_words))
        if old is not None and _is_intact(old, folder):
            deque(own, maxlen=0)
            _check_same(share, old, folder)
            continue
        for chunk, following in pairwise(chain(make_chunks(own), [None])):
            if old is None and manifest.is_complete:
                raise refusal(folder, "another input")
            if old is not None and following is None:
                _check_same(share, old, folder)
            places.append((share, following is None))
            yield chunk or ()
        if not share.n_items:
            _check_same(share, old, folder)
            return


def _is_intact(shard: Shard, folder: Path) -> bool:
    path = folder / shard.file
    return path.is_file() and path.stat().st_size == shard.bytes


def _check_same(share: _Share, old: Shard | None, folder: Path) -> None:
    """Refuse another input. This also guards standard input, which has no fingerprint."""
    if old is not None and old.checksum != share.digest.hexdigest():
        raise refusal(folder, "another input")


def _until_last(results: Iterator[Result], places: deque[tuple[_Share, bool]]) -> Iterator[Result]:
    for result in results:
        _, is_last = places.popleft()
        yield result
        if is_last:
            return


def _write_shard(
    share: _Share, results: Iterator[Result], folder: Path, format: str, compression: str | None
) -> Shard:
    rejections: list[Rejection] = []
    n_sentences = n_words = 0

    def pieces() -> Iterator[bytes]:
        nonlocal n_sentences, n_words
        for result in results:
            n_sentences += result.n_sentences
            n_words += result.n_words
            rejections.extend(result.rejections)
            yield result.output

    suffix = next(iter(get_format(format).suffixes), ".export")
    path = folder / f"part-{share.number:06}{suffix}{f'.{compression}' if compression else ''}"
    write_pieces(pieces(), path, format)
    # The manifest must not reach the disk before the shard does.
    with naming_failed_write(path), path.open("rb+") as file:
        os.fsync(file.fileno())
    if rejections:
        with open_output(folder / f"rejected-{share.number:06}.log") as log:
            log.writelines(json.dumps(_describe(each)) + "\n" for each in rejections)
    source = share.n_items, share.digest.hexdigest()
    counts = n_sentences, n_words, len(rejections)
    return Shard(share.number, path.name, path.stat().st_size, *source, *counts)


def _describe(rejection: Rejection) -> dict[str, Any]:
    return {key: getattr(rejection, key) for key in ("source", "line", "id", "reason", "content")}
