"""How a trainable component is saved: a versioned `cfg`, and weights in safetensors."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any, Self

import srsly
from spacy.pipeline import TrainablePipe
from spacy.util import ensure_path

from ..errors import MultipointerError
from ..ml.thinc.storage import load_model, reading, save_model
from ..tokens.glossary import explain_tags

FORMAT_VERSION = 1


class SavedPipe(TrainablePipe):
    """A trainable component whose files hold no pickle, and name their format's version."""

    cfg: dict[str, Any]

    def to_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> None:
        """Save the component in the folder `path`, without the parts named in `exclude`."""
        self.cfg["format_version"] = FORMAT_VERSION
        (folder := ensure_path(path)).mkdir(parents=True, exist_ok=True)
        if "model" not in exclude:
            self.cfg["files"] = save_model(self.model, folder)
        super().to_disk(path, exclude=[*exclude, "model"])
        self.cfg.pop("files", None)

    def from_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> Self:
        """Load the component from the folder `path`, without the excluded parts, and return it."""
        folder = ensure_path(path)
        self.cfg.pop("files", None)
        if "cfg" not in exclude:
            with reading(folder / "cfg") as data:
                self.cfg.update(srsly.json_loads(data))
        super().from_disk(path, exclude=[*exclude, "cfg", "model"])
        self._check_version(self.cfg)
        self.after_loading()
        files = self.cfg.pop("files", None)
        if "model" not in exclude:
            load_model(self.model, folder, files or {})
        return self

    def to_bytes(self, *, exclude: Iterable[str] = ()) -> bytes:
        """Return the component as bytes, without the parts named in `exclude`."""
        self.cfg["format_version"] = FORMAT_VERSION
        return super().to_bytes(exclude=exclude)

    def from_bytes(self, bytes_data: bytes, *, exclude: Iterable[str] = ()) -> Self:
        """Load the component from bytes, without the excluded parts, and return it."""
        self._check_version(srsly.json_loads(srsly.msgpack_loads(bytes_data).get("cfg", "{}")))
        super().from_bytes(bytes_data, exclude=exclude)
        self.after_loading()
        return self

    def after_loading(self) -> None:
        """Act on a `cfg` that was just loaded. This makes its tags known to `spacy.explain`."""
        explain_tags(self.labels)

    def _check_version(self, cfg: dict[str, Any]) -> None:
        if (version := cfg.get("format_version", FORMAT_VERSION)) > FORMAT_VERSION:
            raise MultipointerError(
                f"The component '{self.name}' was saved in format {version}, and this release of "
                f"spacy-multipointer reads formats up to {FORMAT_VERSION}. Upgrade the package."
            )
