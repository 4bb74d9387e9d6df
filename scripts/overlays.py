"""Deriving a config by laying an overlay over it.

An overlay is a part of a config, as in configs/overlays and configs/variants. It is merged by
thinc's rules: its settings replace the base's, and a section that names another registered function
replaces the whole section. So does a component that names a `source`. One that the pipeline no
longer lists is dropped.
"""

from pathlib import Path
from typing import Any

from thinc.api import Config


def read_config(path: Path) -> Config:
    """Read a config or an overlay, and leave its variables as they are."""
    return Config().from_disk(path, interpolate=False)


def apply_overlay(base: Config, overlay: Config) -> Config:
    """Return a new config, in which the settings that the base has keep their order."""
    merged = _in_order_of(base, base.merge(overlay))
    for name, component in overlay.get("components", {}).items():
        if "source" in component:
            merged["components"][name] = component
    pipeline = merged["nlp"]["pipeline"]
    merged["components"] = {n: c for n, c in merged["components"].items() if n in pipeline}
    return Config(merged, is_interpolated=False)


def _in_order_of(base: Any, merged: Any) -> Any:
    if not (isinstance(base, dict) and isinstance(merged, dict)):
        return merged
    keys = [key for key in base | merged if key in merged]
    return {key: _in_order_of(base.get(key), merged[key]) for key in keys}
