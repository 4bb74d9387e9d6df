"""The networks of the reordering recipe's continuous parsers, and their thinc models.

The reorderer's own network is a `PointerNetwork` that permutes.
"""

from ...errors import require_training_extra

require_training_extra("The reordering recipe")
