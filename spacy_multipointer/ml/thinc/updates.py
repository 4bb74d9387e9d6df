"""Letting a thinc optimizer train a torch network, whose weights it sees as one vector."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

import torch
from thinc.api import Optimizer, torch2xp, xp2torch
from torch import Tensor

from ...errors import DivergenceError
from ..torch.growth import longer_steps_for_new_labels
from .devices import sharing_memory
from .muon import Muon

if TYPE_CHECKING:
    from .shim import NetworkShim

# Sound weights are far smaller, and a larger one could not be packaged in half precision.
_LARGEST_WEIGHT = torch.finfo(torch.float16).max


def take_step(shim: "NetworkShim", optimizer: Optimizer) -> None:
    """Step all of a network's weights at once, so that the optimizer clips them together."""
    parameters, key = shim.weights, _key(shim)
    gradient = _flatten([torch.zeros_like(p) if p.grad is None else p.grad for p in parameters])
    if isinstance(optimizer, Muon):
        optimizer.find_matrices(key, shim.network, parameters)
    scale = shim.rate_scale(optimizer)
    with sharing_memory():
        weights, _ = optimizer(key, _flatten(parameters), gradient, lr_scale=scale)
    shim.network.zero_grad()
    if not -_LARGEST_WEIGHT <= weights.min() <= weights.max() <= _LARGEST_WEIGHT:
        raise DivergenceError(
            "Training has diverged: the next step would make weights huge or not finite. "
            f"Train again with a lower learn_rate, which was {optimizer.learn_rate:.3g}."
        )
    with longer_steps_for_new_labels(shim.network):
        _assign(parameters, weights)


@contextmanager
def using_averages(shim: "NetworkShim", averages: Mapping[Any, Any]) -> Iterator[None]:
    """Give the network the optimizer's averaged weights in this block, if there are any."""
    if (key := _key(shim)) not in averages:
        yield
        return
    backup = _flatten(shim.weights)
    _assign(shim.weights, averages[key])
    try:
        yield
    finally:
        _assign(shim.weights, backup)


def _key(shim: "NetworkShim") -> tuple[int, str]:
    """The key includes the size, so that the optimizer starts afresh when labels are added."""
    return shim.id, f"{sum(map(torch.numel, shim.weights))} weights"


def _flatten(tensors: list[Tensor]) -> Any:
    return torch2xp(torch.cat([tensor.detach().reshape(-1) for tensor in tensors]))


def _assign(parameters: list[Tensor], weights: Any) -> None:
    parts = xp2torch(weights).split([parameter.numel() for parameter in parameters])
    for parameter, part in zip(parameters, parts, strict=True):
        # This goes through `data`, as `nlp.update` steps an encoder before its listeners' backprop.
        parameter.data.copy_(part.view_as(parameter))
