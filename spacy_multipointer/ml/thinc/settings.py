"""Checking a network's settings, so that a slip in a config fails by its name."""

from collections.abc import Mapping
from typing import Any

from ...errors import MultipointerError

__all__ = ["check_settings"]

# For these, 0 leaves a part out.
_OPTIONAL = ("decoder_size", "hidden_size", "max_distance", "span_size", "tag_size")
_RATES = ("recurrent_dropout", "unk_replacement", "word_dropout")


def check_settings(settings: Mapping[str, Any]) -> None:
    for name, value in settings.items():
        if name in _RATES:
            if not 0 <= value < 1:
                raise MultipointerError(f"{name} must be at least 0 and under 1, not {value}.")
        elif type(value) is int and value < (least := int(name not in _OPTIONAL)):
            raise MultipointerError(f"{name} must be at least {least}, not {value}.")
