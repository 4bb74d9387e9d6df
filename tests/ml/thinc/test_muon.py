import numpy as np
import torch
from spacy.util import registry
from torch import nn

from spacy_multipointer.ml.thinc.shim import NetworkShim


def make_network():
    torch.manual_seed(0)
    layers = {"words": nn.Embedding(9, 12), "wide": nn.Linear(12, 30), "narrow": nn.Linear(30, 8)}
    return nn.ModuleDict(layers | {"output": nn.Linear(8, 20)})


def first_steps(optimizer):
    """How each weight changes, for gradients whose rows differ tenfold in size."""
    shim, before = NetworkShim(make_network), make_network().state_dict()
    shim.build()
    for weight in shim.weights:
        weight.grad = (torch.randn_like(weight).t() * torch.linspace(1, 10, len(weight))).t()
    shim.finish_update(registry.optimizers.get(optimizer)(0.01, L2=0, beta2=0.95, grad_clip=0))
    return {name: (w - before[name]).numpy() for name, w in shim.network.state_dict().items()}


def test_hidden_layers_step_alike_in_every_direction_and_the_rest_as_with_adam():
    muon, adam = map(first_steps, ["multipointer.Muon.v1", "Adam.v1"])
    for name in ("wide.weight", "narrow.weight"):
        step = muon.pop(name)
        assert np.linalg.cond(step) < 2 < np.linalg.cond(adam[name])
        assert (step * adam[name]).sum() > 0
    for name, step in muon.items():
        np.testing.assert_allclose(step, adam[name], atol=1e-6)
