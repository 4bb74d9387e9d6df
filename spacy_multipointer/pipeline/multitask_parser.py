"""`multitask_parser`: dependencies and constituents from two pointer decoders on one encoder."""

import warnings
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from spacy.attrs import DEP
from spacy.tokens import Doc
from spacy.training import Example
from spacy.vocab import Vocab
from thinc.api import Model
from torch import Tensor

from ..decoding import TreeDecoder
from ..decoding.confidence import confidence, fit_weights
from ..errors import MultipointerError, MultipointerWarning
from ..ml.torch.pointer import PointerScores
from ..tokens.attributes import UNSPECIFIED, write_heads
from ..tokens.noun_chunks import enable_noun_chunks
from ..tokens.records import write_layers
from ..tokens.words import Words, check_max_length
from ..training.calibration import fit_phrase_weights, fit_tree_weights
from ..training.gold import UNKNOWN, Gold, stored_columns, token_heads, token_strings
from ..training.gold_trees import part_trees, stored_trees
from ..trees import NO_HEAD, ROOT_LABEL
from ..trees.transforms.augmented import split_label
from .arcs import Arcs, find_constituents, find_dependencies
from .function_prior import count_places, log_prior
from .gap_prior import GapCosts, count_gaps
from .labelling import LabellingPipe
from .long_sentences import warn_of_parts
from .span_constituents import SPAN_COLUMNS, SpanParse, find_span_parse, span_labels, span_loss

__all__ = ["MultitaskParser"]

# Each task's columns of labels. The first is named after the task.
_COLUMNS = {
    "dependencies": ("dependencies",),
    "constituents": ("constituents", "functions", "head_functions"),
}


class MultitaskParser(LabellingPipe):
    """A task is trained if it has a decoder and the training data has its trees."""

    def __init__(
        self,
        vocab: Vocab,
        model: Model,
        name: str = "multitask_parser",
        *,
        decoders: Mapping[str, TreeDecoder],
        max_length: int,
        gap_cost: float | None = None,
        gap_weight: float = 0.0,
        function_weight: float = 0.0,
        overwrite: bool = False,
        scorer: Callable[..., Any] | None = None,
    ) -> None:
        if not decoders:
            raise MultipointerError(f"'{name}' needs a task: set dependencies or constituents.")
        costs = {"gap_cost": gap_cost, "gap_weight": gap_weight, "function_weight": function_weight}
        for setting, value in costs.items():
            if value is not None and not 0 <= value < np.inf:
                raise MultipointerError(f"The {setting} of '{name}' must be 0 or more: {value}.")
        check_max_length(max_length)
        super().__init__(vocab, model, name, scorer=scorer)
        enable_noun_chunks(vocab)
        self.decoders = decoders
        self.max_length = max_length
        self.gap_cost = gap_cost
        self.gap_weight = gap_weight
        self.function_weight = function_weight
        self.overwrite = overwrite
        # With the counts and settings that they were made from, which can be replaced.
        self._priors: tuple[Any, GapCosts | None, NDArray[np.float32] | None] | None = None

    @property
    def tasks(self) -> list[str]:
        return [task for task in self.decoders if task in self.label_data]

    @property
    def scores_spans(self) -> bool:
        return "constituents" in self.decoders and self.model.attrs.get("scores_spans", False)

    def take_counts(self, reference: Words) -> None:
        if "constituents" not in self.tasks or self.scores_spans:
            return
        if not (self.function_weight or self.gap_weight):
            return
        defaults = {"heads": NO_HEAD, "labels": ROOT_LABEL, "functions": ""}
        heads, phrases, functions = stored_columns(reference, "constituents", defaults).values()
        if self.gap_weight:
            self.cfg["gaps"] = count_gaps(reference, heads, phrases)
        if self.function_weight:
            places = np.arange(len(reference)) - reference.sentence_firsts
            follows = (places > np.array([head or 0 for head in heads])).tolist()
            self.cfg["places"] = count_places(functions, follows, phrases)

    def reference_labels(self, reference: Words) -> dict[str, list[str | None]]:
        defaults = {"labels": ROOT_LABEL, "functions": "", "head_functions": ""}
        columns = stored_columns(reference, "constituents", defaults)
        columns["constituents"] = columns.pop("labels")
        if self.scores_spans:
            unaries = stored_columns(reference, "unaries", {"functions": ""})
            columns["unary_functions"] = unaries["functions"]
        roots = (token_heads(reference) == NO_HEAD).tolist()
        pairs = zip(token_strings(reference, DEP), roots, strict=True)
        return columns | {"dependencies": [ROOT_LABEL if root else dep for dep, root in pairs]}

    def found_labels(self, reference: Words) -> dict[str, Sequence[str | None]]:
        spans = span_labels(stored_trees(reference)) if self.scores_spans else {}
        return {**self.reference_labels(reference), **spans}

    def column_of(self, label: str) -> str:
        return "dependencies" if split_label(label)[1] is None else "constituents"

    def complete_labels(self, labels: Mapping[str, Sequence[str]]) -> dict[str, list[str]]:
        missing = [task for task in self.decoders if not labels.get(task)]
        if 0 < len(missing) < len(self.decoders):
            warnings.warn(
                f"'{self.name}' will not learn {missing[0]}: the training data has none. If that "
                f"is meant, set {missing[0]} = false. Constituents are lost in a DocBin without "
                "store_user_data=True, and in spaCy's reader with gold_preproc or max_length.",
                MultipointerWarning,
                stacklevel=1,
            )
        firsts = {"dependencies": [ROOT_LABEL, UNSPECIFIED], "constituents": [ROOT_LABEL]}
        firsts["phrases"] = []
        return {
            column: list(dict.fromkeys([*firsts.get(column, [""]), *labels.get(column, ())]))
            for task in self.decoders
            if labels.get(task)
            for columns in self._columns(task).values()
            for column in columns
        }

    def n_labels(self) -> dict[str, dict[str, int]]:
        sizes = super().n_labels()
        n_labels = {
            scorer: {column: sizes[column] for column in columns}
            for task in self.tasks
            for scorer, columns in self._columns(task).items()
        }
        if "spans" in n_labels:
            n_labels["spans"]["displaced"] = 2
        return n_labels

    def compute_loss(
        self, gold: Gold, labels: Mapping[str, Sequence[str | None]], scores: Any
    ) -> Tensor:
        """Each pointer's and each labeller's mean over the words, summed."""
        losses = []
        for task in self.tasks:
            pointer: PointerScores = scores[task]
            heads = _gold_heads(gold, task)
            known = heads != UNKNOWN
            columns = np.where(heads == NO_HEAD, 0, heads - gold.words.part_firsts + 1)
            losses.append(pointer.arc_loss(np.where(known, columns, -1)))
            logits = pointer.labels(torch.as_tensor(heads.clip(-1), device=pointer.words.device))
            targets = {
                column: np.where(known, gold.label_ids(labels[column], self.label_data[column]), -1)
                for column in logits
            }
            losses.append(self.label_losses(logits, targets))
        if "spans" in scores:
            bounds = gold.words.part_bounds
            losses.append(span_loss(scores["spans"], part_trees(gold), bounds, self.label_data))
        return torch.stack(losses).sum()

    def guess(self, words: Words) -> dict[str, Arcs | SpanParse]:
        warn_of_parts(words)
        scores = self.model.predict(words)
        found: dict[str, Arcs | SpanParse] = {}
        for task in self.tasks:
            labels, decoder = self.label_data[task], self.decoders[task]
            if task == "dependencies":
                link = labels.index(UNSPECIFIED)
                found[task] = find_dependencies(words, scores[task], decoder, link)
            elif self.scores_spans:
                cost = np.inf if decoder.projective else self.gap_cost or 0
                found[task] = find_span_parse(
                    words, scores["spans"], scores[task], self.label_data, gap_cost=cost
                )
            else:
                gaps, prior = self._current_priors()
                found[task] = find_constituents(
                    words, scores[task], decoder, labels, gaps=gaps, prior=prior
                )
        return found

    def set_annotations(
        self, docs: Iterable[Doc], scores: tuple[Words, dict[str, Any] | None]
    ) -> None:
        words, found = scores
        if found:
            layers = {}
            for task, result in found.items():
                layers |= self._layers(task, result)
            write_layers(words, layers)
        if "dependencies" in self.tasks:
            # White space gets its heads even in a batch without words.
            heads = guesses = np.empty(0, np.int64)
            if found:
                heads, guesses = (
                    found["dependencies"].heads,
                    found["dependencies"].labels["dependencies"],
                )
            labels = self.label_data["dependencies"]
            write_heads(words, heads, labels, guesses, overwrite=self.overwrite)

    def score(self, examples: Iterable[Example], **options: Any) -> dict[str, Any]:
        return super().score(examples, **{task: task in self.tasks for task in _COLUMNS} | options)

    def calibrate(self, examples: Sequence[Example]) -> None:
        """Fit the confidences on held-out examples that the earlier components have seen."""
        words, found = self.predict(example.predicted for example in examples)
        for task, arcs in (found or {}).items():
            if isinstance(arcs, SpanParse):
                weights = fit_tree_weights(words, examples, arcs.trees(words), arcs.evidence)
            elif task == "constituents":
                names = self.names(task, arcs.labels[task])
                columns = {"heads": arcs.heads.tolist(), "labels": names}
                weights = fit_phrase_weights(words, examples, columns, arcs.evidence)
            else:
                gold = Gold(words, examples)
                heads = _gold_heads(gold, task)
                expected = self.reference_labels(gold.reference)[task]
                own = np.where(arcs.heads == NO_HEAD, NO_HEAD, arcs.heads + words.sentence_firsts)
                right = gold.label_ids(expected, self.label_data[task]) == arcs.labels[task]
                known = heads != UNKNOWN
                weights = fit_weights(arcs.evidence[known], (right & (own == heads))[known])
            self.cfg["calibration"][task] = weights

    def _current_priors(self) -> tuple[GapCosts | None, NDArray[np.float32] | None]:
        counts, places = self.cfg.get("gaps"), self.cfg.get("places")
        labels, cost, weight = self.label_data["constituents"], self.gap_cost, self.gap_weight
        source = (labels, counts, places, cost, weight, self.function_weight)
        if self._priors is None or self._priors[0] != source:
            for setting, table in (("gap_weight", counts), ("function_weight", places)):
                if getattr(self, setting) and table is None:
                    warnings.warn(
                        f"The {setting} of '{self.name}' has no effect, since the counts for it "
                        "were not taken in training. Set it to 0, or train with it above 0.",
                        MultipointerWarning,
                        stacklevel=1,
                    )
            gaps = prior = None
            if cost is not None or (weight and counts):
                gaps = GapCosts(counts, labels, cost=cost or 0, weight=weight)
            if self.function_weight and places:
                prior = np.float32(self.function_weight) * log_prior(places, self.label_data)
            self._priors = source, gaps, prior
        return self._priors[1:]

    def _columns(self, task: str) -> dict[str, tuple[str, ...]]:
        """The columns of labels of each scorer that the task has in the network."""
        if task == "constituents" and self.scores_spans:
            return {task: (*_COLUMNS[task], "unary_functions"), "spans": SPAN_COLUMNS}
        return {task: _COLUMNS[task]}

    def _layers(self, task: str, arcs: Arcs | SpanParse) -> dict[str, dict[str, list[Any]]]:
        confidences = confidence(arcs.evidence, self.cfg["calibration"].get(task))
        if isinstance(arcs, SpanParse):
            return arcs.layers(confidences)
        layer: dict[str, list[Any]] = {"heads": arcs.heads.tolist()}
        for column, indices in arcs.labels.items():
            layer["labels" if column == task else column] = self.names(column, indices)
        return {task: layer | {"confidences": confidences}}


def _gold_heads(gold: Gold, task: str) -> NDArray[np.int64]:
    reference = gold.reference
    if task == "dependencies":
        return gold.heads(token_heads(reference))
    stored = stored_columns(reference, task, {"heads": UNKNOWN})["heads"]
    heads = np.array([UNKNOWN if head is None else head for head in stored], np.int64)
    return gold.heads(np.where(heads < 0, heads, heads + reference.sentence_firsts))
