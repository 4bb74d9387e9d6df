"""A trained model as a pipeline that parses raw text."""

import os
from pathlib import Path

import spacy
from spacy.attrs import ID, IS_PUNCT, IS_SPACE
from spacy.language import Language
from spacy.tokenizer import Tokenizer
from spacy.util import dict_to_dot, get_model_meta, get_package_path, load_config
from thinc.api import use_pytorch_for_gpu_memory

from ..errors import MultipointerError, require_training_extra
from ..pipeline.loading import BUILT_IN, find_model
from ..tokens.tokenizer import improve_tokenizer
from .affixes import simplify_url_pattern
from .chunks import Settings

# spaCy's tokenizer stops remembering the tokens of words at a tenth of this.
_CACHED_WORDS = 100_000


def model_folder(model: str | Path) -> Path:
    """Return the folder with the weights of a built-in model, a package or a folder."""
    source = find_model(model, None)
    if isinstance(source, Path):
        return source
    package = get_package_path(source)
    if not (package / "meta.json").is_file():
        raise MultipointerError(f"The package {source!r} is no spaCy pipeline.")
    meta = get_model_meta(package)
    return package / f"{meta['lang']}_{meta['name']}-{meta['version']}"


def default_threads(folder: Path, n_processes: int = 1) -> int:
    """Return each process's share of the cores for a transformer model, and 1 for any other.

    The other models spend most of their time in Python, so they gain more from processes.
    """
    config = folder / "config.cfg"
    if not config.is_file() or b"Transformer.v" not in config.read_bytes():
        return 1
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return max(1, (cores or 1) // n_processes)


def use_gpu(gpu_id: int) -> None:
    """Make spaCy use this GPU, or raise an error that says what is missing."""
    require_training_extra("Using a GPU")
    try:
        spacy.require_gpu(gpu_id)
        # Only now, since it does nothing until a GPU is active.
        use_pytorch_for_gpu_memory()
    except ValueError as error:
        remedy = "That takes CuPy and a build of torch for CUDA."
        raise MultipointerError(f"No GPU can be used ({error}). {remedy}") from None


def load_parser(settings: Settings) -> Language:
    """Return the model's own tokenizer, followed by `multipointer`."""
    folder = model_folder(settings.model)
    if settings.gpu:
        use_gpu(0)
    try:
        own = load_config(folder / "config.cfg", interpolate=True)["nlp"]
        nlp = spacy.blank(own["lang"], config={"nlp": {"tokenizer": own["tokenizer"]}})
        if (folder / "tokenizer").exists():
            nlp.tokenizer.from_disk(folder / "tokenizer", exclude=["vocab"])  # type: ignore[union-attr]
        improve_tokenizer(nlp)
        simplify_url_pattern(nlp.tokenizer)
        if isinstance(nlp.tokenizer, Tokenizer):
            nlp.tokenizer.max_cache_size = _CACHED_WORDS
        if folder.parent == BUILT_IN:
            _drop_unread_flags(nlp)
        passed = ("model", "max_length", "continuous", "n_threads", "given", "n_best")
        config = {name: getattr(settings, name) for name in passed}
        nlp.add_pipe("multipointer", config=config | {"overwrite": True})
    except MultipointerError:
        raise
    except Exception as error:
        # Damaged files and missing plugins fail in each library's own way.
        cause = " ".join(f"{type(error).__name__}: {error}".split())
        raise MultipointerError(
            f"The model {settings.model!r} cannot be loaded. {cause}"
        ) from error
    return nlp


def _drop_unread_flags(nlp: Language) -> None:
    """Spare each new word the flags, such as `like_url`, that no built-in model reads."""
    getters = nlp.vocab.lex_attr_getters  # type: ignore[attr-defined]
    for flag in getters.keys() & set(range(ID)) - {IS_PUNCT, IS_SPACE}:
        del getters[flag]


def reads_tags(pipeline: Language) -> bool:
    """Return whether a trained pipeline takes gold tags as input."""
    settings = dict_to_dot(pipeline.config.interpolate()["components"])
    return any(value for key, value in settings.items() if key.endswith(".tag_size"))


def predicts_tags(pipeline: Language) -> bool:
    return any("token.tag" in pipeline.get_pipe_meta(name).assigns for name in pipeline.pipe_names)
