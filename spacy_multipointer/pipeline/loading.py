"""Finding and loading the pipelines that `multipointer` runs."""

from collections.abc import Callable
from importlib.util import find_spec
from pathlib import Path

import srsly
from spacy.language import Language
from spacy.util import is_package, load_config_from_str, load_model

from ..errors import MultipointerError
from ..ml.thinc.storage import reading
from .licences import inherit_licence, read_meta

BUILT_IN = Path(__file__).parent.parent / "models"
TRANSFORMER_SUFFIX = "_trf"
_READERS: dict[str, Callable[[bytes], object]] = {
    "config.cfg": lambda data: load_config_from_str(data.decode()),
    "**/*.json": srsly.json_loads,
    "vocab/vectors.cfg": srsly.json_loads,
    "vocab/lookups.bin": srsly.msgpack_loads,
    "vocab/key2row": srsly.msgpack_loads,
}


def find_model(model: str | Path | None, lang: str | None) -> str | Path:
    """Return the folder or package that `model` names, or else the language's small model."""
    built_in = sorted(path.parent.name for path in BUILT_IN.glob("*/config.cfg"))
    transformers = [name for name in built_in if name.endswith(TRANSFORMER_SUFFIX)]
    languages = [name for name in built_in if name not in transformers]
    name = lang if model is None else model
    if name in languages:
        return BUILT_IN / str(name)
    if model is not None and (Path(model) / "config.cfg").is_file():
        return Path(model)
    if isinstance(model, str) and _is_pipeline_package(model):
        return model
    # Last, since `en_trf` is also a likely name for a pipeline of the user's own.
    if model in transformers:
        return BUILT_IN / str(model)
    missing = (
        f"There is no built-in model for the language {lang!r}."
        if model is None
        else f"{str(model)!r} is no built-in model, installed pipeline or pipeline folder."
    )
    choices = f"The built-in languages are: {', '.join(languages) or 'none'}."
    if transformers:
        choices += f" The built-in transformer models are: {', '.join(transformers)}."
    raise MultipointerError(
        f"{missing} {choices} To train a model on your own treebank, run `multipointer "
        "init-config` and `multipointer train`, and then name it: "
        'config={"model": "path/to/model-best"}.'
    )


def load_pipeline(source: str | Path) -> Language:
    """Load a pipeline without its tokenizer, which would take most of the loading time."""
    overrides = {"nlp.tokenizer": {"@tokenizers": "multipointer.NoTokenizer.v1"}}
    try:
        pipeline = load_model(source, config=overrides, exclude=["tokenizer"])
    except MultipointerError:
        raise
    except Exception:
        # spaCy's own readers do not say which file they were reading.
        for pattern, parse in _READERS.items():
            for path in Path(source).glob(pattern):
                with reading(path) as data:
                    parse(data)
        raise
    if isinstance(source, Path):
        inherit_licence(pipeline.meta, read_meta(source))
    return pipeline


def _is_pipeline_package(name: str) -> bool:
    spec = find_spec(name) if name.isidentifier() and is_package(name) else None
    return bool(spec and spec.origin and Path(spec.origin).with_name("meta.json").is_file())
