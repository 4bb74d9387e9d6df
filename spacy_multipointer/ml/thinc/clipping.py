"""Clipping the gradients of several models by their joint norm. thinc clips each on its own."""

from collections.abc import Iterable

import torch
from thinc.api import Model, xp2torch
from torch import Tensor

from .devices import sharing_memory
from .shim import NetworkShim


def clip_together(models: Iterable[Model], max_norm: float) -> None:
    gradients: list[Tensor] = []
    for node in {node.id: node for model in models for node in model.walk()}.values():
        with sharing_memory():
            gradients += [xp2torch(node.get_grad(name)) for name in node.grad_names]
        for shim in node.shims:
            if isinstance(shim, NetworkShim):
                gradients += [weight.grad for weight in shim.weights if weight.grad is not None]
    if gradients:
        norm = torch.stack(
            [gradient.norm().to(gradients[0].device) for gradient in gradients]
        ).norm()
        scale = (max_norm / norm).clamp(max=1)
        for gradient in gradients:
            gradient.mul_(scale.to(gradient.device))
