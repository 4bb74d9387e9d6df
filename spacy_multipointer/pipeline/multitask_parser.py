"""`multitask_parser`: dependencies and constituents from two pointer decoders on one encoder."""

import warnings
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import asdict, fields
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
from spacy.attrs import HEAD
from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example
from spacy.vocab import Vocab
from thinc.api import Model

from ..decoding import TreeDecoder
from ..decoding.confidence import confidence
from ..decoding.dependencies.decoder import find_dependencies
from ..decoding.dependencies.universal import find_rules
from ..decoding.layout import Layout
from ..decoding.pairs import join_pairs
from ..decoding.phrases import Phrases
from ..decoding.pointer.decoder import ConstituentDecoder
from ..decoding.spans.decoder import SPAN_COLUMNS, find_span_phrases
from ..errors import MultipointerError, MultipointerWarning
from ..settings import StepSettings
from ..tokens.attributes import UNSPECIFIED, universal_tags, write_heads
from ..tokens.corrections import parsing_again
from ..tokens.storage.layers import tree_layers
from ..tokens.storage.records import one_write, write_layers
from ..tokens.words import Words
from ..trees import ROOT_LABEL
from ..trees.transforms.augmented import split_label
from .forking import delaying_forks
from .hosts import Hosted
from .labelling import LabellingPipe

if TYPE_CHECKING:
    from ..training.objectives import Objective

# Each task's columns of labels. The first is named after the task.
_COLUMNS = {
    "dependencies": ("dependencies",),
    "constituents": ("constituents", "functions", "head_functions"),
}
_Decoder = Callable[[Mapping[str, Any], Layout], Phrases]


class MultitaskParser(Hosted, LabellingPipe):
    """A task is trained if it has a decoder and the training data has its trees."""

    def __init__(
        self,
        vocab: Vocab,
        model: Model,
        name: str,
        *,
        decoders: Mapping[str, TreeDecoder],
        max_length: int,
        steps: StepSettings,
        check_ud: bool | None,
        paired_marks: bool,
        overwrite: bool,
        scorer: Callable[..., Any] | None,
    ) -> None:
        if not decoders:
            raise MultipointerError(f"'{name}' needs a task: set dependencies or constituents.")
        steps.check(name)
        super().__init__(vocab, model, name, scorer=scorer)
        self.decoders = decoders
        self.max_length = max_length
        self.check_ud = check_ud
        self.paired_marks = paired_marks
        self.overwrite = overwrite
        # As attributes, such as `gap_cost`, which can be changed in a loaded pipeline.
        for setting, value in asdict(steps).items():
            setattr(self, setting, value)
        # With all that it was made from.
        self._decoder: tuple[Any, _Decoder] | None = None

    @property
    def steps(self) -> StepSettings:
        return StepSettings(**{f.name: getattr(self, f.name) for f in fields(StepSettings)})

    @property
    def tasks(self) -> list[str]:
        return [task for task in self.decoders if task in self.label_data]

    @property
    def scores_spans(self) -> bool:
        return "constituents" in self.decoders and self.model.attrs.get("scores_spans", False)

    def initialize(
        self,
        get_examples: Callable[[], Iterable[Example]],
        *,
        nlp: Language | None = None,
        labels: dict[str, list[str]] | None = None,
    ) -> None:
        super().initialize(get_examples, nlp=nlp, labels=labels)
        self.cfg["check_ud"] = True

    def objective(self) -> "Objective":
        from ..training.parser_objective import ParserObjective, SpanParserObjective

        kind = SpanParserObjective if self.scores_spans else ParserObjective
        return kind(self.label_data, {t: self._columns(t)[t] for t in self.tasks}, self.steps)

    def column_of(self, label: str) -> str:
        return "dependencies" if split_label(label)[1] is None else "constituents"

    def active_columns(self) -> set[str]:
        """Not those of a task that was switched off after training."""
        return {name for task in self.tasks for own in self._columns(task).values() for name in own}

    def wanted_columns(self) -> list[str]:
        return list(self.decoders)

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

    def guess(self, words: Words) -> dict[str, Any]:
        scores, layout = self.model.predict(words), words.layout
        found: dict[str, Any] = {}
        if (task := "dependencies") in self.tasks:
            labels, search = self.label_data[task], self.decoders[task]
            # A parser from before the setting existed goes on parsing as it did.
            checks = self.cfg.get("check_ud") if self.check_ud is None else self.check_ud
            rules = find_rules(tuple(labels)) if checks else None
            link, tags = labels.index(UNSPECIFIED), universal_tags(words)
            found[task] = find_dependencies(scores[task], layout, search, link, rules, tags)
        if "constituents" in self.tasks:
            phrases = self._constituent_decoder()(scores, layout)
            if self.paired_marks:
                phrases = phrases._replace(arcs=join_pairs(phrases.arcs, layout, words.spaces))
            found["constituents"] = phrases
        return found

    @delaying_forks()
    def set_annotations(
        self,
        docs: Iterable[Doc],
        scores: tuple[Words, dict[str, Any] | None],
        *,
        leave: Collection[int] = (),
    ) -> None:
        """`leave` names token attributes that are left to other components."""
        words, found, weights = scores[0], scores[1] or {}, self.cfg["calibration"]
        # White space gets its heads even in a batch without words.
        heads = labels = np.empty(0, np.int64)
        sets_heads = HEAD not in leave and not self.find_place(words.docs).precedes_parser
        with one_write(words), parsing_again(words):
            if (task := "dependencies") in found:
                heads, labels, evidence = found[task]
                layer: dict[str, Any] = {
                    "heads": heads.tolist(),
                    "labels": self.names(task, labels),
                }
                layer["confidences"] = confidence(evidence, weights.get(task))
                write_layers(words, {task: layer})
            if phrases := found.get("constituents"):
                arcs = phrases.with_confidences(weights.get("constituents"))
                write_layers(words, tree_layers(arcs))
            if task in self.tasks and sets_heads:
                write_heads(words, heads, self.label_data[task], labels, overwrite=self.overwrite)

    def score(self, examples: Iterable[Example], **options: Any) -> dict[str, Any]:
        return super().score(examples, **{task: task in self.tasks for task in _COLUMNS} | options)

    def calibrate(self, examples: Sequence[Example]) -> None:
        """Fit the confidences on held-out examples that the earlier components have seen."""
        from ..training.calibration import fit_arc_weights, fit_tree_weights

        words, found = self.predict(example.predicted for example in examples)
        for task, own in (found or {}).items():
            old = self.cfg["calibration"].get(task)
            if task == "dependencies":
                weights = fit_arc_weights(words, examples, own, self.label_data[task], old)
            else:
                weights = fit_tree_weights(
                    words, examples, own.trees(words.bounds), own.evidence, old
                )
            self.cfg["calibration"][task] = weights

    def _constituent_decoder(self) -> _Decoder:
        search, labels, steps = self.decoders["constituents"], self.label_data, self.steps
        if self.scores_spans:
            cost = np.inf if search.projective else steps.gap_cost or 0
            return partial(find_span_phrases, labels=labels, gap_cost=cost)
        counts = {"gaps": self.cfg.get("gaps"), "places": self.cfg.get("places")}
        source = search, labels, steps, counts
        if self._decoder is None or self._decoder[0] != source:
            for setting, name in (("gap_weight", "gaps"), ("function_weight", "places")):
                if getattr(self, setting) and counts[name] is None:
                    warnings.warn(
                        f"The {setting} of '{self.name}' has no effect, since the counts for it "
                        "were not taken in training. Set it to 0, or train with it above 0.",
                        MultipointerWarning,
                        stacklevel=1,
                    )
            self._decoder = source, ConstituentDecoder(*source)
        return self._decoder[1]

    def _columns(self, task: str) -> dict[str, tuple[str, ...]]:
        """The columns of labels of each scorer that the task has in the network."""
        if task == "constituents" and self.scores_spans:
            return {task: (*_COLUMNS[task], "unary_functions"), "spans": SPAN_COLUMNS}
        return {task: _COLUMNS[task]}
