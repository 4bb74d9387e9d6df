"""Which kinds of arithmetic are fast on this machine."""

from functools import cache
from typing import Any

import torch

# With fewer multiplications, converting the numbers takes longer than it saves.
_LEAST_PRODUCT = 8_000_000


@cache
def has_instructions(name: str) -> bool:
    """Whether the processor has them, and torch the library that uses them."""
    # Older releases of torch cannot tell.
    capabilities: Any = getattr(torch.cpu, "get_capabilities", dict)()
    return torch.backends.mkldnn.is_available() and bool(capabilities.get(name))


def trains_in_bfloat16(inputs: torch.Tensor, weight: torch.Tensor) -> bool:
    """Whether a product that is trained on the CPU is large enough to be faster in that type."""
    size = inputs.numel() * len(weight)
    is_training = inputs.is_cpu and torch.is_grad_enabled()
    return is_training and size >= _LEAST_PRODUCT and has_instructions("avx512_bf16")


def has_bfloat16(device: torch.device) -> bool:
    """Whether it is a GPU with that type."""
    return device.type == "cuda" and torch.cuda.is_bf16_supported(including_emulation=False)
