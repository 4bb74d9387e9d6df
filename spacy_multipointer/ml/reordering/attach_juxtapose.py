"""Scores for attach-juxtapose actions, from a graph network over partial trees (Yang and Deng)."""

from collections.abc import Mapping, Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from ...decoding.arrays import Ints
from ...decoding.reordering.transitions import ActionScores, PartialTree
from ...decoding.scores import Group
from ...settings import AttachJuxtaposeSettings
from ..torch.growth import grow
from ..torch.padding import pad, unpad
from .own_layers import ArrangedNetwork


class TransitionScores(NamedTuple):
    """Actions are scored on demand, for any number of partial trees at once."""

    words: Tensor
    """`(words, size)`"""
    network: "AttachJuxtaposeNetwork"
    dropout: float

    def actions(self, trees: Sequence[PartialTree], firsts: Ints) -> tuple[Tensor, Tensor, Tensor]:
        """The logits of `ActionScores`. `firsts` has the first word of each tree's sentence."""
        network, graph = self.network, _PartialTreeGraph(trees, firsts)
        nodes = (pad(self.words, graph.firsts) + pad(self.words, graph.lasts)) / 2
        nodes = nodes + pad(network.labels, graph.labels)
        for layer, needed in zip(network.layers, graph.needed(len(network.layers)), strict=True):
            nodes = layer(nodes, graph, needed, self.dropout)
        chains, words = pad(nodes, graph.chains), pad(self.words, graph.next_words)
        hidden = network.as_target(chains) + network.as_query(words)[:, None]
        products = (chains * network.as_factor(words)[:, None]).mean(-1)
        targets = network.target(functional.elu(hidden)).squeeze(-1) + products
        targets = targets.masked_fill(
            torch.as_tensor(graph.is_past, device=words.device), -torch.inf
        )
        summary = (targets.softmax(-1)[:, :, None] * chains).sum(1)
        hidden = functional.elu(network.for_labels(torch.cat([words, summary], dim=-1)))
        parents, new = network.label_output(functional.dropout(hidden, self.dropout)).chunk(2, -1)
        return targets, parents, new

    @torch.no_grad()
    def log_probabilities(self, trees: Sequence[PartialTree], firsts: Ints) -> ActionScores:
        logits = self.actions(trees, firsts)
        return ActionScores(*(table.log_softmax(-1).numpy(force=True) for table in logits))

    def functions(self, starts: Ints, ends: Ints, parents: Ints) -> Tensor:
        """`(spans, functions)` logits, given each span's parent among these spans, or -1."""
        edges = torch.cat([pad(self.words, starts), pad(self.words, ends - 1)], dim=-1)
        above = pad(functional.pad(edges, (0, 0, 1, 0)), parents + 1)
        is_first, is_last = ((side == side[parents]) & (parents >= 0) for side in (starts, ends))
        flags = torch.as_tensor(np.stack([ends - starts == 1, is_first, is_last], 1)).to(edges)
        hidden = functional.elu(
            self.network.for_functions(torch.cat([edges, above, flags], dim=-1))
        )
        return self.network.functions(functional.dropout(hidden, self.dropout))


class AttachJuxtaposeNetwork(ArrangedNetwork):
    """See `multipointer.AttachJuxtaposeNetwork.v1` for the settings.

    A node starts as the mean of its first and last word, plus its label. After the graph layers,
    the next word attends to the rightmost chain, which picks the target and informs the labels.
    """

    def __init__(
        self, settings: AttachJuxtaposeSettings, *, input_size: int, n_labels: Mapping[str, int]
    ) -> None:
        super().__init__(settings, input_size)
        size, self.n_chains = settings.hidden_size, n_labels["labels"]
        self.projection = nn.Sequential(nn.Linear(self.width, size), nn.LayerNorm(size))
        # The first row is that of words, and the second the root's.
        self.labels = nn.Parameter(0.5 * torch.randn(self.n_chains + 1, size))
        self.layers = nn.ModuleList(_GraphLayer(size) for _ in range(settings.graph_depth))
        self.as_target, self.as_query, self.as_factor = (nn.Linear(size, size) for _ in range(3))
        self.target = nn.Linear(size, 1, bias=False)
        self.for_labels = nn.Linear(2 * size, size)
        self.label_output = nn.Linear(size, 2 * self.n_chains)
        self.for_functions = nn.Linear(4 * size + 3, size)
        self.functions = nn.Linear(size, n_labels["functions"])

    def grow(self, n_labels: Mapping[str, int]) -> None:
        old, new = (
            dict.fromkeys(["parents", "new"], n) for n in (self.n_chains, n_labels["labels"])
        )
        grow(self.label_output, old, new)
        grow(self.functions, {"functions": self.functions.out_features}, n_labels)
        added = n_labels["labels"] - self.n_chains
        self.labels = nn.Parameter(functional.pad(self.labels.detach(), (0, 0, 0, added)))
        self.n_chains += added

    def forward(
        self, vectors: Tensor, groups: Sequence[Group], *, dropout: float = 0.0
    ) -> TransitionScores:
        """`vectors` is `(words, input_size)`, in the order that is parsed."""
        states = unpad([self.in_context(vectors, group, dropout) for group in groups], groups)
        return TransitionScores(self.projection(states), self, dropout)


class _PartialTreeGraph:
    """Many partial trees as one forest."""

    def __init__(self, trees: Sequence[PartialTree], firsts: Ints) -> None:
        parents, labels, starts, ends, chains = (
            np.fromiter(chain.from_iterable(column), np.int64)
            for column in zip(*trees, strict=True)
        )
        sizes = np.array([len(tree.parents) for tree in trees])
        roots, offsets = sizes.cumsum() - sizes, firsts.repeat(sizes)
        self.parents = np.where(parents < 0, -1, parents + roots.repeat(sizes))
        self.labels = labels + 1
        self.firsts, self.lasts = offsets + starts, offsets + np.maximum(ends - 1, starts)
        self.next_words = firsts + ends[roots]
        depths = np.array([len(tree.chain) for tree in trees])
        self.is_past = np.arange(depths.max()) >= depths[:, None]
        self.chains = roots[:, None].repeat(depths.max(), axis=1)
        self.chains[~self.is_past] += chains
        self.n_children = np.bincount(self.parents + 1, minlength=len(parents) + 1)[1:]

    def needed(self, depth: int) -> list[Ints]:
        """For each layer, the nodes that are near enough to a chain to matter."""
        # The last place is the one that a root's parent indexes.
        is_needed, found = np.zeros(len(self.parents) + 1, bool), []
        is_needed[self.chains] = True
        for _ in range(depth):
            found.append(is_needed[:-1].nonzero()[0])
            # The nodes' parents are needed already.
            is_needed[:-1] |= is_needed[self.parents]
        return found[::-1]


class _GraphLayer(nn.Module):
    """A node hears from its parent, and from the mean of its children."""

    def __init__(self, size: int) -> None:
        super().__init__()
        self.linear = nn.Linear(3 * size, size)
        self.norm = nn.LayerNorm(size)

    def forward(
        self, nodes: Tensor, graph: _PartialTreeGraph, needed: Ints, dropout: float
    ) -> Tensor:
        rows, parents = (
            torch.as_tensor(a, device=nodes.device) for a in (needed, graph.parents + 1)
        )
        sums = nodes.new_zeros(len(nodes) + 1, nodes.shape[1]).index_add(0, parents, nodes)
        counts = torch.as_tensor(np.maximum(graph.n_children[needed, None], 1)).to(nodes)
        own, above = pad(nodes, needed), pad(nodes, np.maximum(graph.parents[needed], 0))
        above = above * (parents[rows] > 0)[:, None]
        update = self.linear(torch.cat([own, above, pad(sums, needed + 1) / counts], dim=-1))
        return nodes.index_copy(
            0, rows, self.norm(own + functional.dropout(update.relu(), dropout))
        )
