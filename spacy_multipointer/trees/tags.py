"""Part-of-speech tags that carry features."""

import re
from functools import lru_cache

# Features follow a tag as in `N|soort|ev`, `N(soort,ev)` or `NN[sg]`; `$(` is a tag of its own.
_FEATURES = re.compile(r"(?<=\w)[|(\[].*")


@lru_cache(maxsize=4096)
def short_tag(tag: str | None) -> str | None:
    """Return the tag without its features: `WW` for `WW(pv,tgw,ev)`."""
    return tag and _FEATURES.sub("", tag)
