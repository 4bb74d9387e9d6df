"""A config that starts from a trained model, and what it does before the first step."""

from collections.abc import Callable, Iterable
from pathlib import Path

from spacy.language import Language
from spacy.training import Example
from spacy.util import load_config
from thinc.api import Config

from ..errors import MultipointerError
from .init_config import TEMPLATES

_LEARNING = {
    "chart_parser",
    "multipointer_attach_juxtapose",
    "multipointer_encoder",
    "multipointer_tagger",
    "multitask_parser",
    "reorderer",
    "unary_tagger",
    "tok2vec",
    "transformer",
}
_FEWEST_STEPS, _MOST_STEPS = 200, 10_000
_STEPS_PER_WORD = 0.05


def base_config(base: Path) -> Config:
    """The sentence finder and other packages' components stay as they are."""
    own, config = load_config(base / "config.cfg"), load_config(TEMPLATES / "fine-tuning.cfg")
    factories = {name: own["components"][name].get("factory") for name in own["nlp"]["pipeline"]}
    if inner := [name for name, factory in factories.items() if factory == "multipointer"]:
        raise MultipointerError(f"{base} runs a model inside it. Name that: {base / inner[0]}")
    if not _LEARNING.intersection(factories.values()) - {"tok2vec", "transformer"}:
        raise MultipointerError(f"{base} has no component of spacy-multipointer that can learn.")
    config["paths"]["base"] = str(base.absolute())
    config["nlp"] |= {name: own["nlp"][name] for name in ("lang", "pipeline", "tokenizer")}
    config["components"] = {name: {"source": "${paths.base}"} for name in factories}
    frozen = [name for name, factory in factories.items() if factory not in _LEARNING]
    config["training"]["frozen_components"] = frozen
    if "multitask_parser" not in factories.values():
        # The components' own weights then apply.
        config["training"]["score_weights"] = {}
    return config


def steps_to_adapt(n_words: int) -> int:
    return min(max(_FEWEST_STEPS, int(round(_STEPS_PER_WORD * n_words, -2))), _MOST_STEPS)


def learn_labels(nlp: Language, corpus: Callable[[Language], Iterable[Example]]) -> Language:
    """spaCy does not initialize a sourced component, so this shows it the new data."""
    examples = list(corpus(nlp))
    for name, component in nlp.components:
        if hasattr(component, "adapt") and name not in nlp.config["training"]["frozen_components"]:
            component.adapt(examples)
    return nlp
