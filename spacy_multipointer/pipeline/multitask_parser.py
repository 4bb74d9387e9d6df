"""`multitask_parser`: dependencies and constituents from two pointer decoders on one encoder."""

import json
import math
import warnings
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from spacy.language import Language
from spacy.training import Example
from thinc.api import Model

from ..decoding.confidence import confidence
from ..decoding.dependencies.decoder import find_dependencies
from ..decoding.dependencies.universal import find_rules
from ..decoding.layout import Layout
from ..decoding.pairs import join_pairs
from ..decoding.phrases import Phrases
from ..decoding.pointer.adjustments import choose_adjustments
from ..decoding.pointer.decoder import PointerDecoder
from ..decoding.pointer.gap_costs import GapCosts
from ..decoding.search.trees import ExactDecoder, TreeDecoder
from ..decoding.spans.decoder import SPAN_COLUMNS, find_span_phrases
from ..errors import MultipointerError, MultipointerWarning
from ..tokens.attributes import UNSPECIFIED, LabelColumn
from ..tokens.batch import DocBatch
from ..tokens.storage.layers import tree_layers
from ..tokens.words import Words
from ..trees import ROOT_LABEL
from ..trees.transforms.augmented import split_label
from .labelling import LabellingPipe
from .migration import migrate, was_saved_with
from .neighbours import Hosted

if TYPE_CHECKING:
    from ..training.objectives import Objective

# These are each task's columns of labels, of which the first is named after the task.
_COLUMNS = {
    "dependencies": ("dependencies",),
    "constituents": ("constituents", "functions", "head_functions"),
}
_Decoder = Callable[[Mapping[str, Any], Layout], Phrases]


class MultitaskParser(Hosted, LabellingPipe):
    """Predicts each sentence's dependency tree and constituent tree, and stores both on the Doc.

    A task is learned if `decoders` has a search for it and the training data has its trees. The
    other settings are those of the factory, and are attributes that can be changed after training.
    """

    def __init__(
        self,
        nlp: Language,
        model: Model,
        name: str,
        *,
        decoders: Mapping[str, TreeDecoder],
        max_length: int,
        gap_cost: float | None,
        gap_weight: float,
        check_ud: bool,
        paired_marks: bool,
        overwrite: bool,
        scorer: Callable[..., Any] | None,
    ) -> None:
        if not decoders:
            raise MultipointerError(f"'{name}' needs a task: set dependencies or constituents.")
        super().__init__(nlp.vocab, model, name, scorer=scorer)
        self.decoders = decoders
        self.max_length = max_length
        self.gap_cost = gap_cost
        self.gap_weight = gap_weight
        self.check_ud = check_ud
        self.paired_marks = paired_marks
        self.overwrite = overwrite
        self.join(nlp)
        # The pipeline is kept only until its config has been migrated.
        self._unmigrated: Language | None = nlp
        # The decoder is cached with all that it was made from, so that a change replaces it.
        self._decoder: tuple[Any, _Decoder] | None = None

    @property
    def tasks(self) -> list[str]:
        """The tasks that are switched on and have labels."""
        return [task for task in self.decoders if task in self.label_data]

    @property
    def scores_spans(self) -> bool:
        """Whether span scores decide the phrases, instead of the pointer alone."""
        return "constituents" in self.decoders and self.model.attrs.get("scores_spans", False)

    def initialize(
        self,
        get_examples: Callable[[], Iterable[Example]],
        *,
        nlp: Language | None = None,
        labels: dict[str, list[str]] | None = None,
    ) -> None:
        """Collect the labels from the examples, unless they are given, and build the network."""
        self.check_settings()
        super().initialize(get_examples, nlp=nlp, labels=labels)
        # This tells `migrate` that the parser is later than version 0.1.0.
        self.cfg["check_ud"] = True
        self._migrate()

    def from_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> Self:
        """Load the parser from the folder `path`, without the excluded parts, and return it."""
        # A setting without effect is forgiven only if it was saved, and not given for loading.
        if self.ignored_settings() and not was_saved_with(self.ignored_settings(), Path(path)):
            self.check_settings()
        return super().from_disk(path, exclude=exclude)

    def after_loading(self) -> None:
        super().after_loading()
        self._migrate()
        self.check_settings()

    def objective(self) -> "Objective":
        from ..training.parser_objective import ParserObjective, SpanParserObjective

        kind = SpanParserObjective if self.scores_spans else ParserObjective
        columns = {task: self._columns(task)[task] for task in self.tasks}
        return kind(self.label_data, columns, counts_gaps=self.gap_weight > 0)

    def column_of(self, label: str) -> str:
        return "dependencies" if split_label(label)[1] is None else "constituents"

    def active_columns(self) -> set[str]:
        """Return the columns of labels, without those of a task that has been switched off."""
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

    def guess(self, words: Words, batch: DocBatch) -> dict[str, Any]:
        """Return a batch's `Dependencies` and `Phrases`, each under the name of its task."""
        scores, layout = self.model.predict(words), words.layout
        found: dict[str, Any] = {}
        if (task := "dependencies") in self.tasks:
            labels, search = self.label_data[task], self.decoders[task]
            rules = find_rules(tuple(labels)) if self.check_ud else None
            link, tags = labels.index(UNSPECIFIED), batch.universal_tags()
            found[task] = find_dependencies(scores[task], layout, search, link, rules, tags)
        if "constituents" in self.tasks:
            phrases = self._constituent_decoder()(scores, layout)
            if self.paired_marks:
                phrases = phrases._replace(arcs=join_pairs(phrases.arcs, layout, words.spaces))
            found["constituents"] = phrases
        return found

    def store(self, batch: DocBatch, guesses: dict[str, Any] | None) -> None:
        """Add both trees to the batch, and set the heads unless spaCy's parser is to follow."""
        found, weights = guesses or {}, self.cfg["calibration"]
        # White space gets its heads even in a batch without words.
        heads = labels = np.empty(0, np.int64)
        with batch.parsing_again():
            if (task := "dependencies") in found:
                heads, labels, evidence = found[task]
                layer: dict[str, Any] = {
                    "heads": heads.tolist(),
                    "labels": self.names(task, labels),
                }
                layer["confidences"] = confidence(evidence, weights.get(task))
                batch.layers[task] = layer
            if phrases := found.get("constituents"):
                batch.layers |= tree_layers(phrases.with_confidences(weights.get("constituents")))
            if task in self.tasks and not self.find_neighbours(batch.words.docs).precedes_parser:
                column = LabelColumn(self.label_data[task], labels)
                batch.set_heads(heads, column, overwrite=self.overwrite)

    def score(self, examples: Iterable[Example], **options: Any) -> dict[str, Any]:
        """Return the scores of the examples' predicted trees, for the tasks that were learned."""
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

    def ignored_settings(self) -> dict[str, Any]:
        """Return the settings that span scores would ignore, with the values that they need."""
        if not self.scores_spans:
            return {}
        search = self.decoders["constituents"]
        ignored: dict[str, Any] = {"gap_weight": 0.0} if self.gap_weight else {}
        if not isinstance(search, ExactDecoder):
            exact = {"@misc": "multipointer.ExactDecoder.v1", "projective": search.projective}
            ignored["constituent_decoder"] = exact
        return ignored

    def check_settings(self) -> None:
        """Raise an error for a setting that is out of range, or that would have no effect."""
        for setting, value in {"gap_cost": self.gap_cost, "gap_weight": self.gap_weight}.items():
            if value is not None and not 0 <= value < math.inf:
                raise MultipointerError(
                    f"The {setting} of '{self.name}' must be 0 or more, not {value}."
                )
        for setting, needed in self.ignored_settings().items():
            raise MultipointerError(
                f"The {setting} of '{self.name}' has no effect with span scores. Set it to "
                f"{json.dumps(needed)}. For fewer gaps, use gap_cost."
            )

    def _migrate(self) -> None:
        if self._unmigrated is not None:
            migrate(self._unmigrated, self)
            self._unmigrated = None

    def _constituent_decoder(self) -> _Decoder:
        search, counts = self.decoders["constituents"], self.cfg.get("gaps")
        source = search, self.label_data, self.gap_cost, self.gap_weight, counts
        if self._decoder is None or self._decoder[0] != source:
            self.check_settings()
            self._decoder = source, self._make_constituent_decoder(search, counts)
        return self._decoder[1]

    def _make_constituent_decoder(self, search: TreeDecoder, counts: Any) -> _Decoder:
        labels, cost = self.label_data, self.gap_cost or 0
        if self.scores_spans:
            cost = np.inf if search.projective else cost
            return partial(find_span_phrases, labels=labels, gap_cost=cost)
        if self.gap_weight and counts is None:
            warnings.warn(
                f"The gap_weight of '{self.name}' has no effect, since the counts for it were not "
                "taken in training. Set it to 0, or train with it above 0.",
                MultipointerWarning,
                stacklevel=1,
            )
        names, costs = labels["constituents"], None
        if self.gap_cost is not None or (self.gap_weight and counts):
            costs = GapCosts(counts, names, cost=cost, weight=self.gap_weight)
        adjustments = choose_adjustments(names, costs, projective=search.projective)
        return PointerDecoder(search, labels, adjustments)

    def _columns(self, task: str) -> dict[str, tuple[str, ...]]:
        """Return the columns of labels of each scorer that the task has in the network."""
        if task == "constituents" and self.scores_spans:
            return {task: (*_COLUMNS[task], "unary_functions"), "spans": SPAN_COLUMNS}
        return {task: _COLUMNS[task]}
