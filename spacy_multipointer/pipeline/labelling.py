"""What the components that predict labels have in common."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example, validate_examples, validate_get_examples
from spacy.vocab import Vocab
from thinc.api import Model, Optimizer, set_dropout_rate

from ..decoding.arrays import Ints
from ..decoding.compilation import warn_if_interpreted
from ..decoding.scores import Guess
from ..errors import MultipointerError
from ..ml.thinc.heads import initialize_head
from ..ml.thinc.shim import network_shims
from ..ml.thinc.threads import one_thread
from ..tokens.words import Words
from .forking import delaying_forks
from .long_sentences import warn_of_parts
from .saving import SavedPipe

if TYPE_CHECKING:
    from ..training.objectives import Objective


class Scored(NamedTuple):
    """A model's output in training, with the words that it is about."""

    words: Words
    scores: Any


class LabellingPipe(SavedPipe):
    """Labels come in named columns, such as `tags` and `pos`, each with its own inventory.

    As it stands, the model classifies single words.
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
        if not isinstance(label, str):
            raise MultipointerError(f"A label of '{self.name}' must be a string, not {label!r}.")
        column = self.column_of(label)
        if label in self.label_data.get(column, ()):
            return 0
        if network_shims(self.model)[0].is_built:
            raise MultipointerError(
                f"'{self.name}' cannot take the label {label!r} now that it has weights. Add "
                "labels before nlp.initialize()."
            )
        self.label_data.setdefault(column, []).append(label)
        return 1

    def initialize(
        self,
        get_examples: Callable[[], Iterable[Example]],
        *,
        nlp: Language | None = None,
        labels: dict[str, list[str]] | None = None,
    ) -> None:
        validate_get_examples(get_examples, f"{type(self).__name__}.initialize")
        if not isinstance(labels, Mapping | None):
            raise MultipointerError(
                f"The labels of '{self.name}' must be a list for each column, as its label_data "
                f"and `spacy init labels` give them, not a {type(labels).__name__}."
            )
        examples = list(get_examples())
        reference = Words([example.reference for example in examples])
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
        from ..training.gold import give_sentence_starts

        losses = {} if losses is None else losses
        losses.setdefault(self.name, 0.0)
        examples = list(examples)
        validate_examples(examples, f"{type(self).__name__}.update")
        give_sentence_starts(examples)
        docs = [example.predicted for example in examples]
        words = Words.of(docs, max_length=self.max_length, is_train=True)
        if len(words):
            set_dropout_rate(self.model, drop)
            scores, backprop = self.begin_update(words, examples)
            value, loss = self.get_loss(examples, Scored(words, scores))
            backprop(loss)
            if sgd:
                self.finish_update(sgd)
            losses[self.name] += value
        return losses

    def get_loss(self, examples: Iterable[Example], scores: Scored) -> tuple[float, Any]:
        """The loss as a number, and as the tensor that the model's backprop takes."""
        objective, words = self.objective(), scores.words
        loss = objective.loss(words, scores.scores, objective.targets(words, list(examples)))
        return loss.item(), loss

    @delaying_forks()
    def predict(self, docs: Iterable[Doc]) -> tuple[Words, Any]:
        words = Words.of(docs, max_length=self.max_length)
        if not len(words):
            return words, None
        warn_of_parts(words)
        warn_if_interpreted()
        with one_thread():
            return words, self.guess(words)

    def objective(self) -> "Objective":
        """What it learns from. Only training imports that, so that parsing need not load it."""
        raise NotImplementedError

    def column_of(self, label: str) -> str:
        """The column that `add_label` adds to."""
        return "labels"

    def complete_labels(self, labels: Mapping[str, Sequence[str]]) -> dict[str, list[str]]:
        """The inventories to train with, from those that were found or given."""
        return {column: list(values) for column, values in labels.items() if values}

    def n_labels(self) -> Mapping[str, Any]:
        return {column: len(labels) for column, labels in self.label_data.items()}

    def begin_update(self, words: Words, examples: Sequence[Example]) -> tuple[Any, Any]:
        return self.model.begin_update(words)

    def guess(self, words: Words) -> Any:
        logits = self.model.predict(words).label_logits()
        return {column: Guess(values) for column, values in logits.items()}

    def names(self, column: str, indices: Ints) -> list[str]:
        return list(map(self.label_data[column].__getitem__, indices.tolist()))
