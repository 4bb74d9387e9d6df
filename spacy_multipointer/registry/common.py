"""The defaults and checks that several factories share."""

from collections.abc import Callable
from functools import partial
from pkgutil import resolve_name
from typing import Any

from spacy.language import Language

from ..errors import MultipointerError
from ..settings import GREATEST_MAX_LENGTH, check_least

Scorer = Callable[..., dict[str, Any]]

MAX_LENGTH = 250
ENCODER = {"@architectures": "multipointer.SentenceEncoder.v1"}


def is_assembled(nlp: Language) -> bool:
    """Return whether the pipeline has its own config, which spaCy sets after its components.

    Until then it may be a saved pipeline that is about to read its weights, and a factory must not
    refuse it for a setting that was valid when it was saved.
    """
    # Adding components changes other sections, but never this one.
    return nlp.config["training"]["logger"] != nlp.default_config["training"]["logger"]


def checked_max_length(nlp: Language, max_length: int) -> int:
    """Refuse a length past the limit. A saved pipeline still has to load, and gets the limit."""
    check_least(1, max_length=max_length)
    if max_length > GREATEST_MAX_LENGTH and is_assembled(nlp):
        raise MultipointerError(
            f"The maximum length of a sentence is set to {max_length} words, and the limit is "
            f"{GREATEST_MAX_LENGTH}, because memory grows with its square. Choose a lower one: "
            "longer sentences are parsed in parts."
        )
    return min(max_length, GREATEST_MAX_LENGTH)


def lazy_scorer(function: str, **settings: Any) -> Scorer:
    """Return the `module:function` of `training`, which is not imported until it is called."""
    return partial(_score, function, **settings)


def _score(function: str, /, *args: Any, **options: Any) -> dict[str, Any]:
    return resolve_name(f"spacy_multipointer.training.{function}")(*args, **options)
