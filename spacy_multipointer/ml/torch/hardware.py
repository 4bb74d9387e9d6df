"""What the processor or the GPU has instructions for."""

from functools import cache
from typing import Any

import torch


@cache
def cpu_has(instructions: str) -> bool:
    # Older releases of torch cannot tell.
    capabilities: Any = getattr(torch.cpu, "get_capabilities", dict)()
    return torch.backends.mkldnn.is_available() and bool(capabilities.get(instructions))


def gpu_has_bfloat16(device: torch.device) -> bool:
    return device.type == "cuda" and torch.cuda.is_bf16_supported(including_emulation=False)


def has_bfloat16(device: torch.device) -> bool:
    return cpu_has("avx512_bf16") if device.type == "cpu" else gpu_has_bfloat16(device)
