"""Holding a model near its base while it learns from a few trees.

The base's training data is not at hand. So at each step both models read sentences of random words,
and the model is drawn toward the base's probabilities for them. Real text does no better.
"""

import random
from collections.abc import Collection, Iterator, Sequence
from typing import Any

import numpy as np
import torch
from spacy.language import Language
from spacy.pipeline import Tok2Vec
from spacy.tokens import Doc
from spacy.training import Example
from thinc.api import get_torch_default_device, set_dropout_rate

from ..ml.thinc.shim import network_shims, pipeline_models
from ..tokens.words import Words
from .divergence import divergence
from .targets import Targets

# The base counts as much as this many words of new data. With fewer, ten trees cost accuracy on
# other text, and with more they are not all learned.
_BASE_WORDS = 10_000
# Below this weight, the new data is large enough to hold the model by itself.
_LEAST_WEIGHT = 0.25
# Above this weight, what one short tree teaches is lost in the noise of the random words.
_MOST_WEIGHT = 70
_N_SENTENCES, _LENGTH = 16, 16
_COMMAS, _STOP_WORDS, _CAPITALS = 0.07, 0.45, 0.3


class PseudoRehearsal:
    """The pull of `nlp` toward `base`, its copy from before training. `frozen` pipes get none."""

    def __init__(self, nlp: Language, base: Language, frozen: Collection[str]) -> None:
        self.nlp, self.base = nlp, base
        self.names = [name for name in nlp.pipe_names if name not in frozen]
        networks = (shim.network for m in pipeline_models(base) for shim in network_shims(m))
        known = {word for n in networks if hasattr(n, "lexicon") for word in n.lexicon.words}
        self.known_words = sorted(known) or sorted(base.vocab.strings)
        self.stop_words = sorted(base.Defaults.stop_words) or self.known_words
        # Short words are the frequent ones.
        self.frequencies = np.cumsum([max(1, len(w)) ** -2 for w in self.stop_words]).tolist()

    def add_gradient(self, n_words: int) -> None:
        """Add the pull toward the base to the next step's gradient, for data of `n_words`."""
        if (weight := min(_BASE_WORDS / max(1, n_words), _MOST_WEIGHT)) < _LEAST_WEIGHT:
            return
        sentences = [self._random_sentence() for _ in range(_N_SENTENCES)]
        device = get_torch_default_device()
        # Both models then drop the same words, and so differ only by what was learned.
        with torch.random.fork_rng(
            devices=[device] * (device.type != "cpu"), device_type=device.type
        ):
            expected = [scores for _, scores, _ in self._forward(self.base, sentences)]
        for (words, scores, backprop), base in zip(
            self._forward(self.nlp, sentences), expected, strict=True
        ):
            backprop(weight * divergence(scores, base, words) / len(words))

    def _forward(
        self, nlp: Language, sentences: Sequence[list[str]]
    ) -> Iterator[tuple[Words, Any, Any]]:
        """Yield the words, the scores and the backprop of each component that predicts labels."""
        # In the base's vocabulary, so that the random words are not saved with the model.
        starts: list[bool | int | None] = [True, *[False] * _LENGTH]
        docs = [Doc(self.base.vocab, words, sent_starts=starts) for words in sentences]
        for name in self.names:
            component: Any = nlp.get_pipe(name)
            if isinstance(component, Tok2Vec):
                component.update([Example(doc, doc) for doc in docs], drop=0.0)
            elif hasattr(component, "objective"):
                words = Words.of(docs, max_length=component.max_length, is_train=True)
                in_order = Targets({"positions": np.arange(len(words)) - words.part_firsts})
                set_dropout_rate(component.model, 0.0)
                scores, backprop = component.begin_update(words, in_order)
                yield words, scores, backprop

    def _random_sentence(self) -> list[str]:
        first, *others = (self._random_word() for _ in range(_LENGTH))
        return [first.capitalize(), *others, "."]

    def _random_word(self) -> str:
        if (kind := random.random()) < _COMMAS:
            return ","
        if kind < _COMMAS + _STOP_WORDS:
            word = random.choices(self.stop_words, cum_weights=self.frequencies)[0]
        else:
            word = random.choice(self.known_words)
            word = word.capitalize() if random.random() < _CAPITALS else word
        return word.strip() or ","
