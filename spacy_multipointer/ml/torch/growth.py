"""More labels for a trained network."""

from collections.abc import Mapping

import torch
from torch import nn

# A new label starts this far below the mean of the others' logits, and so changes no prediction.
_HANDICAP = 2.0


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
