"""What the components that predict labels have in common."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example, validate_examples, validate_get_examples
from spacy.vocab import Vocab
from thinc.api import Model, Optimizer, set_dropout_rate
from torch import Tensor

from ..errors import MultipointerError
from ..ml.thinc.heads import initialize_head
from ..ml.thinc.shim import fast_network, network_shims
from ..ml.thinc.threads import one_thread
from ..ml.torch.classifier import label_loss
from ..tokens.words import Words
from ..training.gold import Gold, give_sentence_starts
from .saving import SavedPipe

__all__ = ["Guess", "LabellingPipe", "Scored", "best_labels"]


class Scored(NamedTuple):
    """A model's output in training, with the words that it is about."""

    words: Words
    scores: Any


class Guess:
    """The best label of each word in one column, from `(words, labels)` logits."""

    def __init__(self, logits: NDArray[np.float32]) -> None:
        self.logits = logits
        self.indices: NDArray[np.int64] = logits.argmax(-1)

    @cached_property
    def probabilities(self) -> NDArray[np.float32]:
        shares = self.logits - self.logits[np.arange(len(self.logits)), self.indices, None]
        return 1 / np.einsum("ij->i", np.exp(shares, out=shares))


class LabellingPipe(SavedPipe):
    """Labels come in named columns, such as `tags` and `pos`, each with its own inventory.

    A subclass says what the references hold, in `reference_labels`. As it stands, the model
    classifies single words.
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
            found = self.found_labels(reference)
            labels = {
                column: sorted({*self.label_data.get(column, ()), *values} - {None})  # type: ignore[arg-type]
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
        self.take_counts(reference)

    def update(
        self,
        examples: Iterable[Example],
        *,
        drop: float = 0.0,
        sgd: Optimizer | None = None,
        losses: dict[str, float] | None = None,
    ) -> dict[str, float]:
        losses = {} if losses is None else losses
        losses.setdefault(self.name, 0.0)
        examples = list(examples)
        validate_examples(examples, f"{type(self).__name__}.update")
        give_sentence_starts(examples)
        words = self.words_of([example.predicted for example in examples])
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
        gold = Gold(scores.words, list(examples))
        loss = self.compute_loss(gold, self.reference_labels(gold.reference), scores.scores)
        return loss.item(), loss

    def predict(self, docs: Iterable[Doc]) -> tuple[Words, Any]:
        words = self.words_of(docs)
        if not len(words):
            return words, None
        with one_thread(unless=fast_network(self.model) is not None):
            return words, self.guess(words)

    def reference_labels(self, reference: Words) -> Mapping[str, Sequence[str | None]]:
        """Each column's gold label for each word; `None` where it is unknown."""
        raise NotImplementedError

    def found_labels(self, reference: Words) -> Mapping[str, Sequence[str | None]]:
        """Each column's labels in the training data, in any number."""
        return self.reference_labels(reference)

    def column_of(self, label: str) -> str:
        """The column that `add_label` adds to."""
        raise NotImplementedError

    def complete_labels(self, labels: Mapping[str, Sequence[str]]) -> dict[str, list[str]]:
        """The inventories to train with, from those that were found or given."""
        return {column: list(values) for column, values in labels.items() if values}

    def take_counts(self, reference: Words) -> None:
        """Keep in `cfg` what prediction needs to know of the training data, besides its labels."""

    def n_labels(self) -> Mapping[str, Any]:
        return {column: len(labels) for column, labels in self.label_data.items()}

    def words_of(self, docs: Iterable[Doc]) -> Words:
        return Words.of(docs, max_length=self.max_length)

    def begin_update(self, words: Words, examples: Sequence[Example]) -> tuple[Any, Any]:
        return self.model.begin_update(words)

    def guess(self, words: Words) -> Any:
        return best_labels(self.model.predict(words))

    def compute_loss(
        self, gold: Gold, labels: Mapping[str, Sequence[str | None]], scores: Any
    ) -> Tensor:
        targets = {name: gold.label_ids(labels[name], self.label_data[name]) for name in scores}
        return self.label_losses(scores, targets)

    def label_losses(
        self, logits: Mapping[str, Tensor], targets: Mapping[str, NDArray[np.int64]]
    ) -> Tensor:
        losses = [
            label_loss(scores, torch.as_tensor(targets[column], device=scores.device))
            for column, scores in logits.items()
        ]
        return torch.stack(losses).sum()

    def names(self, column: str, indices: NDArray[np.int64]) -> list[str]:
        return list(map(self.label_data[column].__getitem__, indices.tolist()))


def best_labels(logits: Mapping[str, Tensor | NDArray[np.float32]]) -> dict[str, Guess]:
    """From each column's `(words, labels)` logits."""
    return {
        column: Guess(scores.numpy(force=True) if isinstance(scores, Tensor) else scores)
        for column, scores in logits.items()
    }
