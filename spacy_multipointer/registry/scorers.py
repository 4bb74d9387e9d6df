"""The scorers of the joint recipe. Each takes Examples and returns scores by name."""

from spacy.util import registry

from .common import Scorer, lazy_scorer


@registry.scorers("multipointer.TreeScorer.v1")
def tree_scorer(*, params: str = "proper.prm", punctuation: bool = True) -> Scorer:
    """Return the scorer of both trees.

    `params` names the bracket convention, whose file is read only to score. `punctuation` says
    whether the attachment scores count punctuation.
    """
    return lazy_scorer("scorers:score_trees", params=params, punctuation=punctuation)


@registry.scorers("multipointer.UnaryScorer.v1")
def unary_scorer() -> Scorer:
    """Return the scorer of the phrases over single words, which gives `unary_f1`."""
    return lazy_scorer("scorers:score_unaries")


@registry.scorers("multipointer.TagScorer.v1")
def tag_scorer() -> Scorer:
    """Return the scorer of tags, parts of speech, lemmas and features."""
    return lazy_scorer("scorers:score_tags")
