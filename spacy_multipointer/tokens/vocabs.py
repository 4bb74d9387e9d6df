"""Noun chunks for parsed Docs that are loaded into a pipeline without a model.

A Doc takes its rule for noun chunks from its vocabulary, and spaCy has no hook for new
vocabularies. So the function that makes them is wrapped.
"""

import copy
from collections.abc import Callable
from functools import wraps
from typing import Any

import spacy.language
from spacy.tokens import Doc, Span
from spacy.vocab import Vocab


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


def extend_new_vocabs() -> None:
    """Give the vocabulary of each new pipeline a `DefaultChunkRule`."""
    create_vocab = spacy.language.create_vocab

    @wraps(create_vocab)
    def create_extended_vocab(*args: Any, **kwargs: Any) -> Vocab:
        vocab = create_vocab(*args, **kwargs)
        if vocab.get_noun_chunks is not None:
            vocab.get_noun_chunks = DefaultChunkRule(vocab.get_noun_chunks)
        return vocab

    spacy.language.create_vocab = create_extended_vocab
