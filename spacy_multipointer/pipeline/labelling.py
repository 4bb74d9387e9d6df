"""What the components that predict labels have in common."""

import warnings
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example, validate_examples, validate_get_examples
from spacy.vocab import Vocab
from thinc.api import Model, Optimizer, set_dropout_rate

from ..decoding.arrays import Ints
from ..decoding.guesses import Guess
from ..decoding.numbering import look_up
from ..errors import MultipointerError, MultipointerWarning, require_training_extra
from ..ml.compilation import warn_if_slow
from ..ml.thinc.heads import initialize_head
from ..ml.thinc.shim import network_shims
from ..ml.thinc.threads import one_thread
from ..tokens.batch import DocBatch
from ..tokens.words import Words
from .forking import delaying_forks
from .long_sentences import warn_of_parts
from .saving import SavedPipe

if TYPE_CHECKING:
    from ..training.objectives import Objective
    from ..training.targets import Targets


class LabellingPipe(SavedPipe):
    """The base class of the components that predict labels.

    Labels come in named columns, such as `tags` and `pos`, each with its own inventory. Unless a
    subclass says otherwise, the model classifies single words.
    """

    max_length: int | None = None
    """The length beyond which a sentence is taken in parts."""

    def __init__(
        self, vocab: Vocab, model: Model, name: str, *, scorer: Callable[..., Any] | None
    ) -> None:
        self.vocab = vocab
        self.model = model
        self.name = name
        self.scorer = scorer
        self.cfg = {"labels": {}, "calibration": {}}

    @property
    def labels(self) -> tuple[str, ...]:
        """The labels of all columns."""
        every = (label for labels in self.label_data.values() for label in labels)
        return tuple(dict.fromkeys(filter(None, every)))

    @property
    def label_data(self) -> dict[str, list[str]]:
        """Each column's labels, as `initialize` takes them."""
        return self.cfg["labels"]

    def add_label(self, label: str) -> int:
        """Add a label, and return 1, or 0 if it is known. A trained network keeps its weights."""
        if not isinstance(label, str):
            raise MultipointerError(f"A label of '{self.name}' must be a string, not {label!r}.")
        column = self.column_of(label)
        if label in self.label_data.get(column, ()):
            return 0
        if not self._is_built:
            self.label_data.setdefault(column, []).append(label)
        elif column in self.active_columns():
            self._grow({column: [label]})
        else:
            raise MultipointerError(
                f"'{self.name}' cannot take the label {label!r}, since it was trained without "
                f"{column}. Train a new component on data that has them."
            )
        return 1

    def adapt(self, examples: Sequence[Example]) -> None:
        """Take on the labels of new training data, and keep the weights."""
        from ..training.references import reference_words

        require_training_extra("Training")
        self._add_found_labels(self.objective().found_labels(reference_words(examples)))

    def initialize(
        self,
        get_examples: Callable[[], Iterable[Example]],
        *,
        nlp: Language | None = None,
        labels: dict[str, list[str]] | None = None,
    ) -> None:
        """Build the network for the examples, with their labels unless `labels` are given."""
        from ..training.references import reference_words

        require_training_extra("Training")
        validate_get_examples(get_examples, f"{type(self).__name__}.initialize")
        if not isinstance(labels, Mapping | None):
            raise MultipointerError(
                f"The labels of '{self.name}' must be a list for each column, as its label_data "
                f"and `spacy init labels` give them, not a {type(labels).__name__}."
            )
        examples = list(get_examples())
        reference = reference_words(examples)
        if labels is None:
            found = self.objective().found_labels(reference)
            labels = {
                column: sorted({*self.label_data.get(column, ()), *values} - {None})
                for column, values in found.items()
            }
        self.cfg = {"labels": self.complete_labels(labels), "calibration": {}}
        if not self.label_data:
            raise MultipointerError(
                f"'{self.name}' has no labels: the training examples lack its annotation. Trees "
                "stay in a DocBin only with store_user_data=True, and reach training through the "
                "reader multipointer.Corpus.v1. For a trained model, add the pipe 'multipointer'."
            )
        for label in self.labels:
            self.vocab.strings.add(label)
        initialize_head(self.model, [example.predicted for example in examples], self.n_labels())
        self.cfg |= self.objective().counts(reference)

    def update(
        self,
        examples: Iterable[Example],
        *,
        drop: float = 0.0,
        sgd: Optimizer | None = None,
        losses: dict[str, float] | None = None,
    ) -> dict[str, float]:
        """Learn from the examples, and return `losses` with this component's added.

        `drop` is the rate of dropout. Without `sgd`, the gradients wait for `finish_update`.
        """
        from ..training.gold import give_sentence_starts

        require_training_extra("Training")
        losses = {} if losses is None else losses
        losses.setdefault(self.name, 0.0)
        examples = list(examples)
        validate_examples(examples, f"{type(self).__name__}.update")
        give_sentence_starts(examples)
        docs = [example.predicted for example in examples]
        words = Words.of(docs, max_length=self.max_length, is_train=True)
        if len(words):
            targets = self._targets(words, examples)
            set_dropout_rate(self.model, drop)
            scores, backprop = self.begin_update(words, targets)
            loss = self.objective().loss(words, scores, targets)
            backprop(loss)
            if sgd:
                self.finish_update(sgd)
            losses[self.name] += loss.item()
        return losses

    @delaying_forks()
    def predict(self, docs: Iterable[Doc]) -> tuple[Words, Any]:
        """Return the words of the Docs and the guesses about them, for `set_annotations`."""
        words = Words.of(docs, max_length=self.max_length)
        return words, self.predict_batch(DocBatch(words))

    @delaying_forks()
    def set_annotations(self, docs: Iterable[Doc], scores: tuple[Words, Any]) -> None:
        """Annotate the Docs with what `predict` returned for them."""
        batch = DocBatch(scores[0])
        self.store(batch, scores[1])
        batch.write()

    def predict_batch(self, batch: DocBatch) -> Any:
        """Return the guesses about a batch, or `None` if it has no words."""
        words = batch.words.cut(self.max_length, whole=batch.constraints)
        if not len(words):
            return None
        warn_of_parts(words)
        warn_if_slow()
        with one_thread():
            return self.guess(words, batch)

    def store(self, batch: DocBatch, guesses: Any) -> None:
        """Add to the batch what `predict_batch` returned for it."""
        raise NotImplementedError

    def objective(self) -> "Objective":
        """Return what it learns from, which is imported here so that parsing need not load it."""
        raise NotImplementedError

    def column_of(self, label: str) -> str:
        """Return the column that `add_label` adds this label to."""
        return "labels"

    def active_columns(self) -> Collection[str]:
        """Return the columns that can take new labels."""
        return self.label_data

    def wanted_columns(self) -> Sequence[str]:
        """Return the columns that it would have, if its training data had had them."""
        return ()

    def complete_labels(self, labels: Mapping[str, Sequence[str]]) -> dict[str, list[str]]:
        """Return the inventories to train with, from those that were found or given."""
        return {column: list(values) for column, values in labels.items() if values}

    def n_labels(self) -> Mapping[str, Any]:
        """Return the sizes of the network's output layers."""
        return {column: len(labels) for column, labels in self.label_data.items()}

    def begin_update(self, words: Words, targets: "Targets") -> tuple[Any, Any]:
        """Run the network for training, and return its scores and their backprop."""
        return self.model.begin_update(words)

    def guess(self, words: Words, batch: DocBatch) -> Any:
        """Return the guesses about the words, given what earlier components put in the batch."""
        logits = self.model.predict(words).label_logits()
        return {column: Guess(values) for column, values in logits.items()}

    def names(self, column: str, indices: Ints) -> list[str]:
        """Return the labels that have these indices in a column."""
        return look_up(self.label_data[column], indices)

    @property
    def _is_built(self) -> bool:
        return network_shims(self.model)[0].is_built

    def _targets(self, words: Words, examples: Sequence[Example]) -> "Targets":
        """Return the gold annotation. New labels are added first, so that they are learned."""
        known = self.label_data
        targets = self.objective().targets(words, examples, self._add_found_labels)
        return targets if self.label_data is known else self._targets(words, examples)

    def _add_found_labels(self, found: Mapping[str, Iterable[str | None]]) -> None:
        listed = {
            column: sorted({v for v in values if v is not None}) for column, values in found.items()
        }
        new = {
            column: [label for label in listed[column] if label not in known]
            for column, known in self.label_data.items()
            if column in listed and column in self.active_columns()
        }
        if any(new.values()):
            self._grow(new)
        if unlearned := [c for c in self.wanted_columns() if listed.get(c) and c not in new]:
            warnings.warn(
                f"'{self.name}' cannot learn the data's {unlearned[0]}, since it was trained "
                "without them. To get them, train a new model.",
                MultipointerWarning,
                stacklevel=1,
            )

    def _grow(self, new: Mapping[str, Sequence[str]]) -> None:
        # The mapping is replaced, which tells the caches that were built from it to start anew.
        self.cfg["labels"] = {c: [*old, *new.get(c, ())] for c, old in self.label_data.items()}
        network_shims(self.model)[0].grow(self.n_labels())
        for label in self.labels:
            self.vocab.strings.add(label)
