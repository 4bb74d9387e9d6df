"""`multitask_parser`: dependencies and constituents from two pointer decoders on one encoder."""

import json
import math
import warnings
from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import pairwise
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from spacy.language import Language
from spacy.training import Example
from thinc.api import Model

from ..decoding.alternatives import Alternatives, with_probabilities
from ..decoding.confidence import confidence, temperature, tree_confidence, tree_evidence
from ..decoding.joint import Analysis, JointDecoder, Request
from ..decoding.numbering import look_up
from ..decoding.phrases import Phrases
from ..decoding.search.trees import ExactDecoder, TreeDecoder
from ..decoding.spans.choice import SPAN_COLUMNS
from ..errors import MultipointerError, MultipointerWarning
from ..tokens.attributes import UNSPECIFIED, LabelColumn
from ..tokens.batch import DocBatch
from ..tokens.storage.layers import tree_layers
from ..tokens.words import Words
from ..trees import ROOT_LABEL
from ..trees.transforms.augmented import split_label
from .constraints import by_first_word, with_given_relations
from .decoders import DecoderSettings, make_decoder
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
        agreement: bool,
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
        self.agreement = agreement
        self.overwrite = overwrite
        self.join(nlp)
        # The pipeline is kept only until its config has been migrated.
        self._unmigrated: Language | None = nlp
        # The decoder is cached with all that it was made from, so that a change replaces it.
        self._decoder: tuple[DecoderSettings, JointDecoder] | None = None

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

    def guess(self, words: Words, batch: DocBatch) -> Analysis:
        """Return a batch's trees."""
        decoder, layout = self._joint_decoder(), words.layout
        if decoder.costs is not None:
            layout = layout._replace(tags=decoder.costs.number_tags(*batch.predicted_tags()))
        constraints = by_first_word(batch.constraints, words, self.tasks)
        request = Request(layout, words.spaces, batch.universal_tags(), constraints, batch.n_best)
        return decoder(self.model.predict(words), request)

    def store(self, batch: DocBatch, guesses: Analysis | None) -> None:
        """Add both trees to the batch, and set the heads unless spaCy's parser is to follow."""
        dependencies, phrases, alternatives = guesses or (None, None, None)
        # White space gets its heads even in a batch without words.
        heads = np.empty(0, np.int64)
        labels = LabelColumn([], heads)
        with batch.parsing_again():
            if (task := "dependencies") in self.tasks and dependencies is not None:
                heads, indices, evidence = dependencies
                labels = with_given_relations(LabelColumn(self.label_data[task], indices), batch)
                batch.layers[task] = {
                    "heads": heads.tolist(),
                    "labels": look_up(*labels),
                    "confidences": confidence(evidence, self.cfg["calibration"].get(task)),
                }
            if phrases is not None:
                self._store_phrases(batch, phrases, alternatives)
            if task in self.tasks and not self.find_neighbours(batch.words.docs).precedes_parser:
                batch.set_heads(heads, labels, overwrite=self.overwrite)

    def score(self, examples: Iterable[Example], **options: Any) -> dict[str, Any]:
        """Return the scores of the examples' predicted trees, for the tasks that were learned."""
        return super().score(examples, **{task: task in self.tasks for task in _COLUMNS} | options)

    def calibrate(self, examples: Sequence[Example]) -> None:
        """Fit the confidences on held-out examples that the whole pipeline has parsed."""
        from ..training.calibration import fit_arc_weights, fit_root_weights, fit_tree_weights

        words, found = self.predict(example.predicted for example in examples)
        (arcs, phrases, _), weights = found or (None, None, None), self.cfg["calibration"]
        if arcs is not None:
            labels, old = self.label_data["dependencies"], weights.get("dependencies")
            weights["dependencies"] = fit_arc_weights(words, examples, arcs, labels, old)
        if phrases is not None:
            trees, old = phrases.trees(words.bounds), weights.get("constituents")
            weights["constituents"] = fit_tree_weights(
                words, examples, trees, phrases.evidence, old
            )
            evidence = tree_evidence(phrases.tree_losses(words.bounds), np.diff(words.bounds))
            weights["trees"] = fit_root_weights(examples, evidence, weights.get("trees"))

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

    def _store_phrases(
        self, batch: DocBatch, phrases: Phrases, alternatives: list[Alternatives] | None
    ) -> None:
        words, weights = batch.words, self.cfg["calibration"]
        arcs = phrases.with_confidences(weights.get("constituents"))
        batch.layers |= tree_layers(arcs)
        losses, own = phrases.tree_losses(words.bounds), weights.get("trees")
        batch.tree_confidences = tree_confidence(losses, words.bounds[1:] - words.bounds[:-1], own)
        if alternatives is not None:
            marks, bounds = words.is_punctuation, pairwise(words.bounds.tolist())
            batch.alternatives = [
                with_probabilities(trees, arcs.part(start, end), loss, own, marks[start:end])
                for trees, (start, end), loss in zip(alternatives, bounds, losses, strict=True)
            ]

    def _joint_decoder(self) -> JointDecoder:
        settings = DecoderSettings(
            self.name,
            {task: self.decoders[task] for task in self.tasks},
            self.label_data,
            self.scores_spans,
            self.gap_cost,
            self.gap_weight,
            self.cfg.get("gaps"),
            self.check_ud,
            self.paired_marks,
            self.cfg.get("conventions") if self.agreement else None,
            temperature(self.cfg["calibration"].get("dependencies")),
        )
        if self._decoder is None or self._decoder[0] != settings:
            self.check_settings()
            self._decoder = settings, make_decoder(settings)
        return self._decoder[1]

    def _columns(self, task: str) -> dict[str, tuple[str, ...]]:
        """Return the columns of labels of each scorer that the task has in the network."""
        if task == "constituents" and self.scores_spans:
            return {task: (*_COLUMNS[task], "unary_functions"), "spans": SPAN_COLUMNS}
        return {task: _COLUMNS[task]}
