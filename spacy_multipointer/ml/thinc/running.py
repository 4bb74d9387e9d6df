"""Running the network of a thinc model, on the fast path or in torch."""

from typing import Any

from .threads import one_thread


def fast_network(model: Any, is_train: bool) -> Any:
    """Return the fast network of a model's own shim, or `None` if torch has to do the work."""
    return None if is_train else model.shims[0].fast_network


def run_in_torch(model: Any, *inputs: Any, is_train: bool) -> Any:
    """Call the torch module of a model's own shim, with the dropout that spaCy has set."""
    network = model.shims[0].network.train(is_train)
    # Only now, since asking for the module explains what to install if torch is missing.
    import torch

    with torch.set_grad_enabled(is_train), one_thread(unless=is_train):
        return network(*inputs, dropout=model.attrs["dropout_rate"] if is_train else 0.0)


def run_network(model: Any, *inputs: Any, is_train: bool) -> Any:
    """Call the network of a model's own shim on inputs that both its versions take."""
    fast = fast_network(model, is_train)
    return fast(*inputs) if fast else run_in_torch(model, *inputs, is_train=is_train)
