"""`unary_tagger`: the chains of phrases directly above words, which arcs cannot encode."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from spacy.tokens import Doc
from spacy.training import Example

from ..decoding.confidence import confidence, logit
from ..tokens.records import write_layers
from ..tokens.words import Words
from ..training.calibration import fit_phrase_weights
from ..training.gold import stored_columns
from ..trees import NO_HEAD, ROOT_LABEL
from .doubling import find_undoubled, rule_out_doubles
from .labelling import Guess, LabellingPipe

__all__ = ["UnaryTagger"]


class UnaryTagger(LabellingPipe):
    """A label is a chain, outermost first, such as `NP+QP`; the empty label is no chain."""

    def take_counts(self, reference: Words) -> None:
        if len(self.label_data["labels"]) > 1:
            self.cfg["undoubled"] = find_undoubled(reference)

    def reference_labels(self, reference: Words) -> dict[str, list[str | None]]:
        return stored_columns(reference, "unaries", {"labels": "", "functions": ""})

    def column_of(self, label: str) -> str:
        return "labels"

    def complete_labels(self, labels: Mapping[str, Sequence[str]]) -> dict[str, list[str]]:
        # Even without any trees, so that one config serves data that has dependencies only.
        return {name: sorted({"", *labels.get(name, ())}) for name in ("labels", "functions")}

    def guess(self, words: Words) -> dict[str, Guess]:
        guesses: dict[str, Guess] = super().guess(words)
        if undoubled := self.cfg.get("undoubled"):
            logits = guesses["labels"].logits
            rule_out_doubles(words, logits, self.label_data["labels"], undoubled)
            guesses["labels"] = Guess(logits)
        return guesses

    def set_annotations(
        self, docs: Iterable[Doc], scores: tuple[Words, dict[str, Guess] | None]
    ) -> None:
        words, guesses = scores
        if guesses is None:
            return
        has_chain = guesses["labels"].indices > 0
        confidences = np.ones(len(words))
        if has_chain.any():
            weights = self.cfg["calibration"].get("unaries")
            confidences[has_chain] = confidence(_evidence(guesses)[has_chain], weights)
        layer: dict[str, list[Any]] = {
            "labels": self.names("labels", guesses["labels"].indices),
            "functions": self.names("functions", guesses["functions"].indices * has_chain),
            "confidences": confidences.tolist(),
        }
        write_layers(words, {"unaries": layer})

    def calibrate(self, examples: Sequence[Example]) -> None:
        """Fit the confidences on held-out examples that the earlier components have seen."""
        words, guesses = self.predict(example.predicted for example in examples)
        if guesses is not None:
            columns: dict[str, list[Any]] = {
                "heads": [NO_HEAD] * len(words),
                "labels": [ROOT_LABEL] * len(words),
                "unaries": self.names("labels", guesses["labels"].indices),
            }
            weights = fit_phrase_weights(words, examples, columns, _evidence(guesses))
            self.cfg["calibration"]["unaries"] = weights


def _evidence(guesses: Mapping[str, Guess]) -> NDArray[np.float32]:
    return logit(guesses["labels"].probabilities)[:, None]
