"""Large layers train in bfloat16 where the processor has it, with nearly the same results."""

import pytest
import torch

from spacy_multipointer.ml.torch import hardware
from spacy_multipointer.ml.torch.linear import Linear
from spacy_multipointer.ml.torch.lstm import LSTM


@pytest.mark.parametrize("make", [lambda: Linear(256, 300), lambda: LSTM(256, 64)])
def test_outputs_and_gradients_are_near_those_of_full_precision(make, monkeypatch):
    torch.manual_seed(0)
    layer, inputs, results = make(), torch.randn(11, 19, 256, requires_grad=True), []
    has_it = hardware.has_instructions("avx512_bf16")
    for is_used in (False, has_it):
        monkeypatch.setattr(hardware, "has_instructions", lambda _, own=is_used: own)
        outputs = layer(inputs)
        gradients = torch.autograd.grad(outputs.square().sum(), [inputs, *layer.parameters()])
        results.append([outputs, *gradients])
    for full, short in zip(*results, strict=True):
        assert short.dtype == torch.float32 and (full - short).norm() < 0.02 * full.norm()
    assert torch.equal(results[0][0], results[1][0]) != has_it
    with torch.no_grad():
        torch.testing.assert_close(layer(inputs), results[0][0])
