"""Registering the extensions.

Every `spacy.blank()` imports this module, so the code behind the getters loads on first use.
Getters are module-level functions, because `nlp.pipe` pickles them for spawned workers.
"""

import warnings
from collections.abc import Callable
from functools import partial
from typing import Any

from spacy.tokens import Doc, Span, Token

from ..errors import MultipointerWarning
from .glossary import explain_labels
from .storage.keys import EXTENSION

_Owner = type[Doc] | type[Span] | type[Token]
_VIEWS: dict[_Owner, tuple[str, ...]] = {
    Doc: ("constituents", "trees", "dependencies"),
    Span: ("tree", "alternatives"),
    Token: ("constituent", "function", "canonical_position"),
}


def register_extensions() -> None:
    """Make `doc._.constituents` and the rest available. Calling it again changes nothing."""
    for owner, names in _VIEWS.items():
        for name in names:
            _register(owner, name, partial(_get_view, name))
    Span.set_extension(EXTENSION, default=None, force=True)
    Doc.set_extension(EXTENSION, getter=_prepare_json, setter=_ignore, force=True)
    explain_labels()


def _register(owner: _Owner, name: str, getter: Callable[[Any], Any]) -> None:
    if not owner.has_extension(name):
        owner.set_extension(name, getter=getter)
    elif getattr(owner.get_extension(name)[2], "func", None) is not _get_view:
        warnings.warn(
            f"the extension {owner.__name__}._.{name} belongs to other code, and is left as it is. "
            "To get spacy-multipointer's, give the other one another name.",
            MultipointerWarning,
            stacklevel=1,
        )


def _get_view(name: str, owner: Doc | Span | Token) -> Any:
    from .views import getters

    return getattr(getters, name)(owner)


def _prepare_json(doc: Doc) -> int:
    """`Doc.to_json` reads this before the Span extension of the same name. Without it, a Doc with
    no words could not be written, and one with records off its tokens could not be read back.
    """
    from .storage.index import tidy_records
    from .storage.records import FORMAT_VERSION

    tidy_records(doc)
    return FORMAT_VERSION


def _ignore(doc: Doc, version: int) -> None:
    """`Doc.from_json` sets what `_prepare_json` gave. Each record has its own version."""
