"""The layers that a continuous parser has of its own, over words in the order that it parses."""

import torch
from torch import Tensor, nn

from ...decoding.scores import Group
from ...settings import ArrangedSettings
from ..torch.dropout import sentence_dropout
from ..torch.lstm import BiLSTM
from ..torch.padding import pad
from .attention import PartitionedAttention


class ArrangedNetwork(nn.Module):
    def __init__(self, settings: ArrangedSettings, input_size: int) -> None:
        super().__init__()
        self.lstm = self.attention = None
        self.width = input_size
        if settings.depth:
            self.lstm = BiLSTM(
                input_size,
                (input_size + 1) // 2,
                depth=settings.depth,
                residual=True,
                recurrent_dropout=settings.recurrent_dropout,
                shared_masks=settings.shared_masks,
            )
        if settings.attention_depth:
            self.width = settings.attention_size
            self.attention = PartitionedAttention(
                input_size,
                self.width,
                depth=settings.attention_depth,
                n_heads=settings.attention_heads,
            )

    def in_context(self, vectors: Tensor, group: Group, dropout: float) -> Tensor:
        """`(words, input_size)` to `(batch, length, width)`, with zeros for padding."""
        states = pad(vectors, group.words)
        mask = torch.as_tensor(group.mask, device=states.device)
        if self.lstm is not None:
            lengths = torch.as_tensor(group.lengths, device=states.device)
            context = self.lstm(sentence_dropout(states, dropout), lengths, dropout=dropout)
            states = states + context[:, :, : states.shape[2]]
        if self.attention is not None:
            # Its many layers drop features again and again, and so each drops fewer.
            states = self.attention(sentence_dropout(states, dropout), mask, dropout / 2)
        return sentence_dropout(states, dropout) * mask[:, :, None]
