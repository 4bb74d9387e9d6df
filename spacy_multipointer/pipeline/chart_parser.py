"""`chart_parser`: a span-based continuous parser, over reordered words where a reorderer ran."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example
from spacy.vocab import Vocab
from thinc.api import Model

from ..decoding.confidence import confidence, logit
from ..ml.thinc.chart import Arranged
from ..tokens.words import Words
from ..training.calibration import fit_tree_weights
from ..training.gold import Gold
from ..training.gold_trees import part_trees, stored_trees
from ..trees import Tree
from ..trees.transforms.arrangement import canonical_positions
from ..trees.transforms.spans import LabelledSpan, from_spans, to_spans
from .arranged_trees import find_rules, rules_from_data, rules_to_data, stored_sources, write_trees
from .charts import FoundSpans, chart_loss, find_spans
from .labelling import LabellingPipe, Scored
from .long_sentences import warn_of_parts

__all__ = ["ChartParser"]

_COLUMNS = ("labels", "functions")


class Chart(NamedTuple):
    sources: NDArray[np.int64]
    """The word at each place that the spans count."""
    spans: FoundSpans


class ChartParser(LabellingPipe):
    """A label is a chain of phrases over the same words, outermost first, such as `S+VP`."""

    def __init__(
        self,
        vocab: Vocab,
        model: Model,
        name: str = "chart_parser",
        *,
        head_rules: str | None,
        max_length: int,
        scorer: Callable[..., Any] | None = None,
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
        rules = rules_to_data(find_rules(self.head_rules, self.vocab.lang))
        super().initialize(get_examples, nlp=nlp, labels=labels)
        self.cfg["head_rules"] = rules

    def reference_labels(self, reference: Words) -> dict[str, list[str | None]]:
        spans = [span for tree in stored_trees(reference) if tree for span in to_spans(tree)]
        return {"labels": [s.chain for s in spans], "functions": [s.functions for s in spans]}

    def column_of(self, label: str) -> str:
        return "labels"

    def complete_labels(self, labels: Mapping[str, Sequence[str]]) -> dict[str, list[str]]:
        if not labels.get("labels"):
            return {}
        return {column: sorted({"", *labels.get(column, ())}) for column in _COLUMNS}

    def begin_update(self, words: Words, examples: Sequence[Example]) -> tuple[Any, Any]:
        """Training reads the words in their gold arrangement."""
        places = np.arange(len(words))
        trees = part_trees(Gold(words, examples))
        for start, tree in zip(words.part_bounds.tolist(), trees, strict=False):
            if tree is not None:
                places[start : start + tree.n_words] = np.add(canonical_positions(tree), start)
        return self.model.begin_update(Arranged(words, np.argsort(places)))

    def get_loss(self, examples: Iterable[Example], scores: Scored) -> tuple[float, Any]:
        trees = part_trees(Gold(scores.words, list(examples)))
        spans = [
            span._replace(start=start + span.start, end=start + span.end)
            for start, tree in zip(scores.words.part_bounds.tolist(), trees, strict=False)
            if tree is not None
            for span in to_spans(tree)
        ]
        loss = chart_loss(scores.scores, spans, self.label_data)
        return loss.item(), loss

    def guess(self, words: Words) -> Chart:
        warn_of_parts(words)
        sources = stored_sources(words)
        return Chart(sources, find_spans(self.model.predict(Arranged(words, sources))))

    def set_annotations(self, docs: Iterable[Doc], scores: tuple[Words, Chart | None]) -> None:
        words, chart = scores
        if chart is not None:
            weights = self.cfg["calibration"].get("constituents")
            trees = self._trees(words, chart, confidence(_evidence(words, chart), weights))
            write_trees(words, trees, rules_from_data(self.cfg["head_rules"]), confidences=True)

    def calibrate(self, examples: Sequence[Example]) -> None:
        """Fit the confidences on held-out examples that the earlier components have seen."""
        words, chart = self.predict(example.predicted for example in examples)
        if chart is not None:
            evidence = _evidence(words, chart)
            trees = self._trees(words, chart, range(len(evidence)))
            weights = fit_tree_weights(words, examples, trees, evidence)
            self.cfg["calibration"]["constituents"] = weights

    def _trees(self, words: Words, chart: Chart, confidences: Sequence[float]) -> list[Tree]:
        found, firsts = chart.spans, words.sentence_firsts
        starts, ends = (np.stack([found.starts, found.ends]) - firsts[found.starts]).tolist()
        names = self.names("labels", found.labels), self.names("functions", found.functions)
        spans = list(map(LabelledSpan, starts, ends, *names, confidences))
        sources = (chart.sources - firsts).tolist()
        bounds = zip(np.searchsorted(found.starts, words.bounds), words.bounds, strict=True)
        return [
            from_spans(spans[first:last], sources[start:end])
            for (first, start), (last, end) in pairwise(bounds)
        ]


def _evidence(words: Words, chart: Chart) -> NDArray[np.float32]:
    """`(spans, 4)`. The chart takes the order for granted, so it is too sure where words moved."""
    starts, ends = chart.spans.starts, chart.spans.ends
    jumps = np.cumsum(np.diff(chart.sources, prepend=-1, append=len(words)) != 1)
    is_broken = jumps[ends - 1] > jumps[starts]
    is_moved = chart.sources != np.arange(len(words))
    features = [
        logit(chart.spans.probabilities),
        np.log(ends - starts),
        is_broken,
        is_moved[starts],
    ]
    return np.stack(features, axis=-1).astype(np.float32)
