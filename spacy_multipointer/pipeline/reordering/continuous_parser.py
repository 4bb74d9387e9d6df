"""The base class of the trainable continuous parsers."""

import warnings
from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import islice
from typing import TYPE_CHECKING, Any

import numpy as np
import torch
from spacy.language import Language
from spacy.training import Example
from spacy.vocab import Vocab
from thinc.api import Model

from ...decoding.confidence import confidence
from ...decoding.reordering.spans import ContinuousParse, ScoredSpans
from ...errors import MultipointerError, MultipointerWarning
from ...ml.reordering.models import Arranged
from ...tokens.batch import DocBatch
from ...tokens.words import Words
from ...trees.transforms.head_rules import find_head_rules
from ...trees.transforms.spans import find_parents
from ..labelling import LabellingPipe
from .arranged_trees import rules_from_data, rules_to_data, store_trees, stored_sources
from .reorderer import Reorderer

if TYPE_CHECKING:
    from ...training.targets import Targets

_COLUMNS = ("labels", "functions")
_DOCS_SEARCHED_FOR_GAPS = 200


class TrainableContinuousParser(LabellingPipe):
    """Parses the words in the order that a reorderer stored, and restores their original order.

    A label is a chain of phrases over the same words, outermost first, such as `S+VP`. `head_rules`
    mark the heads of the phrases, and a sentence over `max_length` is parsed in parts.
    """

    network: str
    """The name of the model that it takes."""
    architecture: str
    """The registered function that makes that model."""

    def __init__(
        self,
        vocab: Vocab,
        model: Model,
        name: str,
        *,
        head_rules: str | None,
        max_length: int,
        scorer: Callable[..., Any] | None,
    ) -> None:
        if model.name.startswith("multipointer_") and model.name != self.network:
            raise MultipointerError(
                f"'{name}' cannot use a {model.name}. Set its model's @architectures to "
                f"{self.architecture}."
            )
        super().__init__(vocab, model, name, scorer=scorer)
        self.head_rules = head_rules
        self.max_length = max_length

    def initialize(
        self,
        get_examples: Callable[[], Iterable[Example]],
        *,
        nlp: Language | None = None,
        labels: dict[str, list[str]] | None = None,
    ) -> None:
        """Collect the labels from the examples, build the network, and store the head rules."""
        rules = rules_to_data(find_head_rules(self.head_rules, self.vocab.lang))
        super().initialize(get_examples, nlp=nlp, labels=labels)
        self.cfg["head_rules"] = rules
        is_alone = nlp and not any(isinstance(pipe, Reorderer) for _, pipe in nlp.components)
        if is_alone and _has_gaps(islice(get_examples(), _DOCS_SEARCHED_FOR_GAPS)):
            warnings.warn(
                f"The trees have gaps, so '{self.name}' learns to parse reordered words, but the "
                "pipeline has no reorderer. Put one before it, or make the trees continuous with "
                "`multipointer convert --continuous`.",
                MultipointerWarning,
                stacklevel=1,
            )

    def find_spans(self, words: Words, scores: Any) -> ScoredSpans:
        """Return the best labelled spans for the network's scores."""
        raise NotImplementedError

    def complete_labels(self, labels: Mapping[str, Sequence[str]]) -> dict[str, list[str]]:
        if not labels.get("labels"):
            return {}
        return {column: sorted({"", *labels.get(column, ())}) for column in _COLUMNS}

    def begin_update(self, words: Words, targets: "Targets") -> tuple[Any, Any]:
        """Run the network for training, on the words in their gold order."""
        places = words.part_firsts + targets.words["positions"]
        return self.model.begin_update(Arranged(words, np.argsort(places)))

    @torch.no_grad()
    def guess(self, words: Words, batch: DocBatch) -> ContinuousParse:
        """Return the spans of a batch, over the words in their stored order."""
        sources = stored_sources(batch)
        scores = self.model.predict(Arranged(words, sources))
        spans = self.find_spans(words, scores)
        parents = np.array(find_parents(spans.ends.tolist()))
        functions = scores.functions(spans.starts, spans.ends, parents).argmax(-1)
        return ContinuousParse(sources, spans, functions.numpy(force=True))

    def store(self, batch: DocBatch, guesses: ContinuousParse | None) -> None:
        """Add the trees to the batch, with heads and confidences."""
        if guesses is not None:
            weights = self.cfg["calibration"].get("constituents")
            confidences = confidence(guesses.evidence(), weights)
            trees = guesses.trees(batch.words.bounds, self.label_data, confidences)
            store_trees(batch, trees, rules_from_data(self.cfg["head_rules"]), confidences=True)

    def calibrate(self, examples: Sequence[Example]) -> None:
        """Fit the confidences on held-out examples that the earlier components have seen."""
        from ...training.calibration import fit_tree_weights

        words, parse = self.predict(example.predicted for example in examples)
        if parse is not None:
            trees = parse.trees(words.bounds, self.label_data, range(len(parse.functions)))
            old = self.cfg["calibration"].get("constituents")
            weights = fit_tree_weights(words, examples, trees, parse.evidence(), old)
            self.cfg["calibration"]["constituents"] = weights


def _has_gaps(examples: Iterable[Example]) -> bool:
    from ...training.gold import stored_trees
    from ...training.references import reference_words

    return any(tree and tree.is_discontinuous for tree in stored_trees(reference_words(examples)))
