"""A blank pipeline with its language's small built-in model."""

import pytest
import spacy


def load(lang):
    nlp = spacy.blank(lang)
    nlp.add_pipe("multipointer")
    return nlp


def known_fault(reason):
    """Marks what a built-in model gets wrong. The test fails once a new model gets it right."""
    return pytest.mark.xfail(reason=reason, raises=AssertionError, strict=True)
