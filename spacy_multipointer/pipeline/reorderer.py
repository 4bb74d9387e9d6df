"""`reorderer`: a pointer network that puts words in their continuous canonical arrangement."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from spacy.tokens import Doc
from spacy.vocab import Vocab
from thinc.api import Model
from torch import Tensor

from ..decoding import PermutationDecoder
from ..decoding.successors import follow_successors, to_successors
from ..errors import MultipointerError
from ..ml.torch.pointer import PointerScores
from ..tokens.records import read_layer, write_layers
from ..tokens.words import Words
from ..training.gold import Gold
from ..training.gold_trees import part_trees
from ..trees.transforms.arrangement import canonical_positions
from .labelling import LabellingPipe
from .long_sentences import warn_of_parts

__all__ = ["Reorderer"]

Ints = NDArray[np.int64]

_TASK = "order"
_COLUMN = "moved"
_LABELS = ["KEPT", "MOVED"]
_TARGETS = ("positions", "successors")


class Reorderer(LabellingPipe):
    """Each word points at its position, as in the paper, or at the word that follows it there."""

    def __init__(
        self,
        vocab: Vocab,
        model: Model,
        name: str = "reorderer",
        *,
        target: str,
        labeller: bool,
        decoder: PermutationDecoder,
        max_length: int,
        scorer: Callable[..., Any] | None = None,
    ) -> None:
        if target not in _TARGETS:
            raise MultipointerError(f"The target of '{name}' is one of {_TARGETS}, not {target!r}.")
        super().__init__(vocab, model, name, scorer=scorer)
        self.target = target
        self.labeller = labeller
        self.decoder = decoder
        self.max_length = max_length

    def reference_labels(self, reference: Words) -> dict[str, list[str | None]]:
        # The labels are fixed. All that matters is whether there are trees to learn from.
        return {_COLUMN: [*_LABELS] if any(read_layer(reference, "constituents")) else []}

    def column_of(self, label: str) -> str:
        if label not in _LABELS:
            raise MultipointerError(f"'{self.name}' has the labels {_LABELS}, and no others.")
        return _COLUMN

    def complete_labels(self, labels: Mapping[str, Sequence[str]]) -> dict[str, list[str]]:
        return {_COLUMN: list(_LABELS)} if labels.get(_COLUMN) else {}

    def n_labels(self) -> dict[str, Any]:
        return {_TASK: super().n_labels()}

    def compute_loss(
        self, gold: Gold, labels: Mapping[str, Sequence[str | None]], scores: Any
    ) -> Tensor:
        """The pointer's mean over the words, plus the labeller's."""
        words, pointer = gold.words, scores[_TASK]
        targets, moved = np.full((2, len(words)), -1)
        for start, tree in zip(words.part_bounds.tolist(), part_trees(gold), strict=False):
            if tree is not None:
                part, positions = slice(start, start + tree.n_words), canonical_positions(tree)
                targets[part] = (
                    positions if self.target == "positions" else to_successors(positions)
                )
                moved[part] = np.arange(tree.n_words) != positions
        loss = pointer.arc_loss(np.where(targets < 0, -1, targets + 1))
        if self.labeller:
            loss = loss + self.label_losses(_label(words, pointer, targets), {_COLUMN: moved})
        return loss

    def guess(self, words: Words) -> dict[str, list[Any]]:
        warn_of_parts(words)
        pointer = self.model.predict(words)[_TASK]
        targets, positions = np.empty((2, len(words)), np.int64)
        for group, scores in zip(pointer.groups, pointer.log_probabilities(), strict=True):
            arcs, rows = scores[:, :, 1:], group.rows
            found = self.decoder(arcs, group.lengths)
            targets[rows] = found[group.mask]
            if self.target == "successors":
                for row, n in enumerate(group.lengths.tolist()):
                    found[row, :n] = follow_successors(found[row, :n], arcs[row, :n, :n])
            positions[rows] = found[group.mask]
        layer = {"positions": (positions + words.part_firsts - words.sentence_firsts).tolist()}
        if self.labeller:
            logits = pointer.label_logits(words.part_firsts + targets)
            layer[_COLUMN] = logits[_COLUMN].argmax(-1).tolist()
        return layer

    def set_annotations(
        self, docs: Iterable[Doc], scores: tuple[Words, dict[str, list[Any]] | None]
    ) -> None:
        words, layer = scores
        if layer is not None:
            write_layers(words, {"order": layer})


def _label(words: Words, pointer: PointerScores, targets: Ints) -> dict[str, Tensor]:
    """The labeller's logits for targets that count from 0 in each part."""
    return pointer.labels(torch.as_tensor(words.part_firsts + targets, device=pointer.words.device))
