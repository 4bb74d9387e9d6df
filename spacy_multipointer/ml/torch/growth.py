"""More labels for a trained network."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import torch
from torch import nn
from torch.nn import functional

# A new label starts this far below the mean of the others' logits, and so changes no prediction.
_HANDICAP = 2.0
# It has far to go, at a learning rate that is low enough to keep what the other weights know.
_STEP_FACTOR = 30


def grow(layer: nn.Linear, old: Mapping[str, int], new: Mapping[str, int], rows: int = 1) -> None:
    """Add outputs at the end of each column of labels. A label has so many `rows`."""

    def grown(values: torch.Tensor, handicap: float) -> nn.Parameter:
        parts = values.detach().unflatten(0, (-1, rows)).split(list(old.values()))
        added = (
            (part.mean(0) - handicap).expand(new[column] - len(part), *part.shape[1:])
            for column, part in zip(old, parts, strict=True)
        )
        columns = [torch.cat(pair) for pair in zip(parts, added, strict=True)]
        return nn.Parameter(torch.cat(columns).flatten(0, 1))

    layer.weight = grown(layer.weight, 0)
    if layer.bias is not None:
        layer.bias = grown(layer.bias, _HANDICAP)
    layer.out_features = len(layer.weight)
    is_new = getattr(layer, "is_new", layer.weight.new_zeros(sum(old.values()) * rows) > 0)
    parts = zip(old, is_new.split([rows * size for size in old.values()]), strict=True)
    flags = [functional.pad(part, (0, rows * new[c] - len(part)), value=1) for c, part in parts]
    layer.register_buffer("is_new", torch.cat(flags), persistent=False)


def copy_new_label_marks(source: nn.Module, network: nn.Module) -> None:
    """Mark the labels that were added to `source` as new in a network of the same shape."""
    for name, layer in source.named_modules():
        if isinstance(is_new := getattr(layer, "is_new", None), torch.Tensor):
            network.get_submodule(name).register_buffer("is_new", is_new, persistent=False)


@contextmanager
def longer_steps_for_new_labels(network: nn.Module) -> Iterator[None]:
    """Lengthen the step that the rows of added labels take in this block."""
    grown = (layer for layer in network.modules() if hasattr(layer, "is_new"))
    rows: list[Any] = [(w.data, layer.is_new) for layer in grown for w in layer.parameters()]
    before = [weights[is_new] for weights, is_new in rows]
    yield
    for (weights, is_new), start in zip(rows, before, strict=True):
        weights[is_new] = start.lerp(weights[is_new], _STEP_FACTOR)
