"""A linear layer that trains in bfloat16 where that is faster."""

from torch import Tensor, nn
from torch.nn import functional

from .hardware import trains_in_bfloat16

_LEAST_BLOCK = 64


class Linear(nn.Linear):
    """Its weights, inputs and outputs keep their full precision."""

    def forward(self, inputs: Tensor) -> Tensor:
        if not trains_in_bfloat16(inputs, self.weight):
            return super().forward(inputs)
        rows = inputs.flatten(0, -2)
        # torch generates code for each new shape, so the rows are padded to one of a few numbers.
        block = max(_LEAST_BLOCK, 1 << max(len(rows).bit_length() - 3, 0))
        padded = functional.pad(rows.bfloat16(), (0, 0, 0, -len(rows) % block))
        outputs = functional.linear(padded, self.weight.bfloat16())[: len(rows)]
        outputs = outputs.float() if self.bias is None else outputs + self.bias
        return outputs.unflatten(0, inputs.shape[:-1])
