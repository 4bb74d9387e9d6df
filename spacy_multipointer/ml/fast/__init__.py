"""The fast path: the networks anew, for inference on a CPU in 8-bit integers.

Each is made from a torch network's weights when it is first needed. It has NumPy arrays in place of
tensors, since for one sentence each call into torch costs more than the arithmetic.
"""

from collections.abc import Callable
from typing import Any

from torch import nn

from ..torch.chart import ChartNetwork
from ..torch.classifier import WordClassifier
from ..torch.encoder import SentenceEncoder
from ..torch.pointer import PointerNetwork
from ..torch.window import WindowEncoder
from .chart import FastChartNetwork
from .encoder import FastSentenceEncoder
from .pointer import FastPointerNetwork
from .words import FastWindowEncoder, FastWordClassifier

_FAST_NETWORKS: dict[type, Callable[[Any], Callable[..., Any]]] = {
    ChartNetwork: FastChartNetwork,
    PointerNetwork: FastPointerNetwork,
    SentenceEncoder: FastSentenceEncoder,
    WindowEncoder: FastWindowEncoder,
    WordClassifier: FastWordClassifier,
}


def accelerate(network: nn.Module) -> Callable[..., Any] | None:
    """The fast network, if it has one."""
    if isinstance(network, SentenceEncoder) and network.context is not None:
        # A few of a transformer's features are huge, and would leave the others hardly any bits.
        return None
    make_fast = _FAST_NETWORKS.get(type(network))
    return make_fast(network) if make_fast else None
