"""Opening parsers that were saved with settings that no longer exist.

spaCy refuses a config key that a factory does not take, and writes every key that it does take
into the pipeline's config. So the factory takes the removed settings, and they are deleted from
the config again as soon as the parser is initialized or loaded.
"""

import warnings
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from spacy.language import Language
from spacy.util import load_config

from ..decoding.search.trees import ExactDecoder
from ..errors import MultipointerWarning

# For each removed setting, the value that describes what the parser always does now.
_REMOVED = {"function_weight": 0.0, "uncross": True, "spine_beam": 4, "vote": True}


def warn_of_removed_settings(name: str, **given: float | None) -> None:
    """Warn if the component `name` is given a removed setting that would change its parses."""
    changed = [key for key, value in given.items() if value not in (None, _REMOVED[key])]
    if changed:
        warnings.warn(
            f"'{name}' no longer has the settings {', '.join(changed)}, so it parses as with their "
            "defaults, and some trees may differ. Delete them from the config, or save the "
            "pipeline again.",
            MultipointerWarning,
            stacklevel=1,
        )


def was_saved_with(ignored: Mapping[str, Any], folder: Path) -> bool:
    """Return whether the config beside a parser's folder has the settings that it would ignore."""
    if not (path := folder.parent / "config.cfg").is_file():
        return False
    saved = load_config(path, interpolate=True)["components"].get(folder.name, {})
    search = saved.get("constituent_decoder", {}).get("@misc", "Exact")
    stored = {"gap_weight": saved.get("gap_weight"), "constituent_decoder": "Exact" not in search}
    return all(map(stored.get, ignored))


def migrate(nlp: Language, parser: Any) -> None:
    """Delete what the removed settings left in the parser, and in the config that `nlp` saves.

    A config that lacks `check_ud`, or has it as null, gets the value that the parser has always
    parsed with. That is false only for version 0.1.0, whose parsers lack the key in their `cfg`.
    """
    parser.cfg.pop("places", None)
    # Version 0.2.0 ignored these settings in silence, so no parse changes.
    if ignored := parser.ignored_settings():
        parser.gap_weight = 0.0
        search = ExactDecoder(parser.decoders["constituents"].projective)
        parser.decoders = {**parser.decoders, "constituents": search}
    for name in [name for name, component in nlp.components if component is parser]:
        config = nlp.get_pipe_config(name)
        config.update(ignored)
        for key in _REMOVED:
            config.pop(key, None)
        if config["check_ud"] is None:
            parser.check_ud &= "check_ud" in parser.cfg
            config["check_ud"] = parser.check_ud
