import torch

from spacy_multipointer.ml.reordering.attention import PartitionedAttention


def make_attention():
    torch.manual_seed(0)
    return PartitionedAttention(6, 16, depth=2, n_heads=2)


def test_content_reaches_the_positions_half_only_through_attention():
    attention, mask = make_attention(), torch.ones(1, 1, dtype=torch.bool)
    attention.norm = torch.nn.Identity()
    for layer in attention.layers:
        layer.norms = torch.nn.ModuleList(torch.nn.Identity() for _ in layer.norms)
    # A single word has nothing else to attend to.
    one, other = (attention(torch.randn(1, 1, 6), mask, 0.0)[0, 0] for _ in range(2))
    assert torch.allclose(one[8:], other[8:], atol=1e-6)
    assert not torch.allclose(one[:8], other[:8], atol=0.01)


def test_order_matters_and_padding_does_not():
    attention, words = make_attention(), torch.randn(1, 5, 6)
    mask = torch.arange(5)[None] < 3
    states = attention(words[:, :3], mask[:, :3], 0.0)
    assert torch.allclose(attention(words, mask, 0.0)[:, :3], states, atol=1e-5)
    backward = attention(words[:, :3].flip(1), mask[:, :3], 0.0).flip(1)
    assert not torch.allclose(backward, states, atol=0.01)
