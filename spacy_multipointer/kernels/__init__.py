"""The arithmetic of the fast path: 8-bit layers, a character CNN, scores for pairs, and softmax.

`portable` defines it in NumPy. `native` gives the very same numbers with a processor's vector
instructions, and cannot be imported if it was not compiled or if the processor lacks them.
"""

from contextlib import suppress
from typing import TYPE_CHECKING

from .portable import *  # noqa: F403

if not TYPE_CHECKING:
    with suppress(ImportError):
        from .native import *  # noqa: F403
