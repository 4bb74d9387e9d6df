"""The scorers that configs can name. Loading a pipeline makes them, but imports none."""

from collections.abc import Callable
from functools import partial
from typing import Any

from spacy.util import registry

Scorer = Callable[..., dict[str, Any]]


@registry.scorers("multipointer.TreeScorer.v1")
def tree_scorer(*, params: str = "proper.prm", punctuation: bool = True) -> Scorer:
    # The file is read only to score, so that a trained pipeline loads without it.
    return partial(_score, "score_trees", params=params, punctuation=punctuation)


@registry.scorers("multipointer.UnaryScorer.v1")
def unary_scorer() -> Scorer:
    return partial(_score, "score_unaries")


@registry.scorers("multipointer.TagScorer.v1")
def tag_scorer() -> Scorer:
    return partial(_score, "score_tags")


@registry.scorers("multipointer.OrderScorer.v1")
def order_scorer() -> Scorer:
    return partial(_score, "score_order")


@registry.scorers("multipointer.ConstituentScorer.v1")
def constituent_scorer() -> Scorer:
    return partial(_score, "score_constituents")


def _score(function: str, /, *args: Any, **options: Any) -> dict[str, Any]:
    from ..training import scorers

    return getattr(scorers, function)(*args, **options)
