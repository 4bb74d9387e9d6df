"""Changing thinc's arrays in place through torch, whichever device spaCy uses."""

from contextlib import AbstractContextManager, nullcontext

from thinc.api import get_current_ops, use_ops


def sharing_memory() -> AbstractContextManager[None]:
    """Return a block in which `xp2torch` gives a view of its array, and not a copy.

    With Apple's GPU, thinc keeps its arrays on the CPU, and would copy them to the GPU.
    """
    return use_ops("numpy") if get_current_ops().name == "mps" else nullcontext()
