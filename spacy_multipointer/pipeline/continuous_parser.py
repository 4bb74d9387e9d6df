"""What the trainable continuous parsers share. They read reordered words where a reorderer ran."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
import torch
from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example
from spacy.vocab import Vocab
from thinc.api import Model

from ..decoding.arrays import Floats, Ints
from ..decoding.charts import Chart
from ..decoding.confidence import confidence
from ..ml.thinc.arranged import Arranged
from ..tokens.words import Words
from ..trees.transforms.head_rules import find_head_rules
from ..trees.transforms.spans import find_parents
from .arranged_trees import rules_from_data, rules_to_data, stored_sources, write_trees
from .forking import delaying_forks
from .labelling import LabellingPipe

if TYPE_CHECKING:
    from ..training.targets import Targets

_COLUMNS = ("labels", "functions")


class ContinuousParser(LabellingPipe):
    """A label is a chain of phrases over the same words, outermost first, such as `S+VP`."""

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
        rules = rules_to_data(find_head_rules(self.head_rules, self.vocab.lang))
        super().initialize(get_examples, nlp=nlp, labels=labels)
        self.cfg["head_rules"] = rules

    def find_spans(self, words: Words, scores: Any) -> tuple[Ints, Ints, Ints, Floats]:
        """The starts, ends, labels and probabilities of a `Chart`."""
        raise NotImplementedError

    def complete_labels(self, labels: Mapping[str, Sequence[str]]) -> dict[str, list[str]]:
        if not labels.get("labels"):
            return {}
        return {column: sorted({"", *labels.get(column, ())}) for column in _COLUMNS}

    def begin_update(self, words: Words, targets: "Targets") -> tuple[Any, Any]:
        """Training reads the words in their gold arrangement."""
        places = words.part_firsts + targets.words["positions"]
        return self.model.begin_update(Arranged(words, np.argsort(places)))

    @torch.no_grad()
    def guess(self, words: Words) -> Chart:
        sources = stored_sources(words)
        scores = self.model.predict(Arranged(words, sources))
        starts, ends, labels, probabilities = self.find_spans(words, scores)
        parents = np.array(find_parents(ends.tolist()))
        functions = scores.functions(starts, ends, parents).argmax(-1).numpy(force=True)
        return Chart(sources, starts, ends, labels, functions, probabilities)

    @delaying_forks()
    def set_annotations(self, docs: Iterable[Doc], scores: tuple[Words, Chart | None]) -> None:
        words, chart = scores
        if chart is not None:
            confidences = confidence(chart.evidence(), self.cfg["calibration"].get("constituents"))
            trees = chart.trees(words.bounds, self.label_data, confidences)
            write_trees(words, trees, rules_from_data(self.cfg["head_rules"]), confidences=True)

    def calibrate(self, examples: Sequence[Example]) -> None:
        """Fit the confidences on held-out examples that the earlier components have seen."""
        from ..training.calibration import fit_tree_weights

        words, chart = self.predict(example.predicted for example in examples)
        if chart is not None:
            trees = chart.trees(words.bounds, self.label_data, range(len(chart.starts)))
            old = self.cfg["calibration"].get("constituents")
            weights = fit_tree_weights(words, examples, trees, chart.evidence(), old)
            self.cfg["calibration"]["constituents"] = weights
