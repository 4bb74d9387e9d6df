"""Self-attention that keeps a word's content apart from its position (Kitaev and Klein, 2018).

Each vector has a half for either. No weight joins the halves: they meet only in the sum of their
attention scores, and in the layer norms.
"""

import torch
from torch import Tensor, nn
from torch.nn import functional

from ..torch.dropout import sentence_dropout

# Later words share the last position.
_MAX_POSITIONS = 512
_KEY_SIZE = 64


class PartitionedAttention(nn.Module):
    def __init__(self, input_size: int, size: int, *, depth: int, n_heads: int) -> None:
        super().__init__()
        self.content = nn.Linear(input_size, size // 2, bias=False)
        self.positions = nn.Parameter(torch.randn(_MAX_POSITIONS, size // 2))
        self.norm = nn.LayerNorm(size)
        self.layers = nn.ModuleList(_Layer(size, n_heads) for _ in range(depth))

    def forward(self, inputs: Tensor, mask: Tensor, dropout: float) -> Tensor:
        """`(batch, length, input_size)` and `(batch, length)` to `(batch, length, size)`."""
        content = self.content(inputs)
        places = torch.arange(inputs.shape[1], device=inputs.device).clamp(max=_MAX_POSITIONS - 1)
        states = self.norm(torch.cat([content, self.positions[places].expand_as(content)], dim=-1))
        for layer in self.layers:
            states = layer(states, mask, dropout)
        return states


class _Halves(nn.Module):
    """A linear layer for each half."""

    def __init__(self, input_size: int, size: int) -> None:
        super().__init__()
        self.layers = nn.ModuleList(nn.Linear(input_size // 2, size // 2) for _ in range(2))

    def forward(self, inputs: Tensor) -> Tensor:
        pairs = zip(self.layers, inputs.chunk(2, dim=-1), strict=True)
        return torch.cat([layer(half) for layer, half in pairs], dim=-1)


class _Layer(nn.Module):
    def __init__(self, size: int, n_heads: int) -> None:
        super().__init__()
        self.n_heads = n_heads
        self.projection = _Halves(size, 3 * n_heads * _KEY_SIZE)
        self.output = _Halves(n_heads * _KEY_SIZE, size)
        self.feed_forward = nn.Sequential(
            _Halves(size, 2 * size), nn.ReLU(), _Halves(2 * size, size)
        )
        self.norms = nn.ModuleList(nn.LayerNorm(size) for _ in range(2))

    def forward(self, states: Tensor, mask: Tensor, dropout: float) -> Tensor:
        # From [batch, word, half, role, head, feature] to [role, batch, head, word, both halves].
        projected = self.projection(states).unflatten(2, (2, 3, self.n_heads, -1))
        queries, keys, values = projected.permute(3, 0, 4, 1, 2, 5).flatten(4)
        attended = functional.scaled_dot_product_attention(
            queries, keys, values, mask[:, None, None], dropout_p=dropout
        )
        attended = attended.unflatten(3, (2, -1)).permute(0, 2, 3, 1, 4).flatten(2)
        states = self.norms[0](states + sentence_dropout(self.output(attended), dropout))
        return self.norms[1](states + sentence_dropout(self.feed_forward(states), dropout))
