"""Which kinds of arithmetic are fast on this machine."""

from functools import cache
from typing import Any

import torch


@cache
def has_instructions(name: str) -> bool:
    """Whether the processor has them, and torch the library that uses them."""
    # Older releases of torch cannot tell.
    capabilities: Any = getattr(torch.cpu, "get_capabilities", dict)()
    return torch.backends.mkldnn.is_available() and bool(capabilities.get(name))


def has_bfloat16(device: torch.device) -> bool:
    """Whether it is a GPU with that type."""
    return device.type == "cuda" and torch.cuda.is_bf16_supported(including_emulation=False)
