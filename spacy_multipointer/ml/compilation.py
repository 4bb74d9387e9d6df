"""Which compiled code is in use, and a warning if parsing is slower than it could be."""

import warnings
from functools import cache

from ..decoding import numbering
from ..errors import MultipointerWarning
from ..kernels import instruction_set

# One of the modules that start with `# cython:` stands for all, since they are built together.
IS_COMPILED = not numbering.__file__.endswith(".py")


def describe_kernels() -> str:
    """Return the name of the kernels in use, and say so if the decoders run as Python."""
    name = instruction_set() or "NumPy"
    return name if IS_COMPILED else f"{name}, not compiled"


@cache
def warn_if_slow() -> None:
    """Warn once in a process if anything compiled is missing, which pip does not show."""
    if not IS_COMPILED:
        cause = "was installed without a C compiler"
        remedy = "install a compiler and then install the plugin again"
    elif instruction_set() is None:
        cause = "has no kernels for this processor"
        remedy = (
            "run it on a 64-bit ARM processor or on an x86 one with AVX2, and pass AVX2 on to a "
            "virtual machine. If you have that, install the plugin again with `pip install -v`, "
            "which shows why the kernels do not compile"
        )
    else:
        return
    warnings.warn(
        f"spacy-multipointer {cause}, so it gives the same trees several times more slowly. To "
        f"speed it up, {remedy}.",
        MultipointerWarning,
        stacklevel=1,
    )
