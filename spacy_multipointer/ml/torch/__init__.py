"""The networks, in plain torch.

In the shapes that docstrings give, `batch` sentences are padded to `length` words, each of which
has `width` features.
"""

from ...errors import require_training_extra

require_training_extra("Training, or parsing with fast=False or on a GPU,")
