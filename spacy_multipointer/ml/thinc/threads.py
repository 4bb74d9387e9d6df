"""How many threads torch uses, where it is installed."""

import os
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from importlib.util import find_spec

if _HAS_TORCH := find_spec("torch") is not None:
    import torch

    # A child that inherits torch's pool of threads hangs in it, as under `nlp.pipe(n_process=2)`.
    if hasattr(os, "register_at_fork"):
        os.register_at_fork(after_in_child=lambda: torch.set_num_threads(1))


def one_thread(*, unless: bool = False) -> AbstractContextManager[None]:
    """Predict on one thread, as spaCy does, unless `OMP_NUM_THREADS` asks for more."""
    is_left = unless or not _HAS_TORCH or "OMP_NUM_THREADS" in os.environ
    return nullcontext() if is_left or torch.get_num_threads() == 1 else _on_one_thread()


@contextmanager
def _on_one_thread() -> Iterator[None]:
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        yield
    finally:
        torch.set_num_threads(threads)
