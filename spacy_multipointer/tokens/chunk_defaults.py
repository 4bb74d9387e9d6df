"""Noun chunks for parsed Docs that are loaded into a pipeline without a model.

A Doc takes its rule for noun chunks from its vocabulary, and a new vocabulary takes it from the
language's `Defaults`. Every `spacy.blank()` imports this module, so the rule loads on first use.
"""

import copy
from collections.abc import Callable
from typing import Any

from spacy.tokens import Doc, Span
from spacy.util import get_lang_class

# These are the languages of the built-in models. Others need `enable_noun_chunks`.
_LANGUAGES = ("de", "en", "nl")


class DefaultChunkRule:
    """The language's rule, except for sentences that plainly have this package's labels."""

    def __init__(self, language_rule: Callable[..., Any]) -> None:
        self.language_rule = language_rule

    def __call__(self, doclike: Doc | Span) -> Any:
        from .noun_chunks import _choose_rule

        return _choose_rule(self.language_rule, doclike)

    def __reduce__(self) -> tuple[Any, ...]:
        """Pickle the language's rule, so that unrelated pipelines load without this package."""
        return copy.copy, (self.language_rule,)


def extend_language_defaults() -> None:
    """Give the new pipelines of the built-in languages a `DefaultChunkRule`."""
    for language in _LANGUAGES:
        defaults = get_lang_class(language).Defaults
        if rule := defaults.syntax_iterators.get("noun_chunks"):
            extended = {"noun_chunks": DefaultChunkRule(rule)}
            defaults.syntax_iterators = {**defaults.syntax_iterators, **extended}
