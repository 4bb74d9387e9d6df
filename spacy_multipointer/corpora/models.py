"""A trained model as a pipeline that parses raw text."""

from pathlib import Path

import spacy
from spacy.language import Language
from spacy.util import get_package_path, load_config

from ..pipeline.loading import find_model

__all__ = ["load_parser", "model_folder", "reads_tags"]


def model_folder(model: str | Path) -> Path:
    """The folder with the config and the weights of a built-in model, a package or a folder."""
    source = find_model(model, None)
    if isinstance(source, Path):
        return source
    package = get_package_path(source)
    meta = spacy.util.get_model_meta(package)
    return package / f"{meta['lang']}_{meta['name']}-{meta['version']}"


def load_parser(model: str | Path, *, max_length: int | None = None) -> Language:
    """The model's own tokenizer, followed by `multipointer`."""
    folder = model_folder(model)
    settings = load_config(folder / "config.cfg", interpolate=True)["nlp"]
    nlp = spacy.blank(settings["lang"], config={"nlp": {"tokenizer": settings["tokenizer"]}})
    if (folder / "tokenizer").exists():
        nlp.tokenizer.from_disk(folder / "tokenizer", exclude=["vocab"])  # type: ignore[attr-defined]
    config = {"model": str(model), "overwrite": True, "max_length": max_length}
    nlp.add_pipe("multipointer", config=config)
    return nlp


def reads_tags(nlp: Language) -> bool:
    """Whether the model takes gold tags as input."""
    pending = [nlp.get_pipe("multipointer").pipeline.config["components"]]  # type: ignore[attr-defined]
    while pending:
        section = pending.pop()
        if section.get("tag_size"):
            return True
        pending += [value for value in section.values() if isinstance(value, dict)]
    return False
