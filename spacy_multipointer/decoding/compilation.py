# cython: boundscheck=True
"""Whether the inner loops run compiled."""

import warnings
from functools import cache

import cython

from ..errors import MultipointerWarning

IS_COMPILED: bool = cython.compiled


@cache
def warn_if_interpreted() -> None:
    """Once in a process. pip shows nothing of a build that succeeds."""
    if not IS_COMPILED:
        warnings.warn(
            "spacy-multipointer was installed without a C compiler, so it gives the same trees "
            "more slowly. To speed it up, install a compiler and then install the plugin again.",
            MultipointerWarning,
            stacklevel=1,
        )
