"""A config that starts from a trained model, and the callbacks that it names."""

from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any

import spacy
from spacy.language import Language
from spacy.training import Example
from spacy.util import load_config
from thinc.api import Config

from ..errors import MultipointerError
from .init_config import TEMPLATES
from .pseudo_rehearsal import PseudoRehearsal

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
# A tenth of fewer sentences measures nothing, and the user wants each of them learned.
FEWEST_TO_HOLD_OUT = 200


def base_config(base: Path) -> Config:
    """Return a config that fine-tunes the pipeline in the folder `base`.

    Its sentence finder and the components of other packages are frozen.
    """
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


def is_fine_tuning(config: Mapping[str, Any]) -> bool:
    callback = config["initialize"]["after_init"] or {}
    return callback.get("@callbacks") == "multipointer.FineTune.v1"


def holds_out_sentences(config: Mapping[str, Any]) -> bool:
    """Tell whether the dev corpus of an interpolated config differs from its training corpus."""
    train, dev = (config["corpora"].get(split, {}) for split in ("train", "dev"))
    return any(train.get(key) != dev.get(key) for key in ("path", "part"))


def learn_labels(nlp: Language, corpus: Callable[[Language], Iterable[Example]]) -> Language:
    """Give the sourced components the corpus's new labels, since spaCy initializes none of them."""
    examples = list(corpus(nlp))
    for name, component in nlp.components:
        if hasattr(component, "adapt") and name not in nlp.config["training"]["frozen_components"]:
            component.adapt(examples)
    return nlp


class StayNearBase:
    """A `before_update` callback that adds the pull toward the base to each step's gradient."""

    def __init__(self, base: Path, corpus: Callable[[Language], Iterable[Example]]) -> None:
        self.base, self.corpus = base, corpus
        self._rehearsal: PseudoRehearsal | None = None
        self._n_words = 0

    def __call__(self, nlp: Language, _: Mapping[str, Any]) -> None:
        if self._rehearsal is None:
            frozen = nlp.config["training"]["frozen_components"]
            self._rehearsal = PseudoRehearsal(nlp, spacy.load(self.base), frozen)
            self._n_words = sum(len(example.reference) for example in self.corpus(nlp))
        self._rehearsal.add_gradient(self._n_words)
