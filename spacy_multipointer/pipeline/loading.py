"""Finding and loading the pipelines that `multipointer` runs."""

import inspect
import traceback
from collections.abc import Callable
from importlib.util import find_spec
from itertools import takewhile
from pathlib import Path
from types import FrameType

import srsly
from spacy.language import Language
from spacy.util import is_package, load_config_from_str, load_model

from ..errors import MultipointerError
from ..ml.thinc.storage import reading
from .licences import inherit_licence, read_meta

BUILT_IN = Path(__file__).parent.parent / "models"
TRANSFORMER_SUFFIX = "_trf"
# The packages that stand between a program and a registered function.
_LIBRARIES = {"spacy", "thinc", "confection", "spacy_multipointer"}
_READERS: dict[str, Callable[[bytes], object]] = {
    "config.cfg": lambda data: load_config_from_str(data.decode()),
    "**/*.json": srsly.json_loads,
    "vocab/vectors.cfg": srsly.json_loads,
    "vocab/lookups.bin": srsly.msgpack_loads,
    "vocab/key2row": srsly.msgpack_loads,
}


def find_model(model: str | Path | None, lang: str | None) -> str | Path:
    """The folder or package that a name stands for; without a name, the language's small one."""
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
    """With a vocabulary of its own, and no tokenizer: building one is most of the loading time."""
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


def is_building_from_config() -> bool:
    """True unless a program is seen to make the call: directly, or by `add_pipe` and its like.

    spaCy tells a factory or a registered function nothing about its caller, so this reads the call
    stack. Any way through spaCy that is not known here counts as a config.
    """
    stack = [frame for frame, _ in traceback.walk_stack(inspect.currentframe())]
    if any(frame.f_code is Language.from_config.__code__ for frame in stack):
        return True
    frames = list(takewhile(lambda frame: _package(frame) in _LIBRARIES, stack))
    if calls := {frame.f_code for frame in frames if _package(frame) == "spacy"}:
        known = (Language.add_pipe, Language.create_pipe, Language.replace_pipe)
        return not calls <= {method.__code__ for method in known}
    return any(_package(frame) != "spacy_multipointer" for frame in frames)


def _package(frame: FrameType) -> str:
    return frame.f_globals.get("__name__", "").partition(".")[0]


def _is_pipeline_package(name: str) -> bool:
    spec = find_spec(name) if name.isidentifier() and is_package(name) else None
    return bool(spec and spec.origin and Path(spec.origin).with_name("meta.json").is_file())
