"""LSTMs over padded sentences.

Padding always follows the words, also in the backward direction. That needs no packed sequences,
which would take torch off its fused CPU kernel.
"""

from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from .dropout import dropout_mask, sentence_dropout
from .hardware import trains_in_bfloat16


class LSTM(nn.Module):
    """One layer, left to right. Gates are in torch's order: input, forget, cell, output.

    Each sentence has a dropout mask of its own for the state. With `shared_masks` all those of a
    group have the same, which lets torch use its fused kernel.
    """

    def __init__(
        self,
        input_size: int,
        size: int,
        *,
        recurrent_dropout: float = 0.0,
        shared_masks: bool = False,
    ) -> None:
        super().__init__()
        self.recurrent_dropout = recurrent_dropout
        self.shared_masks = shared_masks
        self.input_weight = nn.Parameter(torch.empty(4 * size, input_size))
        self.state_weight = nn.Parameter(torch.empty(4 * size, size))
        self.bias = nn.Parameter(torch.zeros(4 * size))
        nn.init.uniform_(self.input_weight, -(input_size**-0.5) * 1.7, input_size**-0.5 * 1.7)
        nn.init.uniform_(self.state_weight, -(size**-0.5), size**-0.5)

    def forward(self, inputs: Tensor) -> Tensor:
        """`(batch, length, input_size)` to `(batch, length, size)`."""
        size = self.state_weight.shape[1]
        state_weight: Tensor = self.state_weight
        if self.training and self.recurrent_dropout:
            if not self.shared_masks:
                return self._step_by_step(inputs)
            # Dropping a column drops that feature of the state at every step.
            state_weight = state_weight * dropout_mask(inputs, (size,), self.recurrent_dropout)
        weights = [self.input_weight, state_weight, self.bias, torch.zeros_like(self.bias)]
        own_type = inputs.dtype
        if trains_in_bfloat16(inputs, self.input_weight):
            inputs, *weights = (tensor.bfloat16() for tensor in (inputs, *weights))
        start = inputs.new_zeros(1, inputs.shape[0], size)
        if inputs.is_cuda:
            weights = in_one_block(weights)
        outputs, _, _ = torch.lstm(
            inputs, (start, start), weights, True, 1, 0.0, self.training, False, True
        )
        return outputs.to(own_type)

    def _step_by_step(self, inputs: Tensor) -> Tensor:
        state = cell = inputs.new_zeros(len(inputs), self.state_weight.shape[1])
        mask, states = dropout_mask(inputs, state.shape, self.recurrent_dropout), []
        for products in functional.linear(inputs, self.input_weight, self.bias).unbind(1):
            gates = torch.addmm(products, state * mask, self.state_weight.T)
            enter, keep, candidate, show = gates.chunk(4, dim=-1)
            cell = torch.addcmul(keep.sigmoid() * cell, enter.sigmoid(), candidate.tanh())
            states.append(state := show.sigmoid() * cell.tanh())
        return torch.stack(states, dim=1)


def in_one_block(weights: list[Tensor]) -> list[Tensor]:
    """As views of one buffer. Otherwise cuDNN copies them into one, and warns at every call."""
    parts = torch.cat([weight.flatten() for weight in weights]).split([w.numel() for w in weights])
    return [part.view_as(weight) for part, weight in zip(parts, weights, strict=True)]


class BiLSTM(nn.Module):
    """Stacked bidirectional layers; with `residual`, each but the first is added to its input."""

    def __init__(
        self, input_size: int, size: int, *, depth: int, residual: bool, **dropout: Any
    ) -> None:
        super().__init__()
        self.residual = residual
        input_sizes = [input_size] + [2 * size] * (depth - 1)
        self.rightward, self.leftward = (
            nn.ModuleList(LSTM(n, size, **dropout) for n in input_sizes) for _ in range(2)
        )

    def forward(self, inputs: Tensor, lengths: Tensor, *, dropout: float = 0.0) -> Tensor:
        """`(batch, length, input_size)` and `(batch,)` to `(batch, length, 2 * size)`."""
        batch, length, _ = inputs.shape
        places = torch.arange(length, device=inputs.device)
        mirrored = torch.where(places < lengths[:, None], lengths[:, None] - 1 - places, places)
        rows = (mirrored + length * torch.arange(batch, device=inputs.device)[:, None]).flatten()

        def mirror(vectors: Tensor) -> Tensor:
            return vectors.flatten(0, 1).index_select(0, rows).unflatten(0, (batch, length))

        states = inputs
        layers = zip(self.rightward, self.leftward, strict=True)
        for depth, (rightward, leftward) in enumerate(layers):
            dropped = sentence_dropout(states, dropout) if depth else states
            outputs = torch.cat([rightward(dropped), mirror(leftward(mirror(dropped)))], dim=-1)
            states = states + outputs if depth and self.residual else outputs
        return states
