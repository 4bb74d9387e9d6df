"""The fast path for inference on a CPU: a network's heavy layers in 8-bit integers.

The layers are swapped and the network's own `forward` stays, so the path serves every network.
Activations are scaled per word or per sentence, never per batch: a result does not depend on what
it is batched with.
"""

import copy

from torch import nn

from ..encoder import CharacterCNN
from ..lstm import LSTM, BiLSTM
from .layers import QuantizedBiLSTM, QuantizedLinear, QuantizedLSTM, TabulatedCNN

__all__ = ["accelerate"]

_REPLACEMENTS = {
    nn.Linear: QuantizedLinear,
    LSTM: QuantizedLSTM,
    BiLSTM: QuantizedBiLSTM,
    CharacterCNN: TabulatedCNN,
}


def accelerate(network: nn.Module) -> nn.Module:
    """A copy for inference, which shares the weights that it does not replace."""
    if type(network) in _REPLACEMENTS:
        return _REPLACEMENTS[type(network)](network)
    fast = copy.copy(network)
    fast._modules = {name: part and accelerate(part) for name, part in network._modules.items()}
    fast.training = False
    return fast
