"""LSTMs over padded sentences.

Padding always follows the words, also in the backward direction. That needs no packed sequences,
which would take torch off its fused CPU kernel.
"""

import torch
from torch import Tensor, nn

from .dropout import dropout_mask, sentence_dropout


class LSTM(nn.Module):
    """One layer, left to right. Gates are in torch's order: input, forget, cell, output."""

    def __init__(self, input_size: int, size: int, *, recurrent_dropout: float = 0.0) -> None:
        super().__init__()
        self.recurrent_dropout = recurrent_dropout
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
            # Dropping a column drops that feature of the state at every step.
            state_weight = state_weight * dropout_mask(inputs, (size,), self.recurrent_dropout)
        start = inputs.new_zeros(1, inputs.shape[0], size)
        weights = [self.input_weight, state_weight, self.bias, torch.zeros_like(self.bias)]
        outputs, _, _ = torch.lstm(
            inputs, (start, start), weights, True, 1, 0.0, self.training, False, True
        )
        return outputs


class BiLSTM(nn.Module):
    """Stacked bidirectional layers; with `residual`, each but the first is added to its input."""

    def __init__(
        self, input_size: int, size: int, *, depth: int, residual: bool, recurrent_dropout: float
    ) -> None:
        super().__init__()
        self.residual = residual
        input_sizes = [input_size] + [2 * size] * (depth - 1)
        self.rightward, self.leftward = (
            nn.ModuleList(LSTM(n, size, recurrent_dropout=recurrent_dropout) for n in input_sizes)
            for _ in range(2)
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
