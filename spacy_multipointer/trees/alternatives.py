"""Changing a parse together with the next best trees that it carries."""

from collections.abc import Callable, Hashable
from dataclasses import replace
from functools import wraps
from typing import Concatenate, ParamSpec

from .constituents import Tree
from .nodes import NodeTable
from .sentence import Sentence

_P = ParamSpec("_P")


def tree_identity(tree: NodeTable) -> Hashable:
    """Return a value that two trees share if they have the same phrases and functions."""
    return tuple(tree.parents), tuple(tree.labels), tuple(tree.functions)


def for_each_alternative(
    transform: Callable[Concatenate[Sentence, _P], Sentence],
) -> Callable[Concatenate[Sentence, _P], Sentence]:
    """Make a transform change all of a sentence's alternatives. Of equal results, one stays."""

    @wraps(transform)
    def transform_each(sentence: Sentence, *args: _P.args, **kwargs: _P.kwargs) -> Sentence:
        if sentence.tree is None or not sentence.tree.next_best:
            return transform(sentence, *args, **kwargs)
        results = [
            transform(replace(sentence, tree=tree), *args, **kwargs)
            for tree in sentence.alternatives
        ]
        distinct: dict[Hashable, Tree] = {}
        for tree in filter(None, (result.tree for result in results)):
            distinct.setdefault(tree_identity(tree.table()), tree)
        if not distinct:
            return results[0]
        first, *others = distinct.values()
        return replace(results[0], tree=replace(first, next_best=tuple(others)))

    return transform_each
