import pytest
import torch

from spacy_multipointer.ml.torch.lstm import LSTM, in_one_block


@pytest.mark.parametrize("shared_masks", [False, True])
def test_each_sentence_has_its_own_mask_unless_they_are_shared(shared_masks):
    torch.manual_seed(0)
    lstm = LSTM(3, 32, recurrent_dropout=0.5, shared_masks=shared_masks)
    one, other = lstm(torch.randn(1, 4, 3).expand(2, -1, -1))
    assert torch.allclose(one, other, atol=1e-6) == shared_masks


def test_step_by_step_it_computes_the_same_as_the_fused_kernel():
    lstm, inputs = LSTM(3, 8, recurrent_dropout=1e-9), torch.randn(2, 5, 3)
    torch.testing.assert_close(lstm.train()(inputs), lstm.eval()(inputs))


def test_weights_for_cudnn_are_one_block_and_still_learn():
    weights = [torch.randn(4, 3, requires_grad=True), torch.randn(4, requires_grad=True)]
    first, second = in_one_block(weights)
    assert second.data_ptr() == first.data_ptr() + first.nbytes and torch.equal(second, weights[1])
    (first.sum() + second.sum()).backward()
    assert all(weight.grad.all() for weight in weights)
