"""Making a torch module on the device that spaCy uses."""

from collections.abc import Callable

import torch
from thinc.api import get_torch_default_device
from torch import nn

from ..saved import SavedNetwork


def place(network: nn.Module) -> nn.Module:
    """Move a network to spaCy's device, and return it ready for prediction."""
    return network.to(get_torch_default_device()).eval()


def restore(make_network: Callable[..., nn.Module], saved: SavedNetwork) -> nn.Module:
    """Return `make_network`'s module with the saved weights."""
    # Building draws random weights, and loading a model should not use up the user's seed.
    with torch.random.fork_rng(devices=[]):
        network = make_network(**saved.learned)
    network.load_state_dict({name: torch.tensor(array) for name, array in saved.arrays.items()})
    return place(network)
