"""The transformers that configs can name. Their arguments are documented in docs/transformers.md.

spaCy imports this module for every pipeline, so each function imports what it needs itself.
"""

from pathlib import Path

from spacy.util import registry
from thinc.api import Model


@registry.architectures("multipointer.FrozenTransformer.v1")
def frozen_transformer(
    name: str,
    layers: list[int],
    cache: Path | None = None,
    *,
    mixed_precision: bool = False,
    int8: bool = False,
) -> Model:
    settings = locals().copy()
    from ..ml.thinc.transformers import build_frozen_transformer

    return build_frozen_transformer(**settings)


@registry.architectures("multipointer.FineTunedTransformer.v1")
def fine_tuned_transformer(
    name: str,
    learn_rate: float = 5e-5,
    top_layers: int | None = None,
    *,
    optimizer_rate: float | None = None,
    depth: int | None = None,
    adapter_size: int | None = None,
    mixed_precision: bool = False,
    int8: bool = False,
) -> Model:
    settings = locals().copy()
    from ..ml.thinc.transformers import build_fine_tuned_transformer

    return build_fine_tuned_transformer(**settings)
