"""The multitask pointer network of Fernández-González and Gómez-Rodríguez.

A decoder reads encoder states only, never an earlier decision, so one pass gives all its scores.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from ...decoding.arrays import Flags, Floats, Ints
from ...decoding.scores import Columns, Group, Logits
from ...settings import PointerSettings
from .biaffine import ArcLabeller, BiaffinePointer
from .classifier import summed_loss
from .dropout import sentence_dropout
from .linear import Linear
from .lstm import LSTM
from .padding import pad, unpad
from .spans import SpanScorer


@dataclass
class PointerScores:
    """One task's `ArcScores`, in tensors."""

    groups: Sequence[Group]
    arcs: Sequence[Tensor]
    """Each group's logits, `(batch, length, 1 + length)`, the root first. Padding and a word
    itself score -inf."""
    words: Tensor
    """`(words, label_size)`: each word as the start of an arc."""
    targets: Tensor
    """`(words + 1, label_size)`: each word as its end, and then the root."""
    labeller: ArcLabeller

    @property
    def columns(self) -> list[str]:
        return list(self.labeller.n_labels)

    def log_probabilities(self) -> list[Floats]:
        return self._logs

    @cached_property
    def _logs(self) -> list[Floats]:
        return [logits.log_softmax(-1).numpy(force=True) for logits in self.arcs]

    @torch.no_grad()
    def label_logits(self, words: Ints, heads: Ints, columns: Columns = None) -> Logits:
        logits = self.labeller(self.words[words], self.targets[heads])
        return {column: logits[column].numpy(force=True) for column in columns or logits}

    def labels(self, targets: Ints) -> dict[str, Tensor]:
        """Each column's logits for arcs to `(words,)` targets, where -1 is the root."""
        indices = torch.as_tensor(targets, device=self.words.device)
        return self.labeller(self.words, self.targets[indices])

    def arc_loss(self, positions: Ints) -> Tensor:
        """The mean cross-entropy of `(words,)` columns of `arcs`, of which -1 is unknown."""
        total = self.words.new_zeros(())
        for group, logits in zip(self.groups, self.arcs, strict=True):
            columns = np.where(group.mask, positions[group.words], -1).reshape(-1)
            total = total + summed_loss(logits.flatten(0, 1), columns)
        return total / max(1, int(np.count_nonzero(positions >= 0)))


class _Task(nn.Module):
    def __init__(
        self, decoder: LSTM | None, mlp: Linear, pointer: BiaffinePointer, labeller: ArcLabeller
    ) -> None:
        super().__init__()
        self.decoder = decoder
        self.mlp = mlp
        self.pointer = pointer
        self.labeller = labeller


class PointerNetwork(nn.Module):
    """See `multipointer.PointerNetwork.v1` for the settings.

    The tasks share the decoders' input projection and the MLPs on the side of the targets. The
    MLPs for arcs and for labels are the two parts of one layer. With `permutes`, a word can point
    at itself and none at the root.
    """

    def __init__(
        self,
        settings: PointerSettings,
        *,
        input_size: int,
        n_labels: Mapping[str, Mapping[str, int]],
        permutes: bool = False,
    ) -> None:
        super().__init__()
        decoder_size = settings.decoder_size
        arc_size, label_size = settings.arc_size, settings.label_size
        self.permutes = permutes
        self.sizes = [arc_size, label_size]
        self.projection = Linear(input_size, decoder_size) if decoder_size else None
        self.target_mlp = Linear(input_size, arc_size + label_size)
        self.root = nn.Parameter(0.1 * torch.randn(arc_size + label_size))
        self.tasks = nn.ModuleDict()
        self.spans: SpanScorer | None = None
        for task, columns in n_labels.items():
            if task == "spans":
                self.spans = SpanScorer(
                    input_size, columns, span_size=settings.span_size, label_size=label_size
                )
                continue
            decoder = None
            if decoder_size:
                decoder = LSTM(
                    decoder_size,
                    decoder_size,
                    recurrent_dropout=settings.recurrent_dropout,
                    shared_masks=settings.shared_masks,
                )
            self.tasks[task] = _Task(
                decoder,
                Linear(decoder_size or input_size, arc_size + label_size),
                BiaffinePointer(arc_size, max_distance=settings.max_distance),
                ArcLabeller(label_size, columns, full=settings.full_labeller),
            )

    def grow(self, n_labels: Mapping[str, Mapping[str, int]]) -> None:
        for name, columns in n_labels.items():
            scorer: Any = self.spans if name == "spans" else self.tasks[name]
            scorer.labeller.grow(columns)

    def forward(
        self, vectors: Tensor, groups: Sequence[Group], *, dropout: float = 0.0
    ) -> dict[str, Any]:
        """`(words, input_size)` to each task's `PointerScores`, and `BracketScores` as `spans`."""
        tasks = {name: task for name, task in self.tasks.items() if isinstance(task, _Task)}
        arcs: dict[str, list[Tensor]] = {name: [] for name in tasks}
        label_words: dict[str, list[Tensor]] = {name: [] for name in tasks}
        label_targets = []
        arc_root, label_root = self.root.split(self.sizes)
        for group in groups:
            states = sentence_dropout(pad(vectors, group.words), dropout)
            arc_targets, labels = self._split(self.target_mlp(states), dropout)
            label_targets.append(labels)
            if self.projection is not None:
                states = functional.elu(self.projection(states))
            forbidden = torch.as_tensor(_forbidden_arcs(group, self.permutes), device=states.device)
            for name, task in tasks.items():
                decoded = states
                if task.decoder is not None:
                    decoded = sentence_dropout(task.decoder(states), dropout)
                arc_words, labels = self._split(task.mlp(decoded), dropout)
                label_words[name].append(labels)
                scores = task.pointer(arc_words, arc_targets, arc_root)
                arcs[name].append(scores.masked_fill(forbidden, -torch.inf))

        targets = torch.cat([unpad(label_targets, groups), label_root[None]])
        spans = {} if self.spans is None else {"spans": self.spans(vectors, groups, dropout)}
        return spans | {
            name: PointerScores(
                groups, arcs[name], unpad(label_words[name], groups), targets, task.labeller
            )
            for name, task in tasks.items()
        }

    def _split(self, hidden: Tensor, dropout: float) -> Sequence[Tensor]:
        return sentence_dropout(functional.elu(hidden), dropout).split(self.sizes, dim=-1)


def _forbidden_arcs(group: Group, permutes: bool) -> Flags:
    batch, length = group.words.shape
    forbidden = np.zeros((batch, length, 1 + length), bool)
    forbidden[:, :, 0] = permutes
    forbidden[:, :, 1:] = ~group.mask[:, None] | (np.eye(length, dtype=bool) & (not permutes))
    return forbidden
