"""`unary_tagger`: the chains of phrases directly above words, which arcs cannot encode."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from spacy.training import Example
from spacy.vocab import Vocab
from thinc.api import Model

from ..decoding.arrays import Floats
from ..decoding.confidence import confidence, logit
from ..decoding.guesses import Guess
from ..decoding.phrases import Phrases
from ..decoding.pointer.doubling import rule_out_doubles
from ..tokens.batch import DocBatch
from ..tokens.storage.records import read_arcs
from ..tokens.words import Words
from ..trees import NO_HEAD, ROOT_LABEL
from ..trees.transforms.augmented import AugmentedTree
from .constraints import impose_on_chains, require_chains
from .labelling import LabellingPipe

if TYPE_CHECKING:
    from ..training.objectives import Objective


class UnaryTagger(LabellingPipe):
    """Predicts the phrases that cover a single word, and adds them to the parser's tree.

    A label is a chain, outermost first, such as `NP+QP`, and the empty label stands for none. With
    `check_doubles`, a word does not get again a phrase that the parser has given it.
    """

    def __init__(
        self, vocab: Vocab, model: Model, name: str, *, check_doubles: bool, scorer: Any
    ) -> None:
        super().__init__(vocab, model, name, scorer=scorer)
        self.check_doubles = check_doubles

    def objective(self) -> "Objective":
        from ..training.objectives import UnaryObjective

        return UnaryObjective(self.label_data)

    def complete_labels(self, labels: Mapping[str, Sequence[str]]) -> dict[str, list[str]]:
        # The empty label is always there, so that one config also serves data without phrases.
        return {name: sorted({"", *labels.get(name, ())}) for name in ("labels", "functions")}

    def guess(self, words: Words, batch: DocBatch) -> dict[str, Guess]:
        """Return each word's chain and its functions."""
        guesses: dict[str, Guess] = super().guess(words, batch)
        if self.check_doubles and (undoubled := self.cfg.get("undoubled")):
            logits = guesses["labels"].logits
            arcs = read_arcs(words, batch.layers)
            rule_out_doubles(logits, self.label_data["labels"], undoubled, *arcs)
            guesses["labels"] = Guess(logits)
        if batch.constraints:
            require_chains(guesses["labels"].logits, batch)
            guesses["labels"] = Guess(guesses["labels"].logits)
        return guesses

    def store(self, batch: DocBatch, guesses: dict[str, Guess] | None) -> None:
        """Add the chains to the batch, with their confidences."""
        if guesses is None:
            return
        has_chain = guesses["labels"].indices > 0
        confidences = np.ones(len(has_chain))
        if has_chain.any():
            weights = self.cfg["calibration"].get("unaries")
            confidences[has_chain] = confidence(_evidence(guesses)[has_chain], weights)
        layer: dict[str, Any] = {
            "labels": self.names("labels", guesses["labels"].indices),
            "functions": self.names("functions", guesses["functions"].indices * has_chain),
            "confidences": confidences.tolist(),
        }
        impose_on_chains(layer, batch)
        batch.layers["unaries"] = layer

    def calibrate(self, examples: Sequence[Example]) -> None:
        """Fit the confidences on held-out examples that the earlier components have seen."""
        from ..training.calibration import fit_tree_weights

        words, guesses = self.predict(example.predicted for example in examples)
        if guesses is not None:
            n, chains = len(words), self.names("labels", guesses["labels"].indices)
            flat = AugmentedTree([NO_HEAD] * n, [ROOT_LABEL] * n)
            arcs = flat._replace(unaries=chains, unary_confidences=range(n))
            found = Phrases(arcs, _evidence(guesses), np.zeros(n))
            trees, old = found.trees(words.bounds), self.cfg["calibration"].get("unaries")
            weights = fit_tree_weights(words, examples, trees, found.evidence, old)
            self.cfg["calibration"]["unaries"] = weights


def _evidence(guesses: Mapping[str, Guess]) -> Floats:
    return logit(guesses["labels"].probabilities)[:, None]
