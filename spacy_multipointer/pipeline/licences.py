"""A model's licence and credits, which go with its weights into any pipeline that has them.

They are kept in spaCy's own fields of the meta, `license` and `sources`.
"""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import srsly

_MODELS = Path(__file__).parent.parent / "models"
_SHARE_ALIKE = "CC BY-SA 4.0"


def read_meta(folder: Path) -> dict[str, Any]:
    """Read a pipeline's meta. A built-in model's sources are the table of data in its card."""
    meta = srsly.read_json(folder / "meta.json")
    card = _MODELS / f"{folder.resolve().name}.md"
    if folder.resolve().parent != _MODELS.resolve() or not card.is_file():
        return meta
    data = card.read_text("utf8").partition("\n## Data\n")[2].partition("\n## ")[0]
    rows = [line.strip("| ").split(" | ") for line in data.splitlines() if line.startswith("| ")]
    model = f"{meta['lang']}_{meta['name']}", "the spacy-multipointer contributors", meta["license"]
    keys = "name", "author", "license"
    return meta | {"sources": [dict(zip(keys, row, strict=False)) for row in (model, *rows[1:])]}


def inherit_licence(meta: dict[str, Any], model: Mapping[str, Any]) -> None:
    """Add the licence and the sources of a model's meta to those of a pipeline that includes it."""
    licences = (part for own in (meta, model) for part in (own.get("license") or "").split(" AND "))
    meta["license"] = " AND ".join(dict.fromkeys(filter(None, licences)))
    own = _sources(meta)
    if added := [source for source in _sources(model) if source not in own]:
        meta["sources"] = own + added


def write_licence_files(meta: Mapping[str, Any], folder: Path) -> None:
    """Write the files that `spacy package` looks for, if the pipeline has sources to credit."""
    if not (sources := _sources(meta)):
        return
    keys = "name", "url", "author", "license"
    lines = ["- " + " | ".join(filter(None, map(source.get, keys))) for source in sources]
    credits = ["This pipeline includes, or was adapted from, these models and data.", "", *lines]
    (folder / "LICENSES_SOURCES").write_text("\n".join(credits) + "\n", "utf8")
    if _SHARE_ALIKE in (meta.get("license") or ""):
        heading = f"Licence: {meta['license']}. The text of {_SHARE_ALIKE} follows.\n\n"
        text = (_MODELS / "CC-BY-SA-4.0.txt").read_text("utf8")
        (folder / "LICENSE").write_text(heading + text, "utf8")


def _sources(meta: Mapping[str, Any]) -> list[dict[str, str]]:
    """Return the sources as dicts, since spaCy also allows bare names."""
    sources = meta.get("sources") or ()
    return [source if isinstance(source, dict) else {"name": source} for source in sources]
