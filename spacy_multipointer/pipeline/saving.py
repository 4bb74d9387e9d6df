"""How a trainable component is saved: a versioned `cfg`, and weights in safetensors."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any, Self

import srsly
from spacy.pipeline import TrainablePipe
from spacy.util import ensure_path

from ..errors import MultipointerError
from ..ml.thinc.storage import load_model, save_model
from ..tokens.glossary import explain_tags

FORMAT_VERSION = 1


class SavedPipe(TrainablePipe):
    cfg: dict[str, Any]

    def to_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> None:
        self.cfg["format_version"] = FORMAT_VERSION
        super().to_disk(path, exclude=[*exclude, "model"])
        if "model" not in exclude:
            save_model(self.model, ensure_path(path))

    def from_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> Self:
        super().from_disk(path, exclude=[*exclude, "model"])
        self._check_version(self.cfg)
        explain_tags(self.labels)
        if "model" not in exclude:
            load_model(self.model, ensure_path(path))
        return self

    def to_bytes(self, *, exclude: Iterable[str] = ()) -> bytes:
        self.cfg["format_version"] = FORMAT_VERSION
        return super().to_bytes(exclude=exclude)

    def from_bytes(self, bytes_data: bytes, *, exclude: Iterable[str] = ()) -> Self:
        self._check_version(srsly.json_loads(srsly.msgpack_loads(bytes_data).get("cfg", "{}")))
        super().from_bytes(bytes_data, exclude=exclude)
        explain_tags(self.labels)
        return self

    def _check_version(self, cfg: dict[str, Any]) -> None:
        if (version := cfg.get("format_version", FORMAT_VERSION)) > FORMAT_VERSION:
            raise MultipointerError(
                f"The component '{self.name}' was saved in format {version}, and this release of "
                f"spacy-multipointer reads formats up to {FORMAT_VERSION}. Upgrade the package."
            )
