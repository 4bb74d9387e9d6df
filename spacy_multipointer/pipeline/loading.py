"""Finding and loading the pipelines that `multipointer` runs."""

import traceback
from importlib.util import find_spec
from pathlib import Path

from spacy.language import Language
from spacy.util import is_package, load_model

from ..errors import MultipointerError

__all__ = ["built_in_languages", "find_model", "is_building_from_config", "load_pipeline"]

BUILT_IN = Path(__file__).parent.parent / "models"


def built_in_languages() -> list[str]:
    return sorted(path.parent.name for path in BUILT_IN.glob("*/config.cfg"))


def find_model(model: str | Path | None, lang: str | None) -> str | Path:
    """The folder or package that a name stands for; without a name, the language's built-in."""
    languages = built_in_languages()
    name = lang if model is None else model
    if name in languages:
        return BUILT_IN / str(name)
    if model is not None and (Path(model) / "config.cfg").is_file():
        return Path(model)
    if isinstance(model, str) and _is_pipeline_package(model):
        return model
    missing = (
        f"There is no built-in model for the language {lang!r}."
        if model is None
        else f"{str(model)!r} is no built-in model, installed pipeline or pipeline folder."
    )
    raise MultipointerError(
        f"{missing} The built-in languages are: {', '.join(languages) or 'none'}. To train a model "
        "on your own treebank, run `spacy project run all` in spacy-multipointer's source folder "
        '(see docs/training.md), and then name it: config={"model": "path/to/model-best"}.'
    )


def load_pipeline(source: str | Path, *, tokenizer: bool = True) -> Language:
    """A pipeline with a vocabulary of its own. Building a tokenizer is most of the loading time."""
    if tokenizer:
        return load_model(source)
    overrides = {"nlp.tokenizer": {"@tokenizers": "multipointer.NoTokenizer.v1"}}
    return load_model(source, config=overrides, exclude=["tokenizer"])


def is_building_from_config() -> bool:
    """spaCy gives a factory no sign of this."""
    code = Language.from_config.__code__
    return any(frame.f_code is code for frame, _ in traceback.walk_stack(None))


def _is_pipeline_package(name: str) -> bool:
    spec = find_spec(name) if name.isidentifier() and is_package(name) else None
    return bool(spec and spec.origin and Path(spec.origin).with_name("meta.json").is_file())
