"""The folder that training writes to. A new run moves an earlier one aside, and deletes nothing."""

import json
import shutil
from dataclasses import asdict, dataclass, field, replace
from itertools import count
from pathlib import Path

from ..errors import MultipointerError
from ..treebanks import open_output

_PROGRESS = "progress.json"


@dataclass
class Progress:
    """How far a run has come. It is written after the checkpoints that it names are whole."""

    fingerprint: str
    last_step: int = 0
    best_step: int = 0
    best_score: float = -1.0
    scores: list[float] = field(default_factory=list)


class OutputFolder:
    """The folder of the run whose config and data hash to `fingerprint`.

    An unfinished run is also resumed if it has one of the `aliases`.
    """

    def __init__(self, path: Path, fingerprint: str, *aliases: str) -> None:
        self.path, self.fingerprint, self._marks = path, fingerprint, {fingerprint, *aliases}
        self.best, self.last = path / "model-best", path / "model-last"
        self._checkpoints, self._finished = path / "checkpoints", path / "finished.txt"

    @property
    def is_finished(self) -> bool:
        is_marked = self._finished.exists() and self._finished.read_text() == self.fingerprint
        return is_marked and self.best.exists()

    def checkpoint(self, step: int) -> Path:
        return self._checkpoints / str(step)

    def start(self) -> Progress:
        """Return how far this run has come, also if another run has been started since."""
        for path in self._checkpoints.glob("[!.]*"):
            if not (path.name.startswith(_PROGRESS) or (path.name.isdigit() and path.is_dir())):
                raise MultipointerError(f"Training would delete {path}. Name another --output.")
        if (found := _read_progress(self._checkpoints)) and found.fingerprint in self._marks:
            return replace(found, fingerprint=self.fingerprint)
        if any(self._checkpoints.glob("[!.]*")):
            place = self._move_aside([self._checkpoints])
            print(f"An unfinished run with another config or other data is now in {place}.")
        shutil.rmtree(self._checkpoints, ignore_errors=True)
        for folder in self.path.glob("earlier/*/checkpoints"):
            if (found := _read_progress(folder)) and found.fingerprint in self._marks:
                folder.rename(self._checkpoints)
                if not any(folder.parent.iterdir()):
                    folder.parent.rmdir()
                return replace(found, fingerprint=self.fingerprint)
        self._checkpoints.mkdir()
        return Progress(self.fingerprint)

    def record(self, progress: Progress) -> None:
        """Write the progress, and delete the checkpoints that it no longer names."""
        with open_output(self._checkpoints / _PROGRESS) as file:
            json.dump(asdict(progress), file)
        for old in self._checkpoints.glob("[0-9]*"):
            if int(old.name) not in (progress.last_step, progress.best_step):
                shutil.rmtree(old)

    def finish(self, progress: Progress) -> None:
        """Turn the checkpoints into `model-best` and `model-last`."""
        steps = {self.best: progress.best_step, self.last: progress.last_step}
        copies = {model: self._checkpoints / f".{model.name}" for model in steps}
        for model, copy in copies.items():
            shutil.rmtree(copy, ignore_errors=True)
            shutil.copytree(self.checkpoint(steps[model]), copy)
        if self.best.exists() or self.last.exists():
            place = self._move_aside([p for p in (self._finished, *steps) if p.exists()])
            print(f"The model that was in {self.path} is now in {place}.")
        for model, copy in copies.items():
            copy.rename(model)
        self._finished.write_text(self.fingerprint)
        shutil.rmtree(self._checkpoints)

    def _move_aside(self, paths: list[Path]) -> Path:
        places = (self.path / "earlier" / str(number) for number in count(1))
        place = next(place for place in places if not place.exists())
        place.mkdir(parents=True)
        for path in paths:
            path.rename(place / path.name)
        return place


def _read_progress(checkpoints: Path) -> Progress | None:
    path = checkpoints / _PROGRESS
    return Progress(**json.loads(path.read_text())) if path.exists() else None
