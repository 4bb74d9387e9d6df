"""Training in bfloat16, on hardware that is faster at it."""

from collections.abc import Mapping
from typing import Any

from spacy.language import Language

from ..ml.thinc.shim import network_shims


def use_mixed_precision(nlp: Language, step: Mapping[str, Any]) -> None:
    """Weights, losses and prediction stay in single precision."""
    if not step["step"]:
        for _, component in nlp.pipeline:
            for shim in network_shims(component.model) if hasattr(component, "model") else ():
                shim.trains_in_bfloat16 = True
