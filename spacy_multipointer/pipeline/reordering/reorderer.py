"""`reorderer`: a pointer network that puts words in their continuous canonical arrangement."""

from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from spacy.vocab import Vocab
from thinc.api import Model

from ...decoding.reordering.permutations import PermutationDecoder, find_order
from ...errors import MultipointerError
from ...tokens.batch import DocBatch
from ...tokens.words import Words
from ..labelling import LabellingPipe

if TYPE_CHECKING:
    from ...training.objectives import Objective


_TASK = "order"
_COLUMN = "moved"
_LABELS = ["KEPT", "MOVED"]
_TARGETS = ("positions", "successors")


class Reorderer(LabellingPipe):
    """Predicts an order of each sentence's words in which its phrases have no gaps.

    Each word points at its new position, as in the paper, or at the word that follows it there, as
    `target` says. The `decoder` makes a permutation of that. With `labeller`, the network also
    learns which words have moved. A sentence over `max_length` is reordered in parts.
    """

    def __init__(
        self,
        vocab: Vocab,
        model: Model,
        name: str,
        *,
        target: str,
        labeller: bool,
        decoder: PermutationDecoder,
        max_length: int,
        scorer: Callable[..., Any] | None,
    ) -> None:
        if target not in _TARGETS:
            raise MultipointerError(f"The target of '{name}' is one of {_TARGETS}, not {target!r}.")
        super().__init__(vocab, model, name, scorer=scorer)
        self.target = target
        self.labeller = labeller
        self.decoder = decoder
        self.max_length = max_length

    def objective(self) -> "Objective":
        from ...training.reordering.objectives import OrderObjective

        return OrderObjective(self.label_data, self.target == "successors", self.labeller)

    def column_of(self, label: str) -> str:
        if label not in _LABELS:
            raise MultipointerError(f"'{self.name}' has the labels {_LABELS}, and no others.")
        return _COLUMN

    def complete_labels(self, labels: Mapping[str, Sequence[str]]) -> dict[str, list[str]]:
        return {_COLUMN: list(_LABELS)} if labels.get(_COLUMN) else {}

    def n_labels(self) -> dict[str, Any]:
        return {_TASK: super().n_labels()}

    def guess(self, words: Words, batch: DocBatch) -> dict[str, list[Any]]:
        """Return each word's new position in its sentence, and with a labeller its label."""
        pointer = self.model.predict(words)[_TASK]
        successors = self.target == "successors"
        targets, positions = find_order(pointer, len(words), self.decoder, successors=successors)
        layer = {"positions": (positions + words.part_firsts - words.sentence_firsts).tolist()}
        if self.labeller:
            logits = pointer.label_logits(np.arange(len(words)), words.part_firsts + targets)
            layer[_COLUMN] = logits[_COLUMN].argmax(-1).tolist()
        return layer

    def store(self, batch: DocBatch, guesses: dict[str, list[Any]] | None) -> None:
        """Add the order to the batch."""
        if guesses is not None:
            batch.layers["order"] = guesses
