"""The networks, in plain torch.

Shapes in docstrings: `batch` sentences, padded to `length` words, of `width` features each.
"""
